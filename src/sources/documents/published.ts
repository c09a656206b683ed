import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isWithin } from '../../platform/paths.ts';
import { type Identity, mentionsPerson } from './identity.ts';
import { HOME_PAGE, isPackagePage, PROJECT_FILE } from './package-page.ts';

const LARGEST_READ = 256 << 10;
const MANIFEST =
  /^(package\.json|composer\.json|deno\.jsonc?|pyproject\.toml|setup\.(py|cfg)|pkg-info|cargo\.toml|go\.mod|pom\.xml|build\.gradle(\.kts)?|package\.swift|pubspec\.yaml|mix\.exs|cmakelists\.txt|configure\.ac|meson\.build|.+\.(gemspec|podspec|cabal|csproj))$/i;
const LICENCE = /^((un|mit-)?licen[cs]e|copying)([-_.](mit|apache|bsd|l?gpl|lesser)[\w.-]*)?(\.(md|txt|rst))?$/i;
const THIRD_PARTY = /^_?((third|3rd)[-_ ]?party|vendor(ed)?|extern)$/i;
/** A forge names the folder in its zip after the branch or the tag. */
const ARCHIVE_FOLDER = /-(main|master|develop|v?\d+\.\d+\.\d+)( ?\(?\d\)?)?$/;

interface Package {
  manifest?: string;
  licence?: string;
  hasReadme: boolean;
}

const packages = new Map<string, { changed: number; names: string[] }>();

function packageAt(folder: string): Package {
  const changed = statSync(folder).ctimeMs;
  let known = packages.get(folder);
  if (known?.changed !== changed) {
    if (packages.size > 256) packages.clear();
    const names = readdirSync(folder).filter((name) => [MANIFEST, LICENCE, /^readme/i].some((kind) => kind.test(name)));
    known = { changed, names };
    packages.set(folder, known);
  }
  const { names } = known;
  const textOf = (kind: RegExp): string | undefined => {
    const name = names.find((each) => kind.test(each));
    const stats = name ? statSync(join(folder, name), { throwIfNoEntry: false }) : undefined;
    if (!name || !stats?.isFile()) return undefined;
    return stats.size > LARGEST_READ ? '' : readFileSync(join(folder, name), 'utf8');
  };
  return {
    manifest: textOf(MANIFEST),
    licence: textOf(LICENCE),
    hasReadme: names.some((name) => /^readme/i.test(name)),
  };
}

/** Where a document lies: in the connected folder `root`, and in a checkout that begins at `top`, if any. */
export interface Surroundings {
  root: string;
  top?: string;
  isCommitted: boolean;
  identity: () => Identity;
}

/** Whether a document came with someone's project that was downloaded, copied or vendored. */
export function isPublished(path: string, text: string, { root, top, isCommitted, identity }: Surroundings): boolean {
  const isProjectFile = PROJECT_FILE.test(basename(path));
  const outermost = top && isWithin(top, root) ? top : root;
  // The checkout's own manifest and licence say nothing, since git tells who wrote its files.
  for (let folder = dirname(path); folder !== top && isWithin(folder, outermost); folder = dirname(folder)) {
    if (folder !== root && THIRD_PARTY.test(basename(folder))) return true;
    const { manifest, licence, hasReadme } = packageAt(folder);
    const [hasManifest, hasLicence] = [manifest !== undefined, licence !== undefined];
    if (!isCommitted && hasReadme && ARCHIVE_FOLDER.test(basename(folder)) && !hasManifest && !hasLicence) return true;
    if (!hasManifest && !hasLicence) continue;
    if (mentionsPerson(identity(), `${manifest} ${licence}`)) return false;
    // The packages of one repository share its licence.
    if (top && hasLicence && licence === packageAt(top).licence) continue;
    if (hasManifest && hasLicence) return true;
    if (isCommitted) continue;
    const namesHome = !top && /licen[cs]e/i.test(manifest ?? '') && HOME_PAGE.test(manifest ?? '');
    if (namesHome || ARCHIVE_FOLDER.test(basename(folder)) || (hasLicence && hasReadme && folder !== root)) return true;
    if (isProjectFile && folder === dirname(path) && (hasLicence || (!top && folder !== root))) return true;
  }
  const isOwnPackage = dirname(path) === top || (isCommitted && packageAt(dirname(path)).manifest !== undefined);
  return !(isProjectFile && isOwnPackage) && isPackagePage(root, path, text, isCommitted);
}

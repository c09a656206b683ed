import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isWithin } from '../../platform/paths.ts';
import { type Identity, mentionsPerson } from './identity.ts';

const LARGEST_READ = 256 << 10;
const MANIFEST =
  /^(package\.json|composer\.json|deno\.jsonc?|pyproject\.toml|setup\.(py|cfg)|pkg-info|cargo\.toml|go\.mod|pom\.xml|build\.gradle(\.kts)?|package\.swift|pubspec\.yaml|mix\.exs|cmakelists\.txt|configure\.ac|meson\.build|.+\.(gemspec|podspec|cabal|csproj))$/i;
const LICENCE = /^((un|mit-)?licen[cs]e|copying)([-_.](mit|apache|bsd|l?gpl|lesser)[\w.-]*)?(\.(md|txt|rst))?$/i;
const PROJECT_FILE =
  /^(read_?me|contributing|change(log|s)|history|news|releases?|security|code[-_]of[-_]conduct|authors|install|agents|claude)([._-][\w-]+)?\.\w+$/i;
const THIRD_PARTY = /^_?((third|3rd)[-_ ]?party|vendor(ed)?|extern)$/i;
/** A forge names the folder in its zip after the branch or the tag. */
const ARCHIVE_FOLDER = /-(main|master|develop|v?\d+\.\d+\.\d+)( ?\(?\d\)?)?$/;

/** What a package's page says to its public, and a person's note to themselves does not. */
const STRONG_SIGNS = [
  /shields\.io|badgen\.net|badge\.fury|nodei\.co|travis-ci\.|(coveralls|codecov)\.io|badge\.svg/i,
  /^(#{1,6} |\*\*)?\W{0,4}(the )?(mit )?(licen[cs](e|ing)|copyright)\b.{0,20}$|\b(mit|isc|bsd|apache)\b.{0,12}(©|licen[cs]e)|(licen[cs]ed|released) under|^copyright (\(c\)|©|\d{4})/im,
  /\bthis (npm |node(\.js)? )?(package|module|library|crate|gem|plugin|repo(sitory)?) (is|was|has|can|will|does|[a-z]+s)\b/i,
  /\b(pull requests|prs|contributions) (are )?(always )?welcome|\b(open|file) an issue\b/i,
];
const INSTALL =
  /\b(npm (i|install)|(yarn|pnpm|bun|cargo) add|(pip3?|gem|cargo|brew|go) install|go get|composer require) /;
const IMPORT = /\brequire ?\(['"]|\bfrom ['"]|^import \S/m;
const HOME_PAGE = /\b(github\.com|gitlab\.com|npmjs\.(com|org)|pypi\.org|crates\.io)\//;
const SECTION =
  /^(?:#{1,6} |\*\*)?\W{0,4}(install|(?:basic )?usage|api|example|options|features|getting started|contribut|documentation|changelog|credits|sponsors)[a-z]{0,6}\W{0,4}$/gim;

/** Whether a text reads like the page of a published package, whatever its file is called. */
export function readsAsPublished(name: string, whole: string): boolean {
  const text = whole.length > 60_000 ? `${whole.slice(0, 50_000)}\n${whole.slice(-10_000)}` : whole;
  const title =
    /^\s{0,9}(?:#{1,2} {0,3}|(?=.{1,80}\n[=-]{3}))[[`*]{0,3}([@\w][\w@/.-]{0,80})[\]`*]{0,3}(?=$|\(| [-–—:[!<(])/m.exec(
      text.slice(0, 2000),
    )?.[1];
  const own = title?.toLowerCase().replaceAll('.', '\\.');
  // A package's page is titled with the name by which its readers install, import or find it.
  const offersItself =
    own !== undefined &&
    new RegExp(
      `((install|add| i) (-\\S{1,20} ){0,3}|(require ?\\(|from )['"]|\\.(com|org)/[\\w.-]{1,40}/)${own}(?![\\w-])`,
      'i',
    ).test(text);
  const isScoped = /^@[\w.-]+\/[\w.-]+$/.test(title ?? '');
  const strong = [...STRONG_SIGNS.map((sign) => sign.test(text)), offersItself, isScoped].filter(Boolean).length;
  const sections = new Set([...text.matchAll(SECTION)].map(([, section]) => section?.toLowerCase())).size;
  const weak =
    [INSTALL, IMPORT, HOME_PAGE].filter((sign) => sign.test(text)).length +
    Math.min(sections, 3) +
    Number(/^[a-z@][^A-Z]*$/.test(title ?? '')) +
    Number(PROJECT_FILE.test(name) || /readme/i.test(name));
  return 2 * strong + weak >= (strong > 0 ? 4 : 5);
}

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
  if (isCommitted || (isProjectFile && dirname(path) === top)) return false;
  return readsAsPublished(basename(path), text);
}

import { type Dirent, existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { canBeProject } from '../platform/repository.ts';
import { DEPENDENCY_FOLDERS, isDocument } from '../sources/listing.ts';

const CODE =
  /\.([cm]?[jt]sx?|vue|svelte|astro|s?css|less|pyi?|rb|erb|go|rs|java|kts?|scala|swift|mm?|c|cc|cpp|h|hpp|cs|fs|php|exs?|erl|hs|ml|clj|dart|lua|zig|sh|sql|proto|graphql|tf|hbs|ejs|mjml|j2|twig|pot?|properties)$/;
const TRANSLATIONS = /^[a-z]{2}([-_][A-Za-z]{2,4})?\.(json|ya?ml|toml)$/;
const ABOUT_CODE = /^(readme|changelog|contributing|licen[cs]e|agents|claude|gemini|architecture|design)(\.\w+)?$/i;
const OTHER_WRITING = /\.(org|rtf|doc|odt|pages|eml|emlx|mbox)$/i;
const DATED = /(?<!\d)(19|20)\d\d(?!\d{5})/;
const CODE_TREE = /^(src|lib|apps?|packages|pkg|internal|cmd|crates|components|templates|views|locales|i18n|tests?)$/;
const PROJECT_MARKERS = ['.git', 'package.json', 'pyproject.toml', 'go.mod', 'Cargo.toml', 'pom.xml', 'Gemfile'];
const MOST_ENTRIES = 2000;

export function isCode(name: string): boolean {
  return CODE.test(name) || TRANSLATIONS.test(name);
}

/** Whether a file of this name could hold a person's own writing, even if it lies among code. */
export function isWriting(name: string): boolean {
  return (isDocument(name) || OTHER_WRITING.test(name)) && !ABOUT_CODE.test(name);
}

/**
 * Whether a folder lies directly in one such as `src`, or anywhere below a project's. A `src` in the home folder holds
 * whole projects, and does not count.
 */
export function isInCodeTree(folder: string): boolean {
  let below = false;
  for (let step = dirname(folder); canBeProject(step) && step !== '.'; step = dirname(step)) {
    if (PROJECT_MARKERS.some((marker) => existsSync(join(step, marker)))) return below;
    below ||= CODE_TREE.test(basename(step)) && canBeProject(dirname(step));
    if (below && step === dirname(folder)) return true;
  }
  return false;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/**
 * Whether a folder holds a program. Outside a tree of code, most of its files must be code and none may be named for a
 * date, since a diary may have a script or two. A folder that is gone holds none.
 */
export function holdsCode(folder: string): boolean {
  const count = { code: 0, other: 0, dated: 0, seen: 0 };
  const folders = [folder];
  for (const each of folders) {
    if (count.seen > MOST_ENTRIES) break;
    for (const entry of entriesOf(each)) {
      const { name } = entry;
      if (name.startsWith('.') || DEPENDENCY_FOLDERS.includes(name) || ABOUT_CODE.test(name)) continue;
      count.seen++;
      if (isCode(name)) count.code++;
      else if (DATED.test(name)) count.dated++;
      else if (entry.isDirectory()) folders.push(join(each, name));
      else count.other++;
    }
  }
  return count.code > 0 && ((count.code >= count.other && count.dated === 0) || isInCodeTree(folder));
}

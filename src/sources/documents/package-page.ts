import { lstatSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { LRUCache } from 'lru-cache';

export const PROJECT_FILE =
  /^(read_?me|contributing|change(log|s)|history|news|releases?|security|code[-_]of[-_]conduct|authors|install|agents|claude)([._-][\w-]+)?\.\w+$/i;

/** What a package's page says to its public, and a person's note to themselves does not. */
const STRONG_SIGNS = [
  /shields\.io|badgen\.net|badge\.fury|nodei\.co|travis-ci\.|(coveralls|codecov)\.io|badge\.svg/i,
  /^(#{1,6} |\*\*)?\W{0,4}(the )?(mit )?(licen[cs](e|ing)|copyright)\b.{0,20}$|\b(mit|isc|bsd|apache)\b.{0,12}(©|licen[cs]e)|(licen[cs]ed|released) under|^copyright (\(c\)|©|\d{4})/im,
  /\b(this is (a|the) [\w .-]{0,40}(package|module|library|build|binary) (for|of|that|to)\b)|\bthis (npm |node(\.js)? )?(package|module|library|crate|gem|plugin|repo(sitory)?) (is|was|has|can|will|does|[a-z]+s)\b/i,
  /\b(pull requests|prs|contributions) (are )?(always )?welcome|\b(open|file) an issue\b/i,
];
const INSTALL =
  /\b(npm (i|install)|(yarn|pnpm|bun|cargo) add|(pip3?|gem|cargo|brew|go) install|go get|composer require) /;
const IMPORT = /\brequire ?\(['"]|\bfrom ['"]|^import \S/m;
export const HOME_PAGE = /\b(github\.com|gitlab\.com|npmjs\.(com|org)|pypi\.org|crates\.io)\//;
const SECTION =
  /^(?:#{1,6} |\*\*)?\W{0,4}(install|(?:basic )?usage|api|example|options|features|getting started|contribut|documentation|changelog|credits|sponsors)[a-z]{0,6}\W{0,4}$/gim;

const TRADE_WORD =
  /\b(packages?|modules?|librar(y|ies)|implementation|parser|node\.js|javascript|localizations?|build system|command line)\b|`[\w.]{1,60}\(/i;
const FIRST_PERSON = /\b(I|[Ww]e|[Mm]y|[Oo]ur)\b/;
const SURE = 5;
const SAMPLE = 24;
const LARGEST_SAMPLED = 256 << 10;

/** How many signs of a package's page a text has. A strong one counts twice, and the first of them three times. */
function scoreOf(name: string, whole: string): number {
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
  const score = 2 * strong + Math.min(strong, 1) + weak;
  // The words of the trade are in a programmer's own notes too, so they never make it sure.
  return score + Number(score < SURE - 1 && TRADE_WORD.test(text));
}

const collections = new LRUCache<string, boolean>({ max: 256 });

/** Whether most of a sample of the folder's Markdown files, and of the READMEs one level below, are packages' pages. */
function isCollection(folder: string): boolean {
  const key = `${statSync(folder).ctimeMs} ${folder}`;
  const known = collections.get(key);
  if (known !== undefined) return known;
  const entries = readdirSync(folder, { withFileTypes: true }).filter(
    (entry) => !entry.name.startsWith('.') && (entry.isDirectory() || /\.(md|markdown)$/i.test(entry.name)),
  );
  const sample = entries.filter((_, at) => at % Math.ceil(entries.length / SAMPLE) === 0);
  const pages = sample.filter((entry) => {
    const path = join(folder, entry.name);
    try {
      const readme = entry.isDirectory() ? readdirSync(path).find((name) => /^readme/i.test(name)) : '';
      const stats = readme === undefined ? null : lstatSync(join(path, readme));
      if (!stats?.isFile() || stats.size > LARGEST_SAMPLED) return false;
      return scoreOf(readme || entry.name, readFileSync(join(path, readme ?? ''), 'utf8')) >= SURE;
    } catch {
      return false;
    }
  });
  const verdict = pages.length >= 4 && pages.length * 2 > sample.length;
  collections.set(key, verdict);
  return verdict;
}

/**
 * Whether a text reads like the page of a published package, whatever its file is called. Among many such pages fewer
 * signs are enough, and one is for a text whose writer never speaks of themselves. The person's own
 * project has such a page too, so one that was committed counts only among many.
 */
export function isPackagePage(root: string, path: string, text: string, isCommitted: boolean): boolean {
  const [name, folder] = [basename(path), dirname(path)];
  const score = scoreOf(name, text);
  if (score >= SURE && !isCommitted) return true;
  if (score < (FIRST_PERSON.test(text) ? 2 : 1)) return false;
  return isCollection(folder) || (/^readme/i.test(name) && folder !== root && isCollection(dirname(folder)));
}

import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { isWithin } from '../../platform/paths.ts';

/**
 * Matches Obsidian's own syntax. Code is matched first, so that nothing inside it counts as syntax. An unclosed block
 * runs to the end.
 */
const SYNTAX =
  /(^```[\s\S]*?(?:^```|$(?![\s\S]))|`[^`\n]*`)|%%[\s\S]*?(?:%%|$(?![\s\S]))|(!?)\[\[([^[\]\n]{1,500})\]\]| \^[\w-]{1,40}$|(?<=^> ?)\[![\w-]{1,40}\][+-]? ?/gm;
const QUERY = /^```(dataview(js)?|tasks|query|base)\n/;
const NOTHING = '<!-- -->';
const DATE_PARTS = /\[[^\]]*\]|YYYY|MM?(?!M)|DD?|[A-Za-z]+|[^A-Za-z]/g;

/** The Obsidian vault that a file lies in, which may begin above the connected folder. */
export function vaultOf(path: string): string | null {
  for (let folder = dirname(path); folder !== dirname(folder); folder = dirname(folder))
    if (existsSync(join(folder, '.obsidian'))) return folder;
  return null;
}

function setting(vault: string, plugin: string, key: string): string | null {
  try {
    const value: unknown = JSON.parse(readFileSync(join(vault, '.obsidian', `${plugin}.json`), 'utf8').trim())[key];
    return typeof value === 'string' && value !== '' && value.length <= 200 ? value : null;
  } catch {
    return null;
  }
}

export function isTemplate(vault: string, path: string): boolean {
  const folder = setting(vault, 'templates', 'folder')?.replace(/^\/+|\/+$/g, '');
  return Boolean(folder) && isWithin(path.normalize(), join(vault, folder as string).normalize());
}

function linkText(link: string): string {
  const [target = '', alias] = link.split(/\\?\|/);
  const [note = '', ...headings] = target.split('#');
  return (
    alias ?? [note.split('/').at(-1), ...headings.filter((each) => !each.startsWith('^'))].filter(Boolean).join(' > ')
  );
}

/**
 * The words as Obsidian shows them. An embedded note is read where it lies, so an embed or a query adds nothing. One
 * that stands alone leaves an empty comment, so that the heading above it is not taken for a statement.
 */
export function withoutObsidianSyntax(text: string): string {
  return text.replace(SYNTAX, (all, code: string | undefined, embed: string, link: string | undefined, at: number) => {
    if (code !== undefined) return QUERY.test(code) ? NOTHING : code;
    if (link && !embed) return linkText(link);
    const standsAlone = /^\n?$/.test(text.charAt(at - 1)) && /^\n?$/.test(text.charAt(at + all.length));
    return standsAlone ? NOTHING : '';
  });
}

/** The day of a daily note, by the vault's own format for their names, which settles whether the day comes first. */
export function dailyNoteDate(vault: string, path: string): string | null {
  const format = setting(vault, 'daily-notes', 'format')?.match(DATE_PARTS) ?? [];
  const name = relative(vault, path).replace(/\.md$/i, '').split('/');
  let rest = name.slice(-1 - format.filter((part) => part === '/').length).join('/');
  const date: Record<string, string> = {};
  for (const part of format) {
    const digits = /^(YYYY|MM?|DD?)$/.test(part);
    const literal = part.replace(/^\[|\]$/g, '');
    const pattern = digits ? (part === 'YYYY' ? /^\d{4}/ : /^\d\d?/) : /^[A-Za-z]/.test(part) && /^\p{L}+/u;
    const found = pattern ? pattern.exec(rest)?.[0] : rest.startsWith(literal) && literal;
    if (!found) return null;
    if (digits) date[part.charAt(0)] = found.padStart(2, '0');
    rest = rest.slice(found.length);
  }
  return rest === '' && date.Y && date.M && date.D ? `${date.Y}-${date.M}-${date.D}` : null;
}

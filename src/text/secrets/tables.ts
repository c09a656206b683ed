import { FOLD } from '../pastes/repeats.ts';
import { PASSWORD } from './prose.ts';
import { pattern, REDACTED } from './rule.ts';
import {
  couldBePassword,
  fillsPasswordField,
  isCode,
  isOrdinaryWord,
  isTalk,
  looksRandom,
  standsIn,
} from './values.ts';

/** The columns of a table that hold credentials. */
export interface Columns {
  separator: string;
  count: number;
  passwords: number[];
  keys: number[];
}

const CELLS: Record<string, RegExp> = {
  '|': /(?<!\\)(\|)/,
  '\t': /(\t)/,
  ',': /(,)/,
  ';': /(;)/,
  '  ': /(?<=\S)( {2,})(?=\S)/,
};
const QUALIFIED = /^(?:[\p{L}\d-]{1,20} ){0,2}/u;
const PASSWORD_COLUMN = pattern(
  'iu',
  QUALIFIED,
  '(?:',
  PASSWORD,
  /|pass|pin|密码|パスワード|비밀번호/,
  ')',
  /s?(?: ?\(.{1,20}\))?$/,
);
const KEY_COLUMN = pattern(
  'iu',
  QUALIFIED,
  /(?:(?:api|access|secret|private|licen[cs]e) ?key|token|secret|credentials?)$/,
);
const MAY_BE_HEADER =
  /pass|pw|pin|key|token|secret|credential|wort|woord|contrase|senha|hasło|lösen|парол|密码|パス|비밀/i;
const RULER = /^[\s|:+=-]+$/;
const LONGEST_ROW = 4000;

/** The cells at the even places, and what parts them at the odd ones. */
function piecesOf(line: string, separator: string): string[] {
  const pieces: string[] = [];
  let isQuoted = false;
  for (const piece of line.split(CELLS[separator] as RegExp)) {
    if (isQuoted) pieces[pieces.length - 1] += piece;
    else pieces.push(piece);
    const cell = pieces.at(-1) ?? '';
    isQuoted = separator !== '|' && /^ ?"/.test(cell) && cell.split('"').length % 2 === 0;
  }
  return pieces;
}

function contentOf(cell: string): string {
  return cell.trim().replace(/^(\*\*|[`"'])(.+)\1$/, '$2');
}

function headerIn(line: string): Columns | undefined {
  if (!MAY_BE_HEADER.test(line)) return undefined;
  for (const separator of Object.keys(CELLS)) {
    const pieces = piecesOf(line, separator);
    const names = pieces.map((cell, at) => (at % 2 ? '' : contentOf(cell).replaceAll('_', ' ')));
    if (names.filter(Boolean).length < (separator === '|' ? 1 : 2) || pieces.length < 3) continue;
    if (names.some((name) => name.length > 40 || /[={}]/.test(name))) continue;
    const where = (shape: RegExp): number[] => names.flatMap((name, at) => (shape.test(name) ? at : []));
    // A test report has the columns "Pass" and "Fail".
    const passwords = where(PASSWORD_COLUMN).filter((at) => !/^pass/i.test(names[at] ?? '') || !/\bfail/i.test(line));
    const keys = where(KEY_COLUMN);
    if (passwords.length + keys.length > 0) return { separator, count: pieces.length, passwords, keys };
  }
  return undefined;
}

function isPassword(value: string): boolean {
  if (fillsPasswordField(value)) return true;
  if (!/^\p{L}[\p{L} -]{3,80}$/u.test(value) || isCode(value)) return false;
  return value.includes(' ') ? value.split(' ').length >= 3 && !isTalk(value) : !isOrdinaryWord(value);
}

/** In a table of settings the credential stands beside its name: `| Password | … |`. */
function scrubBeside(line: string, { separator, passwords, keys }: Columns): string {
  const pieces = piecesOf(line, separator);
  for (const at of [...passwords, ...keys]) {
    const value = contentOf(pieces[at + 2] ?? '');
    const isSecret = passwords.includes(at) ? couldBePassword(value) && /[\d!@#$%^&*]/.test(value) : looksRandom(value);
    if (isSecret && !standsIn(value)) pieces[at + 2] = (pieces[at + 2] as string).replace(value, REDACTED);
  }
  return pieces.join('');
}

/** Empties the credentials' columns of Markdown, CSV and aligned tables. `open` is a table that began in an earlier text. */
export function scrubColumns(text: string, open: Columns | undefined): [string, Columns | undefined] {
  let columns = open;
  const lines = text.split('\n').map((line) => {
    if (line.length > LONGEST_ROW || (columns && (RULER.test(line) || line.match(FOLD)) && line.trim() !== ''))
      return line;
    const pieces = columns ? piecesOf(line, columns.separator) : [];
    const header = headerIn(line);
    // Rows of a Markdown table may leave out their last cells.
    const isRow = columns && (pieces.length === columns.count || (columns.separator === '|' && pieces.length > 2));
    if (
      !columns ||
      !isRow ||
      (header && header.passwords.join() === columns.passwords.join() && header.keys.join() === columns.keys.join())
    ) {
      const left = header && /^[|\t]$/.test(header.separator) ? scrubBeside(line, header) : line;
      columns = left.includes(REDACTED) ? undefined : header;
      return left;
    }
    for (const at of [...columns.passwords, ...columns.keys]) {
      const value = contentOf(pieces[at] ?? '');
      const isSecret = columns.passwords.includes(at)
        ? isPassword(value)
        : looksRandom(value) || (couldBePassword(value) && /\d/.test(value));
      if (isSecret && !standsIn(value)) pieces[at] = (pieces[at] as string).replace(value, REDACTED);
    }
    return pieces.join('');
  });
  return [lines.join('\n'), columns];
}

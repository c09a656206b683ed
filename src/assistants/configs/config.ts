import type { SetupPart } from '../../contract/answers/setup.ts';
import { DoryError } from '../../contract/errors.ts';
import { isRecord } from '../../contract/records.ts';

/** A key of Dory's own. Fields that the person adds to its value stay until it is removed. */
export interface ConfigEntry {
  kind: 'entry';
  part: SetupPart;
  at: string[];
  value: Record<string, unknown>;
  /** Fields that a new TOML entry starts with, and that are the person's to change from then on. */
  initial?: Record<string, unknown>;
}

/** A word in a list that others share. */
export interface Item {
  kind: 'item';
  part: SetupPart;
  at: string[];
  value: string;
}

/** A command in an event's list, alone in a `{hooks: [...]}` group if `grouped`. */
export interface Hook {
  kind: 'hook';
  part: 'hooks';
  at: string[];
  value: { command: string; type?: 'command'; timeout: number };
  grouped: boolean;
  /** The one tool for which a group's event counts. */
  matcher?: string;
}

export interface Text {
  kind: 'text';
  part: SetupPart;
  value: string;
}

export type JsonEdit = ConfigEntry | Item | Hook;
export type Edit = JsonEdit | Text;

/** What the client accepts beyond JSON: nothing, comments, trailing commas as well, or all of JSON5. */
export type JsonSyntax = 'strict' | 'comments' | 'loose' | 'json5';

/** What Dory keeps in one file. It is plain data, so that a later build can undo what an earlier one wrote. */
export type Config = { path: string } & (
  | { format: 'json'; dialect: JsonSyntax; seed?: object; edits: JsonEdit[] }
  | { format: 'toml'; edits: ConfigEntry[] }
  | { format: 'block' | 'whole'; edits: Text[] }
);

/** What setup found in a file, which the file itself no longer shows. */
export interface Memo {
  /** The text of a file that held no settings yet; null if there was no file. */
  blank?: string | null;
  /** The objects and lists that setup added. */
  made: string[];
  /** The white space inside each object or list that was empty before setup added to it. */
  hollow: Record<string, string>;
  /** The person's own text that Dory's replaced, by `editKey`. Uninstalling puts it back. */
  displaced: Record<string, string>;
}

export interface Editor<Kind extends Edit> {
  /** Returns the same text when the edit is in force. `first`: setup has not made this edit before. */
  put(text: string, edit: Kind, memo: Memo, first: boolean): string;
  take(text: string, edit: Kind, memo: Memo): string;
}

export function editKey(edit: Edit): string {
  return edit.kind === 'text' ? 'text' : [...edit.at, ...(edit.kind === 'item' ? [edit.value] : [])].join('/');
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

/** The error for a file that does not parse. `why` must not quote the file, which can hold keys. */
export function unparsed(path: string, line: number, why: string): DoryError {
  return new DoryError('CONFIG_UNPARSABLE', `${path}, line ${line}: ${why}. Nothing was changed.`, {
    hint: 'Mend that line, then run this again.',
    details: { file: path, line },
  });
}

/** `wanted`, with whatever else `present` holds: further fields, or a further argument such as `--read-only`. */
export function merged(present: unknown, wanted: unknown): unknown {
  if (Array.isArray(present) && Array.isArray(wanted)) {
    const added = present.filter((word) => String(word).startsWith('--') && !wanted.includes(word));
    const rest = present.filter((word) => !added.includes(word));
    return same(rest, wanted) ? present : [...wanted, ...added];
  }
  if (!isRecord(present) || !isRecord(wanted)) return wanted;
  const fields = Object.entries(wanted).map(([key, value]) => [key, merged(present[key], value)]);
  return { ...present, ...Object.fromEntries(fields) };
}

export function same(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

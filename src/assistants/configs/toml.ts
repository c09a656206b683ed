import { isDeepStrictEqual } from 'node:util';
import { parse, stringify, TomlError } from 'smol-toml';
import { isRecord } from '../../contract/records.ts';
import { type ConfigEntry, type Editor, editKey, lineAt, type Memo, merged, same, unparsed } from './config.ts';
import { eolOf, replaced, type Span, withoutParagraph, withParagraph } from './text.ts';

function parsed(text: string): Record<string, unknown> | null {
  try {
    return parse(text, { integersAsBigInt: 'asNeeded' });
  } catch {
    return null;
  }
}

function dig(tree: unknown, at: string[]): unknown {
  return at.reduce((node, key) => (isRecord(node) ? node[key] : undefined), tree);
}

/** Where a table's last setting ends. Blank lines and comments after it belong to the next table. */
function lastSettingEnd(text: string, { start, end }: Span): number {
  const last = [...text.slice(start, end).matchAll(/^[ \t]*[^\s#].*/gm)].at(-1);
  return start + (last ? last.index + last[0].length : 0);
}

/** The runs of tables at or below `at`. They are found by name, since Codex drops comments that could mark them. */
function tablesAt(text: string, at: string[]): Span[] {
  const spans: Span[] = [];
  let start: number | null = null;
  for (const header of text.matchAll(/^[ \t]*\[.*/gm)) {
    const within = dig(parsed(header[0]), at) !== undefined;
    // A line inside a string or a list can look like a header, but then the text before it does not parse.
    if (within === (start !== null) || !parsed(text.slice(0, header.index))) continue;
    if (start !== null) spans.push({ start, end: lastSettingEnd(text, { start, end: header.index }) });
    start = within ? header.index : null;
  }
  return start === null ? spans : [...spans, { start, end: lastSettingEnd(text, { start, end: text.length }) }];
}

export class TomlEditor implements Editor<ConfigEntry> {
  constructor(readonly path: string) {}

  valueAt(text: string, at: string[]): unknown {
    try {
      return dig(parse(text, { integersAsBigInt: 'asNeeded' }), at);
    } catch (error) {
      throw error instanceof TomlError ? unparsed(this.path, error.line, 'this is not TOML') : error;
    }
  }

  /** Puts `tables` in place of those at `at`, and refuses unless that is all that a parser sees change. */
  #rewrite(text: string, at: string[], tables: string | null): string {
    const [first, ...others] = tablesAt(text, at);
    let result = others.reduceRight(withoutParagraph, text);
    if (tables === null) result = first ? withoutParagraph(result, first) : result;
    else result = first ? replaced(result, first, tables.replaceAll('\n', eolOf(text))) : withParagraph(result, tables);

    const after = parsed(result);
    if (after && isDeepStrictEqual(dig(after, at), dig(parsed(tables ?? ''), at))) return result;
    const inline = text.search(new RegExp(`^[ \\t]*["']?(?:${at.join('|')})["']?[ \\t]*[=.]`, 'm'));
    const why = `Dory can edit ${at.join('.')} only as a [table], and here it is written inline`;
    throw unparsed(this.path, lineAt(text, Math.max(inline, 0)), why);
  }

  put(text: string, edit: ConfigEntry, memo: Memo, first: boolean): string {
    const present = this.valueAt(text, edit.at);
    const theirs = first && present !== undefined && dig(present, ['command']) !== edit.value.command;
    if (theirs) {
      const tables = tablesAt(text, edit.at).map(({ start, end }) => text.slice(start, end));
      memo.displaced[editKey(edit)] = tables.join('\n\n').replaceAll('\r\n', '\n');
    }
    const wanted = theirs || present === undefined ? { ...edit.value, ...edit.initial } : merged(present, edit.value);
    if (same(present, wanted)) return text;
    const nested = edit.at.reduceRight((inner, key) => ({ [key]: inner }), wanted);
    return this.#rewrite(text, edit.at, stringify(nested).trim());
  }

  take(text: string, edit: ConfigEntry, memo: Memo): string {
    if (this.valueAt(text, edit.at) === undefined) return text;
    return this.#rewrite(text, edit.at, memo.displaced[editKey(edit)] ?? null);
  }
}

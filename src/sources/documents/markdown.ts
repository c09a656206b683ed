import { Lexer, Tokenizer, type Tokens } from 'marked';
import { parse as parseToml } from 'smol-toml';
import { isMap, isScalar, isSeq, parseDocument } from 'yaml';
import { Unreadable } from '../message.ts';

export const LONGEST_TITLE = 200;
const YAML_MATTER = /^\s*---[ \t]*\n([\s\S]{0,20000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const TOML_MATTER = /^\s*\+\+\+[ \t]*\n([\s\S]{0,20000}?)\n\+\+\+[ \t]*(?:\n|$)/;
/**
 * Matches nesting that is too deep for the lexer, which recurses for each level and reads the rest of the block again
 * each time.
 */
const TOO_DEEP = /^(?:[ \t]{0,8}(?:>|[-*+][ \t]|\d{1,9}[.)][ \t])){50}|^[ \t]{400,1000}[-*+\d]/m;

export interface Block {
  text: string;
  title: string | null;
}

/** Takes a quotation whole. Looking inside one whose lines are marked and unmarked in turn can take minutes. */
class OuterBlocks extends Tokenizer {
  override blockquote(source: string): Tokens.Blockquote | undefined {
    const raw = /^ {0,3}>.*(?:\n(?!#{1,6} |```).+)*/.exec(source)?.[0];
    return raw === undefined ? undefined : { type: 'blockquote', raw, text: raw, tokens: [] };
  }
}

/** Only plain values and lists of them are looked at, so that one like `*.ts`, which is not valid YAML, costs nothing. */
function plainValue(node: unknown): unknown {
  return isSeq(node) ? node.items.flatMap(plainValue) : isScalar(node) && node.value;
}

function yamlFields(yaml: string): [string, unknown][] | null {
  const { contents, errors } = parseDocument(yaml, { schema: 'failsafe' });
  // Prose with a colon in it parses as a map too, but its other lines are then keys without values.
  const isProse = errors.some(({ message }) => /^Implicit (map )?keys need/.test(message)) || /^\s*\*\*/.test(yaml);
  return isMap(contents) && !isProse ? contents.items.map(({ key, value }) => [String(key), plainValue(value)]) : null;
}

function tomlFields(toml: string): [string, unknown][] | null {
  try {
    return Object.entries(parseToml(toml)).map(([key, value]) => [
      key,
      value instanceof Date ? value.toISOString() : value,
    ]);
  } catch {
    return null;
  }
}

/** Text between two rules that is not a YAML or TOML map is prose, and stays in the body. */
export function splitFrontMatter(text: string): { fields: Map<string, unknown>; body: string } {
  const [yaml, toml] = [YAML_MATTER.exec(text), TOML_MATTER.exec(text)];
  const fields = yaml ? yamlFields(yaml[1] as string) : toml && tomlFields(toml[1] as string);
  // Without a blank line, the closing rule would turn the prose into a heading.
  const prose = yaml ? yaml[0].replace(/\n(?=---\s*$)/, '\n\n') + text.slice(yaml[0].length) : text;
  return {
    fields: new Map(fields?.map(([key, value]) => [key.toLowerCase(), value])),
    body: fields ? text.slice((yaml ?? toml)?.[0].length) : prose,
  };
}

/** Each block goes under all the headings above it. A heading with nothing under it is a statement, unless it is one word. */
export function markdownBlocks(body: string, documentTitle: string | null): Block[] {
  if (TOO_DEEP.test(body)) throw new Unreadable('too_deep', 'Lists and quotations may be nested 50 levels deep.');
  const tokens = new Lexer({ gfm: true, tokenizer: new OuterBlocks() })
    .blockTokens(body)
    .filter((token) => !['space', 'hr', 'def'].includes(token.type));
  const headings = [documentTitle];
  const block = (text: string): Block[] => [
    { text, title: [...new Set(headings.filter(Boolean))].join(' > ') || null },
  ];
  return tokens.flatMap((token, index): Block[] => {
    if (token.type !== 'heading') return token.raw.startsWith('<!--') ? [] : block(token.raw);
    const [heading, next] = [String(token.text), tokens[index + 1]];
    // Sentences with a rule right below them are a heading to Markdown, but not to their writer.
    if (/\n {0,3}-+\s*$/.test(token.raw) && /\n|\.$/.test(heading)) return block(heading);
    headings.length = token.depth;
    if (!next || (next.type === 'heading' && next.depth <= token.depth) || heading.length > LONGEST_TITLE)
      return /^\W*[A-Za-z]+\W*$/.test(heading) ? [] : block(heading);
    headings.push(heading);
    return [];
  });
}

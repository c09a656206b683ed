import { type Node, type ParseError, parse, parseTree, printParseErrorCode } from 'jsonc-parser/lib/esm/main.js';
import {
  type Editor,
  editKey,
  type Hook,
  type JsonEdit,
  type JsonSyntax,
  lineAt,
  type Memo,
  merged,
  same,
  unparsed,
} from './config.ts';
import { insideOf, spanOf, withMember, withoutMember, withValue } from './json-text.ts';
import { eolOf, replaced } from './text.ts';

function sourceOf(text: string, node: Node): string {
  return text.slice(node.offset, node.offset + node.length);
}

/** The value of a key. Of two equal keys the last counts, as it does for the clients. */
function childOf(node: Node | undefined, key: string): Node | undefined {
  const members = node?.type === 'object' ? node.children : [];
  return members?.findLast((member) => member.children?.[0]?.value === key)?.children?.[1];
}

function memberOf(value: Node): Node {
  return value.parent?.type === 'property' ? value.parent : value;
}

/** Dory's handlers in an event's list, whichever launcher they name. */
function handlersIn(list: Node, { value, grouped }: Hook): Node[] {
  const words = value.command.slice(value.command.lastIndexOf(' hook '));
  const items = list.children ?? [];
  return (grouped ? items.flatMap((group) => childOf(group, 'hooks')?.children ?? []) : items).filter((handler) => {
    const command = String(childOf(handler, 'command')?.value);
    return command.endsWith(words) && /\bdory['"]?$/.test(command.slice(0, -words.length));
  });
}

/** The line of the first comment, which makes a client of strict JSON ignore the file. */
export function commentLine(text: string): number | null {
  const errors: ParseError[] = [];
  parseTree(text, errors, { disallowComments: true });
  const comment = errors.find(({ error }) => printParseErrorCode(error) === 'InvalidCommentToken');
  return comment ? lineAt(text, comment.offset) : null;
}

export class JsonEditor implements Editor<JsonEdit> {
  constructor(
    readonly path: string,
    readonly dialect: JsonSyntax,
    readonly seed: object = {},
  ) {}

  /** Parses the file. The result is undefined for a file of nothing but white space and comments. */
  #root(text: string): Node | undefined {
    const errors: ParseError[] = [];
    const allowTrailingComma = this.dialect === 'loose' || this.dialect === 'json5';
    const root = parseTree(text, errors, { allowTrailingComma, allowEmptyContent: true });
    if (!errors[0]) return root;
    const fault = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, ' $&');
    const limit = this.dialect === 'json5' ? ', and Dory edits JSON5 only with keys and strings in double quotes' : '';
    throw unparsed(this.path, lineAt(text, errors[0].offset), `this is not JSON (${fault.toLowerCase()})${limit}`);
  }

  #nodeAt(text: string, at: string[]): Node | undefined {
    return at.reduce(childOf, this.#root(text));
  }

  #seeded(blank: string): string {
    const eol = eolOf(blank);
    const start = blank === '' || blank.endsWith('\n') ? blank : blank + eol;
    return start + JSON.stringify(this.seed, null, 2).replaceAll('\n', eol) + eol;
  }

  #found(text: string, edit: JsonEdit): Node[] {
    const node = this.#nodeAt(text, edit.at);
    if (!node || edit.kind === 'entry') return node ? [node] : [];
    if (node.type !== 'array') return [];
    if (edit.kind === 'hook') return handlersIn(node, edit);
    return node.children?.filter((item) => item.value === edit.value) ?? [];
  }

  #add(text: string, parent: Node, at: string[], key: string | null, value: unknown, memo: Memo): string {
    const { start, end } = insideOf(parent);
    if (text.slice(start, end).trim() === '') memo.hollow[at.join('/')] = text.slice(start, end);
    return withMember(text, parent, key, value);
  }

  #insert(text: string, edit: JsonEdit, memo: Memo): string {
    const inList = edit.kind !== 'entry';
    const value = edit.kind === 'hook' && edit.grouped ? { matcher: edit.matcher, hooks: [edit.value] } : edit.value;
    let parent = this.#root(text) as Node;
    for (let depth = 0; ; depth++) {
      const [at, key] = [edit.at.slice(0, depth), edit.at[depth]];
      if (parent.type !== (key === undefined ? 'array' : 'object')) {
        const why = `${at.join('.') || 'the file'} should hold ${key === undefined ? 'a list' : 'an object'}`;
        throw unparsed(this.path, lineAt(text, parent.offset), why);
      }
      if (key === undefined) return this.#add(text, parent, at, null, value, memo);
      const child = childOf(parent, key);
      if (child) {
        parent = child;
        continue;
      }
      const deepest = inList ? edit.at.length : edit.at.length - 1;
      for (let made = depth + 1; made <= deepest; made++) memo.made.push(edit.at.slice(0, made).join('/'));
      const nested = edit.at
        .slice(depth + 1)
        .reduceRight<unknown>((inner, name) => ({ [name]: inner }), inList ? [value] : value);
      return this.#add(text, parent, at, key, nested, memo);
    }
  }

  #remove(text: string, node: Node, parentAt: string[], memo: Memo): string {
    return withoutMember(text, memberOf(node), memo.hollow[parentAt.join('/')] ?? '');
  }

  valueAt(text: string, at: string[]): unknown {
    const node = this.#nodeAt(text, at);
    return node && parse(sourceOf(text, node));
  }

  put(given: string, edit: JsonEdit, memo: Memo, first: boolean): string {
    const blank = !this.#root(given);
    if (blank && memo.blank !== null) memo.blank = given;
    const text = blank ? this.#seeded(given) : given;
    const [node] = this.#found(text, edit);
    if (!node) return this.#insert(text, edit, memo);

    const present = parse(sourceOf(text, node));
    const theirs = first && (edit.kind === 'item' || !same(present?.command, edit.value.command));
    if (theirs) memo.displaced[editKey(edit)] = sourceOf(text, node);
    // A hook's other fields, such as its timeout, are the person's to change.
    const wanted = theirs
      ? edit.value
      : merged(present, edit.kind === 'hook' ? { command: edit.value.command } : edit.value);
    return same(present, wanted) ? text : withValue(text, node, wanted);
  }

  take(given: string, edit: JsonEdit, memo: Memo): string {
    let text = given;
    const displaced = memo.displaced[editKey(edit)];
    for (let node = this.#found(text, edit)[0]; node; node = this.#found(text, edit)[0]) {
      if (displaced !== undefined) return replaced(text, spanOf(node), displaced);
      const alone = edit.kind === 'hook' && edit.grouped && node.parent?.children?.length === 1;
      const removed = alone ? (memberOf(node.parent as Node).parent as Node) : node;
      text = this.#remove(text, removed, edit.kind === 'entry' ? edit.at.slice(0, -1) : edit.at, memo);
    }
    for (let at = edit.at; at.length > 0; at = at.slice(0, -1)) {
      const node = memo.made.includes(at.join('/')) && this.#nodeAt(text, at);
      if (node && /^[[{]\s*[\]}]$/.test(sourceOf(text, node))) text = this.#remove(text, node, at.slice(0, -1), memo);
    }
    const squeezed = (each: string): string => each.replace(/\s/g, '');
    const blank = memo.blank ?? '';
    return memo.blank !== undefined && squeezed(text) === squeezed(this.#seeded(blank)) ? blank : text;
  }
}

import { decode, Unreadable } from '../message.ts';

const LARGEST_OBJECT = 64 << 20;
const DEEPEST = 200;
const WRAPPER = /^[^[{]*\{\s*"conversations"\s*:\s*\[/;
const [QUOTE, BACKSLASH, OPEN, CLOSE, OPEN_LIST, CLOSE_LIST] = [34, 92, 123, 125, 91, 93];

/** Finds where the outermost objects of JSON text begin and end, whether they lie in an array or follow each other. */
class Braces {
  depth = 0;
  /** How many arrays are open around the objects. */
  brackets = 0;
  #inString = false;
  /** The last chunk ended in a backslash, so the first byte of this one means nothing. */
  #escaped = false;

  /** The offsets in this chunk at which the depth leaves zero and comes back to it, in turn. */
  edgesIn(chunk: Buffer): number[] {
    const edges: number[] = [];
    const { length } = chunk;
    let { depth } = this;
    let inString = this.#inString;
    let at = this.#escaped ? 1 : 0;
    while (at < length) {
      if (inString) {
        let byte = 0;
        while (at < length && byte !== QUOTE) {
          byte = chunk[at] as number;
          at += byte === BACKSLASH ? 2 : 1;
        }
        inString = byte !== QUOTE;
        continue;
      }
      const byte = chunk[at++];
      if (byte === QUOTE) inString = true;
      else if (byte === OPEN && depth++ === 0) edges.push(at - 1);
      else if (byte === CLOSE && depth > 0 && --depth === 0) edges.push(at);
      else if (depth === 0 && byte === OPEN_LIST) this.brackets++;
      else if (depth === 0 && byte === CLOSE_LIST) this.brackets--;
      else if (depth > DEEPEST) throw new Unreadable('too_deep', `JSON may be nested ${DEEPEST} levels deep.`);
    }
    [this.depth, this.#inString, this.#escaped] = [depth, inString, at > length];
    return edges;
  }
}

/**
 * Yields the bytes of each outermost object, or null for one past the limit, which is not held in memory. Only the
 * edges are found here and JSON.parse does the rest, because @streamparser/json and stream-json take two to seven
 * times as long and more memory.
 */
export async function* jsonObjects(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer | null> {
  const braces = new Braces();
  let begun: Buffer[] = [];
  let size = 0;
  let first = true;
  for await (const whole of chunks) {
    const chunk = whole.subarray(first ? WRAPPER.exec(whole.toString('latin1', 0, 1024))?.[0].length : 0);
    first = false;
    let start = braces.depth > 0 ? 0 : null;
    for (const edge of braces.edgesIn(chunk)) {
      if (start === null) {
        start = edge;
        continue;
      }
      const last = chunk.subarray(start, edge);
      yield size + last.length > LARGEST_OBJECT ? null : size === 0 ? last : Buffer.concat([...begun, last]);
      [begun, size, start] = [[], 0, null];
    }
    if (start === null) continue;
    size += chunk.length - start;
    if (size > LARGEST_OBJECT) begun = [];
    else begun.push(chunk.subarray(start));
  }
  if (braces.depth > 0 || braces.brackets > 0)
    throw new Unreadable('cut_short', 'The file breaks off here. Download it again.');
}

export function parseObject(bytes: Buffer | null): Record<string, unknown> {
  if (bytes === null) throw new Unreadable('too_long', 'A conversation may have 64 MiB.');
  const text = decode(bytes);
  try {
    return JSON.parse(text);
  } catch {
    throw new Unreadable('not_json', 'It is not valid JSON.');
  }
}

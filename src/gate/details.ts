// The wording of what only the person is told about a change that they are asked to approve.
import type { Sharing } from '../contract/answers/fields.ts';
import { TOPICS } from '../contract/labels.ts';
import { counted, plainJson } from '../contract/plain-text.ts';
import type { Memory } from '../memory/memory.ts';
import { CONTAINED, hasLabel } from '../text/labels/bits.ts';
import { type Audience, inPlaceOf } from './audience.ts';
import type { Gate } from './gate.ts';
import { NO_SECLUSION, type Project } from './projects.ts';
import { Reach } from './reach.ts';
import { say } from './say.ts';

const VERB = 'approve';
const MOST_NAMED = 5;

/** As in `12 atoms (3 personal, 2 on health, 4 contained)`. */
export function tally({ atoms, places }: Memory, chosen: Iterable<number>): string {
  const { labels, place } = atoms.columns;
  const all = [...chosen];
  const kinds: [string, (n: number) => boolean][] = [
    ['personal', (n) => hasLabel(labels[n] ?? 0, 'personal')],
    ...TOPICS.map((topic): (typeof kinds)[number] => [`on ${topic}`, (n) => hasLabel(labels[n] ?? 0, topic)]),
    ['contained', (n) => Boolean((labels[n] ?? 0) & CONTAINED || places.get(place[n] ?? 0)?.contained)],
  ];
  const parts = kinds.flatMap(([kind, test]) => {
    const { length } = all.filter(test);
    return length > 0 ? [`${length} ${kind}`] : [];
  });
  return counted(all.length, 'atom') + (parts.length > 0 ? ` (${parts.join(', ')})` : '');
}

export function tallyOfAll(memory: Memory): string {
  return tally(memory, memory.atoms.present(memory.atoms.all()));
}

/** The atom's words in quotation marks. Showing them goes on the record. */
export function quoteAtom(gate: Gate, person: Audience, n: number): string {
  return plainJson(say(gate, person, { verb: VERB, atoms: [n] }).rows.get(n)?.text ?? '');
}

/** The same for private names and paths, of which the first few are listed. */
export function quoteWords(gate: Gate, person: Audience, texts: readonly string[]): string {
  const words = texts.slice(0, MOST_NAMED).map((text) => ({ text }));
  const more = texts.length - words.length;
  const said = say(gate, person, { verb: VERB, atoms: [], words }).words;
  return said.map((text) => plainJson(text)).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** Names a folder or file that the summary could not. */
export function whereItLies(gate: Gate, person: Audience, path: string): string[] {
  return path === '' || gate.mayName(path) ? [] : [`That is ${quoteWords(gate, person, [path])}.`];
}

export function projectPath(gate: Gate, person: Audience, { root, contained }: Project): string[] {
  return contained ? [`That is ${quoteWords(gate, person, [root])}.`] : whereItLies(gate, person, root);
}

/** What an assistant may hear under these switches, counting each sealed project, since it may come to work there. */
export function heardUnder(gate: Gate, person: Audience, sharing: Sharing): number[] {
  const { terms } = gate.reach(inPlaceOf(person, sharing.assistant));
  const reach = new Reach(gate.memory, { ...terms, sharing: [sharing], seclusion: NO_SECLUSION }).atoms();
  return gate.memory.atoms.all().filter((n) => reach.has(n));
}

/** For a grant to someone who has heard nothing so far. */
export function openedTo(gate: Gate, person: Audience, sharing: Sharing): string[] {
  return [
    `As memory stands, ${sharing.assistant} may hear up to ${tally(gate.memory, heardUnder(gate, person, sharing))}.`,
  ];
}

import { DoryError } from '../contract/errors.ts';
import { mirrorsDeletions } from '../contract/source-kinds.ts';
import type { Gate } from '../gate/gate.ts';
import type { Atom } from '../memory/atoms.ts';
import type { Anchored } from '../memory/folders.ts';
import { conversationDigestsOf, type Origin, type Traces } from '../memory/forgotten.ts';
import type { Memory } from '../memory/memory.ts';
import type { Place } from '../memory/places.ts';
import { versionsAfter } from '../memory/versions.ts';
import type { Transaction } from '../store/store.ts';
import { cutOut, Marks, marksOf, type Span, tellingPartsOf } from '../text/marks.ts';
import { overlap } from '../text/restating.ts';
import { indexTerms } from '../text/terms.ts';
import type { Erasing } from './erasing.ts';
import { changeSource, type SourceParts } from './source-changes.ts';

export interface ForgettingParts extends SourceParts {
  gate: Gate;
  erasing: Erasing;
}

/** What an erasure leaves to look for in the backups, and how many recorded questions went with it. */
export interface Erasure extends Traces {
  answered: number;
}

/** Every README.md is a conversation of that name, so one name in two sources is refused. */
export function conversationAtoms(
  memory: Memory,
  name: string,
  source: string | undefined,
  visible: (n: number) => boolean,
): number[] {
  const rows = memory.atoms.inConversationsNamed(name, source ?? null).filter(({ n }) => visible(n));
  const sources = [...new Set(rows.map((row) => row.source))];
  if (sources.length <= 1) return rows.map(({ n }) => n);
  throw new DoryError(
    'OPERATION_REFUSED',
    `Several sources have that conversation. Add --source with one of: ${sources.join(', ')}.`,
  );
}

function placesOf(gate: Gate, chosen: Anchored | string): Place[] {
  return [...gate.memory.places.all()].filter((place) =>
    typeof chosen === 'string' ? place.source === chosen : gate.projects.holds(chosen, place),
  );
}

/** The atoms of a project in all its clones, or of the source with this id. */
export function atomsFrom(gate: Gate, chosen: Anchored | string): number[] {
  return gate.memory.atoms.inPlaces(placesOf(gate, chosen).map(({ n }) => n));
}

/** What forgetting one atom comes to. */
export interface Forgetting {
  marks: string[];
  /** The atoms that go whole. */
  erased: number[];
  /** What is left of those that also say something else. */
  cut: Map<number, { text: string; title: string | null }>;
}

/** The share of its terms that a note must have in common with erased words, to go with them. */
const DRAWS_ON = 0.3;

/**
 * Finds every copy of an atom's statement. Its corrections are the person's own later words, so what they say stays.
 * The result holds until the next `await`.
 */
export async function planForgetting(memory: Memory, atom: Atom): Promise<Forgetting> {
  // A correction that went back to these very words is one more copy of them.
  const later = versionsAfter(memory, atom).filter(({ statement }) => statement !== atom.statement);
  const marks = marksOf(
    atom.text,
    later.map(({ text }) => text),
  );
  return planAround(memory, marks, [atom], later);
}

/** `named` go whole, and `later` stay whole. */
async function planAround(
  { atoms, derivations }: Memory,
  marks: string[],
  named: readonly Atom[],
  later: readonly Atom[],
): Promise<Forgetting> {
  const finder = new Marks(marks);
  const holders = await atoms.holding(finder, true);
  for (const { n } of [...named, ...later]) holders.delete(n);

  const cut: Forgetting['cut'] = new Map();
  const going = atoms.present(named.map(({ n }) => n));
  const found = ([n, spans]: [number, Span[]]): string[] =>
    spans.map(({ start, end }) => atoms.read(n).text.slice(start, end));
  const terms = new Set(
    (named.length > 0 ? named.map(({ text }) => text) : [...holders].flatMap(found)).flatMap(indexTerms),
  );
  const drawsOnIt = (n: number): boolean => {
    const own = new Set(indexTerms(cut.get(n)?.text ?? atoms.read(n).text));
    return overlap([...own].filter((term) => terms.has(term)).length, own.size, terms.size) >= DRAWS_ON;
  };
  for (const [n, spans] of holders) {
    const { text, title } = atoms.read(n);
    const left = cutOut(text, spans);
    const heading = title && (cutOut(title, finder.spansIn(title, true)) || null);
    if (left === text && heading === title) continue;
    if (left === '' || derivations.distilledFrom(n)) going.push(n);
    else cut.set(n, { text: left, title: heading });
  }
  for (const n of cut.keys())
    going.push(...derivations.restingOn(n).filter((note) => derivations.distilledFrom(note) || drawsOnIt(note)));
  const erased = [...derivations.closure(going)].filter((n) => !later.some((version) => version.n === n));
  for (const n of erased) cut.delete(n);
  return { marks, erased, cut };
}

/** Erases an atom and every copy of its statement. A passage that holds one leaves behind what else it said. */
export async function forgetStatement({ memory, store, erasing }: ForgettingParts, id: string): Promise<Erasure> {
  const atom = memory.atoms.withId(id);
  const { marks, erased, cut } = await planForgetting(memory, atom);
  const finder = new Marks(marks);
  const documents = [...erased, ...cut.keys()]
    .map((n) => memory.atoms.read(n))
    .filter(({ sourceKind }) => mirrorsDeletions(sourceKind));
  return store.write((tx) => {
    memory.forgotten.everywhere(
      tx,
      marks,
      documents.map(({ source }) => source),
    );
    const cutIds = [...cut.keys()].map((n) => memory.atoms.idOf(n));
    for (const [n, { text, title }] of cut) memory.transitions.replace(tx, n, text, title);
    const { atomIds, answered } = erasing.condemn(tx, erased);
    const sentences = tellingPartsOf(atom.text).filter((part) => finder.isIn(part));
    return { atomIds: [...atomIds, ...cutIds], answered, sentences };
  });
}

/** Erases the words that another machine has erased, of which only their marks are known here. */
export async function forgetMarks({ memory, store, erasing }: ForgettingParts, marks: string[]): Promise<void> {
  const given = new Set(marks);
  const whole = await memory.atoms.scan((atom) => conversationDigestsOf(atom).some((each) => given.has(each)));
  store.write((tx) => erasing.condemn(tx, memory.derivations.closure(whole)));
  const { erased, cut } = await planAround(memory, marks, [], []);
  store.write((tx) => {
    for (const [n, { text, title }] of cut) memory.transitions.replace(tx, n, text, title);
    erasing.condemn(tx, erased);
  });
}

function forgetAll(tx: Transaction, { memory, erasing }: ForgettingParts, origin: Origin, atoms: number[]): Erasure {
  memory.forgotten.wholly(tx, origin);
  return { ...erasing.condemn(tx, memory.derivations.closure(atoms)), ...origin };
}

export function forgetConversation(parts: ForgettingParts, conversation: string, source: string | undefined): Erasure {
  const atoms = conversationAtoms(parts.memory, conversation, source, () => true);
  if (atoms[0] === undefined) throw new DoryError('NOT_FOUND', 'No conversation has that name.');
  const origin = { source: parts.memory.atoms.read(atoms[0]).source, conversation };
  return parts.store.write((tx) => forgetAll(tx, parts, origin, atoms));
}

export function forgetProject(parts: ForgettingParts, project: Anchored): Erasure {
  const { store, memory, gate } = parts;
  return store.write((tx) => {
    for (const place of placesOf(gate, project))
      if (place.project) memory.forgotten.wholly(tx, { project: place.project });
    return forgetAll(tx, parts, { project: project.root }, atomsFrom(gate, project));
  });
}

/** It also stops reading the source. An import may be made again under the same id, so its file goes at once. */
export function forgetSource(parts: ForgettingParts, source: string): Erasure {
  const { store, memory } = parts;
  return store.write((tx) => {
    const { kind } = changeSource(parts, { ...memory.sources.get(source), state: 'removed' }, false);
    for (const file of kind === 'import' ? memory.files.of(source) : []) memory.files.remove(file.n);
    return forgetAll(tx, parts, { source }, atomsFrom(parts.gate, source));
  });
}

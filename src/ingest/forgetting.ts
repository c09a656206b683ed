import { DoryError } from '../contract/errors.ts';
import type { Atom } from '../memory/atoms.ts';
import type { Origin, Traces } from '../memory/forgotten.ts';
import type { Memory } from '../memory/memory.ts';
import { isInProject } from '../memory/places.ts';
import type { Transaction } from '../store/store.ts';
import { sentencesOf } from '../text/sentences.ts';
import { marksToKeep, statementOf } from '../text/statement.ts';
import type { Erasing } from './erasing.ts';
import { changeSource, type SourceParts } from './source-changes.ts';

export interface ForgettingParts extends SourceParts {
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

/** The atoms of a project, or else of a source. */
export function atomsFrom({ atoms, places }: Memory, { project, source }: Origin): number[] {
  const chosen = [...places.all()].filter((place) => (project ? isInProject(place, project) : place.source === source));
  const numbers = new Set(chosen.map(({ n }) => n));
  return atoms.inPlaces((place) => numbers.has(place));
}

/** What `forgetStatement` would do: the atoms that would go whole, and those that would keep their other sentences. */
export async function planForgetting(memory: Memory, atom: Atom): Promise<{ erased: number[]; cut: number[] }> {
  const holders = await memory.atoms.holding(atom.text);
  const marks = marksToKeep(atom.text);
  const goes = (words: string): boolean => marks.includes(statementOf(words));
  const cut = holders.filter((n) => {
    const { text } = memory.atoms.read(n);
    return !goes(text) && !sentencesOf(text).every(goes) && !memory.derivations.evidence.has(n);
  });
  return { erased: [...memory.derivations.closure(holders)].filter((n) => !cut.includes(n)), cut };
}

/** Erases every passage that holds the statement, each of which leaves behind what else it said. */
export async function forgetStatement({ memory, store, erasing }: ForgettingParts, id: string): Promise<Erasure> {
  const atom = memory.atoms.withId(id);
  const holders = await memory.atoms.holding(atom.text);
  return store.write((tx) => {
    const atoms = memory.derivations.closure(holders);
    memory.forgotten.everywhere(tx, atom.text);
    for (const n of holders) {
      const { conversation, text } = memory.atoms.read(n);
      const left = memory.forgotten.leftOf(conversation, text);
      if (left !== '' && !memory.derivations.evidence.has(n)) memory.transitions.reword(tx, n, left);
    }
    for (const n of atoms) if (!holders.includes(n)) memory.forgotten.everywhere(tx, memory.atoms.read(n).text);
    const sentences = sentencesOf(atom.text)
      .map((sentence) => sentence.trim())
      .filter((sentence) => marksToKeep(atom.text).includes(statementOf(sentence)));
    return { ...erasing.condemn(tx, atoms), sentences };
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

export function forgetProject(parts: ForgettingParts, project: string): Erasure {
  return parts.store.write((tx) => forgetAll(tx, parts, { project }, atomsFrom(parts.memory, { project })));
}

/** It also stops reading the source. */
export function forgetSource(parts: ForgettingParts, source: string): Erasure {
  const { store, memory } = parts;
  return store.write((tx) => {
    changeSource(parts, { ...memory.sources.get(source), state: 'removed' }, false);
    for (const file of memory.files.of(source)) memory.files.remove(file.n);
    return forgetAll(tx, parts, { source }, atomsFrom(memory, { source }));
  });
}

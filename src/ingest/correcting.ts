import type { Standing } from '../continuity/standing.ts';
import { DoryError } from '../contract/errors.ts';
import { FORMS, type Form, KINDS, type Kind, type Labels, ROLES, type Role } from '../contract/labels.ts';
import type { Gate } from '../gate/gate.ts';
import { type Atom, type Overrides, SEVERED } from '../memory/atoms.ts';
import type { Voice } from '../memory/changes.ts';
import type { Correction } from '../memory/corrections.ts';
import type { Memory } from '../memory/memory.ts';
import { rewordingsOf, versionsAfter, versionsBefore } from '../memory/versions.ts';
import type { Clock } from '../platform/clock.ts';
import { Pace } from '../platform/pace.ts';
import type { Store, Transaction } from '../store/store.ts';
import { SURE } from '../text/kinds/bearing.ts';
import { bitsOf } from '../text/labels/bits.ts';
import { Marks } from '../text/marks.ts';
import type { Labelling } from './labelling.ts';

export interface CorrectingParts {
  store: Store;
  memory: Memory;
  gate: Gate;
  standing: Standing;
  labelling: Labelling;
  clock: Clock;
}

/** What the person says an atom should be. */
export interface Amendment extends Partial<Labels> {
  text?: string;
  kind?: Kind;
}

function overridesIn({ domain, topics, confidential, kind }: Amendment): Partial<Overrides> {
  return {
    ...(kind && { kind }),
    ...(domain && { domain }),
    ...(topics && { topics: bitsOf({ topics }) }),
    ...(confidential !== undefined && { confidential: bitsOf({ confidential }) }),
  };
}

/** What an undo would take back, and of which version of the atom. */
export interface Undoable {
  atom: Atom;
  correction: Correction;
}

/** The version of an atom that stands now. To correct or sever any version is to do so to this one. */
export function currentVersion(memory: Memory, atom: Atom): Atom {
  return versionsAfter(memory, atom).at(-1) ?? atom;
}

/** The latest change to an atom or to any of its corrections. A correction that has none takes itself back. */
export function lastChange(memory: Memory, given: Atom): Undoable | undefined {
  const chain = [versionsBefore(memory, given)[0]?.atom ?? [], given, versionsAfter(memory, given)].flat();
  const changes = chain.flatMap((atom) => memory.corrections.of(atom).map((correction) => ({ atom, correction })));
  return changes.sort((first, second) => second.correction.n - first.correction.n)[0];
}

export function requireLastChange(memory: Memory, atom: Atom): Undoable {
  const change = lastChange(memory, atom);
  if (change) return change;
  throw new DoryError('NOT_FOUND', 'That atom has no correction or sever to undo.');
}

function isSever({ ruleId, replacementId }: Correction): boolean {
  return ruleId !== null && replacementId === null;
}

/** Lets the rules on the versions before `atom` pass what `text` says, which may go back to their very words. */
export function spareEarlierVersions(
  tx: Transaction,
  { memory, gate }: CorrectingParts,
  atom: Atom,
  text: string,
): void {
  for (const { atom: earlier, ruleId } of versionsBefore(memory, atom))
    if (ruleId) gate.rules.spare(tx, ruleId, earlier, text);
}

/**
 * Does for a correction's words that came from another machine what `replaceWords` does for those given here. `seen` are
 * the rules of the corrections that its author knew of. A sever that they did not know of holds for the new words.
 */
export function followCorrection(
  tx: Transaction,
  { memory, gate, standing }: CorrectingParts,
  atom: Atom,
  replacement: number,
  seen: readonly string[] | undefined,
): void {
  const spared = memory.corrections
    .of(atom)
    .flatMap((each) => (each.ruleId && (!isSever(each) || !seen || seen.includes(each.ruleId)) ? each.ruleId : []));
  gate.rules.succeeded(tx, atom.n, replacement, spared);
  memory.transitions.relabel(tx, replacement, { enforced: memory.atoms.refresh(tx, atom.n) });
  standing.tasks.replace(tx, atom.n, replacement);
}

/** Takes back a correction or a sever, in every wording that the passage has had since. */
export function undo(parts: CorrectingParts, { atom, correction }: Undoable): void {
  const { store, memory, gate, standing } = parts;
  const { atoms, transitions, corrections } = memory;
  const all = corrections.of(atom);
  // Severs in a row come to one, or the first would stand with nothing to show for the undo.
  const undone = isSever(correction) ? all.slice(all.findLastIndex((each) => !isSever(each)) + 1) : [correction];
  const { before } = undone[0] as Correction;
  store.write((tx) => {
    const replacement = atoms.numberOf(correction.replacementId ?? '');
    if (replacement) {
      transitions.retire(tx, replacement, SEVERED);
      standing.tasks.replace(tx, replacement, atom.n);
      spareEarlierVersions(tx, parts, atom, atom.text);
    }
    for (const each of undone) {
      if (each.ruleId) gate.rules.remove(tx, each.ruleId);
      corrections.remove(tx, each);
    }
    for (const n of atoms.ofLineage(atom.lineage)) {
      // What the labeller found in a later wording was never the person's to overrule.
      const { topics = null, confidential = null } = n === atoms.numberOf(atom.lineage) ? before : {};
      if (correction.ruleId === null)
        transitions.relabel(tx, n, { overrides: { domain: before.domain, kind: before.kind, topics, confidential } });
      else if (!before.severed) transitions.reinstate(tx, n);
    }
  });
}

/** The labels that the person gives one atom. Whatever else has its `marks` takes the bits in `spreads`. */
export interface Relabelled {
  atom: Atom;
  amendment: Amendment;
  spreads: number;
  marks: string[];
}

/** The other atoms that would take labels from these changes, each with those bits. */
export async function copiesOf(memory: Memory, changes: readonly Relabelled[]): Promise<Map<number, number>> {
  const copies = new Map<number, number>();
  for (const bits of new Set(changes.flatMap(({ spreads }) => spreads || []))) {
    const marks = new Marks(changes.flatMap(({ marks, spreads }) => (spreads === bits ? marks : [])));
    for (const copy of (await memory.atoms.holding(marks, false)).keys())
      for (const n of [copy, ...rewordingsOf(memory, copy)]) copies.set(n, bits | (copies.get(n) ?? 0));
  }
  for (const { atom } of changes) copies.delete(atom.n);
  return copies;
}

/** A copy takes what spreads whatever was said of it before, and nothing that is looser. Gives the number of copies. */
export async function correctLabels(
  { store, memory }: CorrectingParts,
  changes: readonly Relabelled[],
): Promise<number> {
  const { atoms, transitions, corrections } = memory;
  const copies = await copiesOf(memory, changes);
  const writes = [
    ...[...copies].map(([n, enforced]) => ({
      n,
      write: (tx: Transaction) => transitions.relabel(tx, n, { enforced }),
    })),
    ...changes.map(({ atom, amendment, spreads, marks }) => ({
      n: atom.n,
      write(tx: Transaction): void {
        const before = atoms.overridesOf(atom.n);
        corrections.record(tx, atom, { before, ruleId: null, replacementId: null }, spreads, marks);
        transitions.relabel(tx, atom.n, { overrides: overridesIn(amendment) });
      },
    })),
  ];
  await new Pace(25, 300).each(writes, (some) =>
    store.write((tx) => {
      for (const { n, write } of some) if (atoms.present([n]).length > 0) write(tx);
    }),
  );
  return copies.size;
}

/**
 * The new words keep the old ones' date, speaker, origin, labels and rules, so that rewording makes nothing newer and
 * escapes nothing. They belong to no file, and are the person's where they were an assistant's.
 */
function replaceWords(
  tx: Transaction,
  parts: CorrectingParts,
  atom: Atom,
  { text, ...labels }: Amendment & { text: string },
  ruleId: string,
): number {
  const { atoms, transitions, runs, corrections } = parts.memory;
  const run = runs.begin(tx, 'correction', atom.source);
  runs.count(tx, run, 1, 1);
  const { role: roles, form: forms, saidAt } = atoms.columns;
  const role = ROLES[roles[atom.n] ?? 0] as Role;
  const form = FORMS[forms[atom.n] ?? 0] as Form;
  const voice: Voice =
    role === 'assistant' || form === 'paste'
      ? { role: 'person', form: form === 'document' ? form : 'words', speaker: null }
      : { role, form, speaker: atom.speaker };
  const ownRules = [ruleId, ...corrections.of(atom).flatMap((each) => each.ruleId ?? [])];
  spareEarlierVersions(tx, parts, atom, text);
  const n = transitions.reword(
    tx,
    atom.n,
    text,
    { ...voice, saidAt: saidAt[atom.n] || null, retired: 0 },
    ownRules,
    run.n,
  );
  transitions.relabel(tx, n, { inherited: atoms.columns.labels[atom.n] ?? 0 });
  // To reword what is said unasked is to confirm it, however sure the classifier is of the new words.
  const { bearing, review, kind } = atoms.columns;
  const confirms = ((bearing[atom.n] ?? 0) & SURE) !== 0 && role === 'person' && review[atom.n] === 0;
  const kept = confirms ? { kind: KINDS[kind[atom.n] ?? 0] } : {};
  transitions.relabel(tx, n, { overrides: { ...kept, ...overridesIn(labels) } });
  parts.standing.tasks.replace(tx, atom.n, n);
  return n;
}

/** Retires an atom under a rule, and puts the amendment's words in its place if it has any. */
export async function sever(
  parts: CorrectingParts,
  atom: Atom,
  by: string,
  amendment: Amendment = {},
): Promise<Correction> {
  const { store, memory, gate, labelling } = parts;
  const { atoms, corrections, transitions } = memory;
  const { text } = amendment;
  const last = corrections.of(atom).at(-1);
  const stands =
    last &&
    isSever(last) &&
    atoms.isRetiredFor(atom.n, SEVERED) &&
    gate.rules.all().some(({ id }) => id === last.ruleId);
  if (!text && stands) return last;
  let replacement: number | undefined;
  await gate.rules.add({ atom, except: text }, null, by, (tx, rule) => {
    if (text && currentVersion(memory, atom).n !== atom.n)
      throw new DoryError('INTENT_CHANGED', 'That atom was corrected meanwhile. Ask again.');
    replacement = text ? replaceWords(tx, parts, atom, { ...amendment, text }, rule.id) : undefined;
    const replacementId = replacement ? atoms.idOf(replacement) : null;
    corrections.record(tx, atom, { before: atoms.overridesOf(atom.n), ruleId: rule.id, replacementId });
    transitions.retire(tx, atom.n, SEVERED);
  });
  const correction = corrections.of(atom).at(-1) as Correction;
  const n = replacement;
  if (n === undefined) return correction;
  await labelling.labelNow([n]);
  // Topics that the person gave along with the new words are their word on those words.
  if ((amendment.topics ?? amendment.confidential) !== undefined && atoms.present([n]).length > 0)
    store.write((tx) => transitions.relabel(tx, n, { overrides: overridesIn(amendment) }));
  return correction;
}

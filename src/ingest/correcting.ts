import type { Standing } from '../continuity/standing.ts';
import { DoryError } from '../contract/errors.ts';
import { type Labels, ROLES, type Role } from '../contract/labels.ts';
import type { Gate } from '../gate/gate.ts';
import { type Atom, type Overrides, SEVERED } from '../memory/atoms.ts';
import type { Correction } from '../memory/corrections.ts';
import type { Memory } from '../memory/memory.ts';
import type { Clock } from '../platform/clock.ts';
import type { Store, Transaction } from '../store/store.ts';
import { bitsOf, topicBits } from '../text/labels/bits.ts';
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
}

function overridesIn({ domain, topics }: Amendment): Partial<Overrides> {
  return { ...(domain && { domain }), ...(topics && { topics: topicBits(topics) }) };
}

export function lastCorrection(memory: Memory, atom: Atom): Correction {
  const correction = memory.corrections.latest(atom);
  if (correction) return correction;
  throw new DoryError('NOT_FOUND', 'That atom has no correction or sever to undo.');
}

/** Takes back an atom's last correction or sever, and gives that. */
export function undoCorrection({ store, memory, gate, standing }: CorrectingParts, atom: Atom): Correction {
  const { atoms, transitions, corrections } = memory;
  const correction = lastCorrection(memory, atom);
  store.write((tx) => {
    const replacement = atoms.numberOf(correction.replacementId ?? '');
    if (replacement) {
      transitions.retire(tx, replacement, SEVERED);
      standing.tasks.replace(tx, replacement, atom.n);
    }
    if (correction.ruleId) gate.rules.remove(tx, correction.ruleId);
    transitions.relabel(tx, atom.n, { overrides: correction.before });
    if (correction.before.severed) transitions.retire(tx, atom.n, SEVERED);
    else transitions.reinstate(tx, atom.n, SEVERED);
    corrections.remove(tx, correction);
  });
  return correction;
}

/** The same statement elsewhere takes what is stricter about the correction, and nothing that is looser. */
export async function correctLabels(
  { store, memory }: CorrectingParts,
  atom: Atom,
  amendment: Amendment,
): Promise<void> {
  const { atoms, transitions, corrections } = memory;
  const strict = bitsOf(amendment);
  const holders = strict === 0 ? [] : await atoms.holding(atom.text);
  store.write((tx) => {
    for (const n of holders) if (n !== atom.n) transitions.relabel(tx, n, { inherited: strict });
    corrections.record(tx, atom, { before: atoms.overridesOf(atom.n), ruleId: null, replacementId: null }, strict);
    transitions.relabel(tx, atom.n, { overrides: overridesIn(amendment) });
  });
}

/**
 * The new words keep the old ones' speaker, origin and labels, so that rewording escapes no rule and no erasure.
 * They are dated now, belong to no file, and are the person's where they were an assistant's.
 */
function replaceWords(
  tx: Transaction,
  { memory, standing, clock }: CorrectingParts,
  atom: Atom,
  text: string,
  amendment: Amendment,
): number {
  const { atoms, transitions, runs } = memory;
  const run = runs.begin(tx, 'correction', atom.source);
  runs.count(tx, run, 1, 1);
  const role = ROLES[atoms.columns.role[atom.n] ?? 0] as Role;
  const voice = role === 'assistant' ? ({ role: 'person', speaker: null } as const) : { role, speaker: atom.speaker };
  const n = transitions.reword(tx, atom.n, text, { ...voice, saidAt: clock(), retired: 0 }, run.n);
  transitions.relabel(tx, n, { inherited: atoms.columns.labels[atom.n] ?? 0 });
  // The person's word on the old statement's topics must not hide a topic in the new one.
  transitions.relabel(tx, n, { overrides: { topics: null, ...overridesIn(amendment) } });
  standing.tasks.replace(tx, atom.n, n);
  return n;
}

/** Retires an atom under a rule, and puts the amendment's words in its place if it has any. */
export async function sever(
  parts: CorrectingParts,
  atom: Atom,
  by: string,
  amendment: Amendment = {},
): Promise<Correction> {
  const { memory, gate, labelling } = parts;
  const { text } = amendment;
  const last = memory.corrections.latest(atom);
  // A second sever would need a second undo.
  if (!text && last && !last.replacementId && gate.rules.all().some(({ id }) => id === last.ruleId)) return last;
  let replacement: number | undefined;
  await gate.rules.add({ atom, except: text }, null, by, (tx, rule) => {
    replacement = text ? replaceWords(tx, parts, atom, text, amendment) : undefined;
    const replacementId = replacement ? memory.atoms.read(replacement).id : null;
    memory.corrections.record(tx, atom, { before: memory.atoms.overridesOf(atom.n), ruleId: rule.id, replacementId });
    memory.transitions.retire(tx, atom.n, SEVERED);
  });
  const correction = lastCorrection(memory, atom);
  if (replacement) await labelling.labelNow([replacement]);
  return correction;
}

// Which labels change when the person releases or tightens many atoms at once.

import { DoryError } from '../contract/errors.ts';
import { type Labels, ROLES, TOPICS } from '../contract/labels.ts';
import type { Input } from '../contract/verb-table.ts';
import { type Audience, inPlaceOf } from '../gate/audience.ts';
import type { Gate } from '../gate/gate.ts';
import { NO_SECLUSION } from '../gate/projects.ts';
import { Reach } from '../gate/reach.ts';
import { inNoProject } from '../gate/withholdings.ts';
import type { Atom } from '../memory/atoms.ts';
import type { Memory } from '../memory/memory.ts';
import { eachPaced } from '../platform/pace.ts';
import { bitsOf, fromBits } from '../text/labels/bits.ts';
import { saysSomething } from '../text/substance.ts';
import { currentVersion, type Relabelled } from './correcting.ts';

const MOST_AT_ONCE = 5000;

/** The current version of each. One id that is wrong refuses them all. */
export async function atomsNamed(memory: Memory, ids: readonly string[]): Promise<Atom[]> {
  if (ids.length > MOST_AT_ONCE) throw new DoryError('CLI_USAGE', `Give at most ${MOST_AT_ONCE} atoms at once.`);
  const atoms = new Map<number, Atom>();
  await eachPaced(ids, (id) => {
    const atom = currentVersion(memory, memory.atoms.withId(id));
    atoms.set(atom.n, atom);
  });
  return [...atoms.values()];
}

function labelsOf({ atoms }: Memory, { n }: Atom): Labels {
  return fromBits(atoms.columns.labels[n] ?? 0);
}

/**
 * An atom that is contained or severed keeps its labels. So does one whose label a never-say rule names, which `ruled`
 * counts. Confidentiality goes only where no other label is in the way, since the atom is then heard in its project.
 */
export function releasing(
  gate: Gate,
  asker: Audience,
  atoms: readonly Atom[],
  assistant: string,
): { changes: Relabelled[]; ruled: number } {
  const { terms } = gate.reach(inPlaceOf(inNoProject(asker), assistant));
  const reach = new Reach(gate.memory, { ...terms, seclusion: NO_SECLUSION });
  const named = gate.rules.all().flatMap(({ kind, value }) => (kind === 'domain' ? value : []));
  const changes: Relabelled[] = [];
  let ruled = 0;
  for (const atom of atoms) {
    const reason = reach.reason(atom.n);
    if (reason !== 'sharing' && reason !== 'sensitive' && reason !== 'confidential') continue;
    const { domain, topics } = labelsOf(gate.memory, atom);
    const barred = topics.filter((topic) => !reach.topics.includes(topic));
    const amendment: Partial<Labels> = {
      ...(reason === 'sharing' && { domain: 'work' }),
      ...(barred.length > 0 && { topics: topics.filter((topic) => !barred.includes(topic)) }),
      ...(reason === 'confidential' && { confidential: false }),
    };
    if ([...barred, ...(reason === 'sharing' ? [domain] : [])].some((label) => named.includes(label))) ruled++;
    else changes.push({ atom, amendment, spreads: 0, marks: [atom.statement] });
  }
  return { changes, ruled };
}

/** Only a whole passage is looked for elsewhere: a conversation has too many sentences that any other may have too. */
export function tightening(memory: Memory, atoms: readonly Atom[], labels: Input<'tighten'>['as']): Relabelled[] {
  const added: Partial<Labels> = {
    ...(labels.includes('personal') && { domain: 'personal' }),
    ...(labels.includes('confidential') && { confidential: true }),
  };
  const topics = TOPICS.filter((topic) => labels.includes(topic));
  return atoms.map((atom) => {
    // Assistants say "All tests pass" and run the same commands in every conversation.
    const isOwn = ROLES[memory.atoms.columns.role[atom.n] ?? 0] !== 'assistant' && saysSomething(atom.text);
    return {
      atom,
      amendment: { ...added, ...(topics.length > 0 && { topics: [...topics, ...labelsOf(memory, atom).topics] }) },
      spreads: isOwn ? bitsOf({ ...added, topics }) : 0,
      marks: [atom.statement],
    };
  });
}

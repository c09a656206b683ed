import { DoryError } from '../contract/errors.ts';
import type { Audience } from './audience.ts';
import type { Gate } from './gate.ts';
import { atomIdsOf } from './ledger.ts';

const LINE_LINK = /^dory:\/\/line\/([^/]+)\/(?:#|%23)?([^/]+)$/;

const ATOM = /^(?:dory:\/\/memory\/)?(atm_\w+)$/;

function atomIdOf(gate: Gate, audience: Audience, reference: string): string | undefined {
  const [, ref, name = reference.replace(/^#/, '')] = LINE_LINK.exec(reference) ?? [];
  const id = ATOM.exec(reference)?.[1] ?? gate.handles.atomId(audience.name, `#${name.toLowerCase()}`);
  if (ref === undefined || id === undefined) return id;
  const entry = gate.ledger.withRef(ref);
  return entry?.assistant === audience.name && atomIdsOf(entry).includes(id) ? id : undefined;
}

/** The atom behind a handle, a link or an id, if the audience may hear it. */
export function findAtom(gate: Gate, audience: Audience, reference: string): number | undefined {
  const n = gate.memory.atoms.numberOf(atomIdOf(gate, audience, reference.trim()) ?? '');
  return n !== undefined && gate.hears(audience)(n) ? n : undefined;
}

/** As `findAtom`. One that is withheld, erased or invented gets the same refusal. */
export function atomBehind(gate: Gate, audience: Audience, reference: string): number {
  const n = findAtom(gate, audience, reference);
  if (n !== undefined) return n;
  throw new DoryError('NOT_FOUND', 'That names nothing.', { hint: 'Use a handle from a line that Dory served you.' });
}

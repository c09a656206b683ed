// A correction of an atom's words is another atom, which can be corrected in turn. These walk such a chain.

import type { Atom } from './atoms.ts';
import type { Memory } from './memory.ts';

/** The atom whose words took the place of this one's. */
function nextVersion({ atoms, corrections }: Memory, atom: Atom): Atom | undefined {
  const id = corrections.of(atom).findLast(({ replacementId }) => replacementId)?.replacementId;
  const n = id ? atoms.numberOf(id) : undefined;
  return n === undefined ? undefined : atoms.read(n);
}

/** The corrections of an atom, the current one last. */
export function versionsAfter(memory: Memory, atom: Atom): Atom[] {
  const next = nextVersion(memory, atom);
  return next ? [next, ...versionsAfter(memory, next)] : [];
}

/** Every correction that descends from an atom. Two machines may each have made one at the same time. */
export function rewordingsOf(memory: Memory, n: number): number[] {
  const { atoms, corrections } = memory;
  return corrections
    .of(atoms.read(n))
    .flatMap(({ replacementId }) => (replacementId && atoms.numberOf(replacementId)) || [])
    .flatMap((later) => [later, ...rewordingsOf(memory, later)]);
}

/** The versions that an atom corrects, the first one last, each with the rule that keeps it from being said. */
export function versionsBefore(memory: Memory, atom: Atom): { atom: Atom; ruleId: string | null }[] {
  const { atoms, corrections } = memory;
  const lineage = corrections.correctedBy(atom);
  const [n] = lineage ? atoms.present(atoms.ofLineage(lineage)) : [];
  if (n === undefined) return [];
  const earlier = atoms.read(n);
  const ruleId = corrections.of(earlier).find(({ replacementId }) => replacementId === atom.id)?.ruleId ?? null;
  return [{ atom: earlier, ruleId }, ...versionsBefore(memory, earlier)];
}

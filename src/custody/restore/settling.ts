import { ROLES, type Role } from '../../contract/labels.ts';
import type { Gate } from '../../gate/gate.ts';
import type { Erasing } from '../../ingest/erasing.ts';
import { ERASING } from '../../memory/atoms.ts';
import type { CorrectedWords, UnsettledAtoms } from '../../memory/carried.ts';
import { originDigestsOf, wordDigestsOf } from '../../memory/forgotten.ts';
import type { Memory } from '../../memory/memory.ts';
import type { Log } from '../../platform/log.ts';
import type { Store, Transaction } from '../../store/store.ts';

/** The restored store's setting that holds what is `Unsettled`. */
export const UNSETTLED = 'restore owes';

/** The part of a merge that needs the indexes and the gate, and so waits until the restored store is open. */
export interface Unsettled extends UnsettledAtoms {
  newRules: boolean;
}

interface Parts {
  store: Store;
  memory: Memory;
  gate: Gate;
  erasing: Erasing;
  log: Log;
}

function correctAgain(tx: Transaction, { atoms, transitions }: Memory, words: CorrectedWords): void {
  const { corrected, id, text, role, speaker, saidAt, retired, ...labels } = words;
  const n = atoms.numberOf(corrected);
  if (n === undefined || atoms.numberOf(id) !== undefined) return;
  transitions.reword(tx, n, text, { id, role: ROLES[role] as Role, speaker, saidAt, retired, labels });
}

/** Does to these atoms what erasures and corrections did to the live store's. Returns how many are to be erased. */
function catchUp(tx: Transaction, { memory, erasing }: Parts, { unseen, erasures }: Unsettled): number {
  const since = new Set(erasures);
  const erased: number[] = [];
  for (const n of unseen) {
    const atom = memory.atoms.read(n);
    const stricter = memory.corrections.labelsFor(atom.text);
    if (stricter !== 0) memory.transitions.relabel(tx, n, { inherited: stricter });
    if (since.size === 0) continue;
    const wholly = originDigestsOf(atom).some((digest) => since.has(digest));
    if (!wholly && !wordDigestsOf(atom).some((digest) => since.has(digest))) continue;
    const condemned = memory.atoms.isRetiredFor(n, ERASING);
    const left = wholly || condemned ? '' : memory.forgotten.leftOf(atom.conversation, atom.text);
    if (left !== '' && !memory.derivations.evidence.has(n)) memory.transitions.reword(tx, n, left);
    erased.push(n);
  }
  return erasing.condemn(tx, memory.derivations.closure(erased)).atomIds.length;
}

export function nothingUnsettled(): Unsettled {
  return { newRules: false, erasures: [], unseen: [], replacements: [] };
}

/** Call before anything is said. It is one transaction, so a crash leaves all of it owed. */
export function settleRestore(parts: Parts): void {
  const { store, memory, gate, log } = parts;
  const unsettled = store.setting<Unsettled>(UNSETTLED);
  if (!unsettled) return;
  const erased = store.write((tx) => {
    if (unsettled.newRules) for (const n of memory.atoms.inPlaces(() => true)) gate.rules.meet(tx, n);
    for (const replacement of unsettled.replacements) correctAgain(tx, memory, replacement);
    store.dropSetting(UNSETTLED);
    return catchUp(tx, parts, unsettled);
  });
  log.note('backup restored', { erased });
}

import { FORMS, type Form, ROLES, type Role } from '../../contract/labels.ts';
import type { Gate } from '../../gate/gate.ts';
import type { Erasing } from '../../ingest/erasing.ts';
import { ERASING } from '../../memory/atoms.ts';
import type { CorrectedWords, UnsettledAtoms } from '../../memory/carried.ts';
import { originDigestsOf } from '../../memory/forgotten.ts';
import type { Memory } from '../../memory/memory.ts';
import type { Log } from '../../platform/log.ts';
import type { Store, Transaction } from '../../store/store.ts';

/** This setting of the restored store holds the work that `settleRestore` has yet to do. */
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

function correctAgain(tx: Transaction, { atoms, transitions, corrections }: Memory, words: CorrectedWords): void {
  const { corrected, id, text, role, form, speaker, said_at: saidAt, retired, ...labels } = words;
  const n = atoms.numberOf(corrected);
  if (n === undefined || atoms.numberOf(id) !== undefined) return;
  const spared = corrections.of(atoms.read(n)).flatMap(({ ruleId }) => ruleId ?? []);
  transitions.reword(
    tx,
    n,
    text,
    { id, role: ROLES[role] as Role, form: FORMS[form] as Form, speaker, saidAt, retired, labels },
    spared,
  );
}

/** Does to these atoms what erasures and corrections did to the live store's. Returns how many are to be erased. */
function catchUp(tx: Transaction, { memory, erasing }: Parts, { unseen, erasures }: Unsettled): number {
  const since = new Set(erasures);
  const erased: number[] = [];
  const cut: { n: number; text: string; title: string | null }[] = [];
  for (const n of unseen) {
    const atom = memory.atoms.read(n);
    const stricter = memory.corrections.labelsFor(atom.text) | memory.corrections.labelsFor(atom.title ?? '');
    if (stricter !== 0) memory.transitions.relabel(tx, n, { enforced: stricter });
    const isGone = originDigestsOf(atom).some((digest) => since.has(digest)) || memory.atoms.isRetiredFor(n, ERASING);
    const [text, title] = [
      isGone ? '' : memory.forgotten.leftOf(atom.text, atom),
      memory.forgotten.leftOfName(atom.title),
    ];
    if (!isGone && text === atom.text && title === atom.title) continue;
    if (text === '' || memory.derivations.distilledFrom(n)) erased.push(n);
    else cut.push({ n, text, title });
  }
  const facts = cut.flatMap(({ n }) => memory.derivations.factsFrom(n));
  const going = memory.derivations.closure([...erased, ...facts]);
  for (const { n, text, title } of cut) if (!going.has(n)) memory.transitions.replace(tx, n, text, title);
  return erasing.condemn(tx, going).atomIds.length + cut.length;
}

export function nothingUnsettled(): Unsettled {
  return { newRules: false, erasures: [], unseen: [], replacements: [] };
}

/**
 * Finishes a restore, and must be called before anything is said. It is one transaction, so after a crash the next
 * start does all of it again.
 */
export function settleRestore(parts: Parts): void {
  const { store, memory, gate, log } = parts;
  const unsettled = store.setting<Unsettled>(UNSETTLED);
  if (!unsettled) return;
  const erased = store.write((tx) => {
    if (unsettled.newRules) for (const n of memory.atoms.present(memory.atoms.all())) gate.rules.meet(tx, n);
    for (const replacement of unsettled.replacements) correctAgain(tx, memory, replacement);
    // A folder that was contained since may hold places that the backup has under other names.
    memory.places.settle(tx, undefined);
    store.dropSetting(UNSETTLED);
    return catchUp(tx, parts, unsettled);
  });
  log.note('backup restored', { erased });
}

import type { Services } from '../../daemon/services.ts';
import { ERASING } from '../../ingest/erasing.ts';
import { originDigestsOf, wordDigestsOf } from '../../memory/forgotten.ts';

/** The restored store's setting that holds what is `Owed`. */
export const UNSETTLED = 'restore owes';

export interface CorrectedWords {
  /** The id of the atom whose words it replaced. */
  corrected: string;
  id: string;
  text: string;
}

/** The part of a merge that needs the indexes and the gate, and so waits until the restored store is open. */
export interface Unsettled {
  newRules: boolean;
  /** The digests of what was erased after the backup was taken. */
  erasures: string[];
  /** The backup's atoms that the live store did not have. */
  unseen: number[];
  replacements: CorrectedWords[];
}

function replace({ store, memory, intake }: Services, replacement: CorrectedWords): void {
  const corrected = memory.atoms.numberOf(replacement.corrected);
  if (corrected === undefined || memory.atoms.numberOf(replacement.id) !== undefined) return;
  const n = intake.reword(corrected, replacement.text);
  store.sql('UPDATE passages SET id = ? WHERE atom = ?').run(replacement.id, n);
  store
    .sql(`UPDATE atoms SET file = NULL, part = 0, message = n, role = :role, speaker = :speaker, said_at = :said_at,
      labels = :labels, inherited = :inherited, domain = :domain, topics = :topics, retired = :retired WHERE n = :n`)
    .run({ ...replacement, n });
  memory.atoms.refresh(n);
}

/** Does to these atoms what erasures and corrections did to the live store's. Returns how many are to be erased. */
function catchUp({ store, memory, intake, erasing }: Services, { unseen, erasures }: Unsettled): number {
  const since = new Set(erasures);
  const erased: number[] = [];
  for (const n of unseen) {
    const atom = memory.atoms.read(n);
    const stricter = memory.corrections.labelsFor(atom.text);
    if (stricter !== 0) memory.atoms.tighten(n, stricter);
    if (since.size === 0) continue;
    const wholly = originDigestsOf(atom).some((digest) => since.has(digest));
    if (!wholly && !wordDigestsOf(atom).some((digest) => since.has(digest))) continue;
    const condemned = store.sql('SELECT 1 FROM atoms WHERE n = ? AND retired = ?').get(n, ERASING);
    const left = wholly || condemned ? '' : memory.forgotten.leftOf(atom.conversation, atom.text);
    if (left !== '' && !memory.derivations.evidence.has(n)) intake.reword(n, left);
    erased.push(n);
  }
  return erasing.condemn(memory.derivations.closure(erased)).atomIds.length;
}

/** Call before anything is said. It is one transaction, so a crash leaves all of it owed. */
export function settleRestore(services: Services): void {
  const { store, gate, log } = services;
  const owed = store.setting<Unsettled>(UNSETTLED);
  if (!owed) return;
  const erased = store.write(() => {
    if (owed.newRules) for (const n of store.sql<number>('SELECT n FROM atoms').pluck().all()) gate.rules.meet(n);
    for (const replacement of owed.replacements) replace(services, replacement);
    store.dropSetting(UNSETTLED);
    return catchUp(services, owed);
  });
  log.note('backup restored', { erased });
}

import { enrolmentIn } from '../consent/signature.ts';
import { counted } from '../contract/plain-text.ts';
import type { Answer } from '../contract/verb-table.ts';
import { OWN_BUILD } from '../daemon/request.ts';
import type { Services } from '../daemon/services.ts';
import { ABSENT } from '../memory/atom-columns.ts';
import { addon } from '../platform/addon.ts';
import { iso } from '../platform/clock.ts';
import { diskSpace } from '../platform/disk.ts';
import { VERSION } from '../platform/package-files.ts';

type Status = Answer<'status'>;

export function memoryState({ reading, labelling }: Services): Status['memory'] {
  if (!reading.idle) return 'reading';
  if (labelling.idle) return 'idle';
  return labelling.blocked ? 'waiting_for_model' : 'labelling';
}

/** How many atoms the current labeller would label more loosely than they stand. */
export function looserLabels({ store }: Services): number {
  return store.sql<number>('SELECT count(*) FROM atoms WHERE labels <> judged AND due = 0').pluck().get() ?? 0;
}

/** From memory: SQLite would read a whole index to count them. */
export function atomCount({ memory }: Services): number {
  const { standing, end } = memory.atoms.columns;
  let atoms = 0;
  for (let n = 1; n < end; n++) if (standing[n] !== ABSENT) atoms++;
  return atoms;
}

export function troubledSources({ memory, reading }: Services): number {
  return memory.sources.all().filter(({ id, state }) => state === 'active' && reading.troubles.has(id)).length;
}

export function statusOf(services: Services): Status {
  const { store, memory, gate, models, intents } = services;
  const count = (query: string): number => store.sql<number>(query).pluck().get() ?? 0;
  const enrolment = enrolmentIn(store);
  const model = models.embedding;
  const sources = memory.sources.all().filter(({ state, path }) => state === 'active' && path !== '');
  const troubled = troubledSources(services);
  const disk = diskSpace(services.paths.home).state;
  const clock = services.clockWatch.look();
  const looser = looserLabels(services);
  const warnings = [
    !enrolment && 'No approver is enrolled, so nothing can be connected. Run `dory onboard`.',
    enrolment?.from === 'pipe' &&
      'The approver was enrolled from a pipe. If you did not choose its passphrase, delete the Dory home and onboard again.',
    model === 'absent' &&
      'There is no embedding model: recall uses keywords alone, and the sensitive-topic floor is weaker. Run `dory model fetch`.',
    model === 'missing' && 'The embedding model is gone or damaged, so new atoms wait unsaid. Run `dory model fetch`.',
    disk === 'full' && 'The disk is full, so nothing can be kept or said. Free some space.',
    disk === 'low' && 'The disk is nearly full. Once it is, nothing can be kept or said.',
    clock && `${clock.message} See \`dory repair clock\`.`,
    !addon && 'The addon was not built: only file modes keep other users off the socket, and recall is slower.',
    troubled > 0 && `${counted(troubled, 'source')} cannot be read whole. See \`dory source status\`.`,
    looser > 0 &&
      `A newer classifier would label ${counted(looser, 'atom')} more loosely. \`dory relabel\` accepts that.`,
  ];
  return {
    version: VERSION,
    build: OWN_BUILD ?? null,
    pid: process.pid,
    started_at: iso(services.startedAt),
    store_format: store.format,
    approver: enrolment?.kind ?? 'none',
    approver_enrolled_from: enrolment?.from ?? null,
    peer_check: addon ? 'addon' : 'folder_mode',
    model,
    floor: model === 'absent' ? 'words' : 'classifier',
    memory: memoryState(services),
    sources: sources.length,
    atoms: atomCount(services),
    atoms_waiting: count('SELECT count(*) FROM atoms WHERE due > 0 AND due = 1'),
    rules: gate.rules.all().length,
    disclosures: gate.ledger.length,
    intents_pending: intents.listed().length,
    warnings: warnings.filter((warning) => typeof warning === 'string'),
  };
}

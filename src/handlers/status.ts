import { existsSync } from 'node:fs';
import type { MachineBackups } from '../confinement/backups/machine-backups.ts';
import type { Intents } from '../consent/intents.ts';
import { enrolmentIn } from '../consent/signature.ts';
import { waitingText } from '../contract/gate-words.ts';
import { counted } from '../contract/plain-text.ts';
import { isConnectable, UNKNOWN_FORMAT } from '../contract/source-kinds.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { Gate } from '../gate/gate.ts';
import type { Backfill } from '../ingest/backfill.ts';
import { memoryState } from '../ingest/idleness.ts';
import type { Labelling } from '../ingest/labelling.ts';
import type { Reading } from '../ingest/reading/reading.ts';
import type { Memory } from '../memory/memory.ts';
import type { Models } from '../models/models.ts';
import { addon } from '../platform/addon.ts';
import { iso } from '../platform/clock.ts';
import type { ClockWatch } from '../platform/clock-watch.ts';
import { diskSpace } from '../platform/disk.ts';
import { VERSION } from '../platform/package-files.ts';
import type { Paths } from '../platform/paths.ts';
import { descriptors, isPressed, watches } from '../platform/resources.ts';
import type { Store } from '../store/store.ts';
import type { Handlers } from './handler.ts';

export interface StatusNeeds {
  paths: Paths;
  store: Store;
  memory: Memory;
  gate: Gate;
  models: Models;
  reading: Reading;
  labelling: Labelling;
  backfill: Backfill;
  intents: Intents;
  clockWatch: ClockWatch;
  machineBackups: MachineBackups;
  startedAt: number;
  build: string | undefined;
}

type Status = Answer<'status'>;

/** How many transcripts are in a format that their reader does not know. A chat in a database is `<file>#<id>`. */
function unknownTranscripts(memory: Memory): number {
  return memory.sources
    .all()
    .flatMap(({ id, state }) => (state === 'active' ? memory.files.troubledBy(id, UNKNOWN_FORMAT) : []))
    .filter((path) => existsSync(path.replace(/#[^/]*$/, ''))).length;
}

export function statusOf(needs: StatusNeeds): Status {
  const { store, memory, gate, models, intents, reading } = needs;
  const enrolment = enrolmentIn(store);
  const model = models.embedding;
  const sources = memory.sources.own().filter(({ state, path }) => state === 'active' && path !== '');
  const troubled = reading.troubled;
  const unknown = unknownTranscripts(memory);
  const disk = diskSpace(needs.paths.home).state;
  const clock = needs.clockWatch.look();
  const looser = memory.labelQueue.looser;
  const waiting = memory.labelQueue.waiting('label');
  const warnings = [
    !enrolment && 'No approver is enrolled, so nothing can be connected. Run `dory onboard`.',
    enrolment?.from === 'pipe' &&
      'The approver was enrolled from a pipe. If you did not choose its passphrase, delete the Dory home and onboard again.',
    models.floor === 'words' &&
      'There is no embedding model: recall uses keywords alone, and the sensitive-topic floor is weaker. Run `dory model fetch`.',
    models.floor === 'none' && waitingText(model),
    disk === 'full' && 'The disk is full, so nothing can be kept or said. Free some space.',
    disk === 'low' && 'The disk is nearly full. Once it is, nothing can be kept or said.',
    clock && `${clock.message} See \`dory repair clock\`.`,
    !addon && 'The addon was not built: only file modes keep other users off the socket, and recall is slower.',
    troubled > 0 && `${counted(troubled, 'source')} cannot be read whole. See \`dory source status\`.`,
    unknown > 0 &&
      `Dory does not know the format of ${counted(unknown, 'transcript')}. See \`dory source status --reveal\`.`,
    needs.machineBackups.troubled > 0 &&
      'The backup of a kept sandbox failed or is overdue. See `dory machine backup status`.',
    looser > 0 &&
      `A newer classifier would label ${counted(looser, 'atom')} more loosely. \`dory relabel\` accepts that.`,
  ];
  return {
    version: VERSION,
    build: needs.build ?? null,
    pid: process.pid,
    started_at: iso(needs.startedAt),
    store_format: store.format,
    approver: enrolment?.kind ?? 'none',
    approver_enrolled_from: enrolment?.from ?? null,
    peer_check: addon ? 'addon' : 'folder_mode',
    model,
    floor: models.floor,
    memory: memoryState(needs),
    sources: sources.length,
    actions_offered: sources
      .filter(({ kind, options }) => isConnectable(kind) && !options?.actions)
      .map(({ id }) => id),
    atoms: memory.atoms.count,
    atoms_waiting: waiting,
    backfill: needs.labelling.blocked ? null : needs.backfill.progress(reading.unread, waiting),
    rules: gate.rules.all().length,
    disclosures: gate.ledger.length,
    intents_pending: intents.listed().length,
    warnings: warnings.filter((warning) => typeof warning === 'string'),
  };
}

async function healthOf(needs: StatusNeeds): Promise<Answer<'health report'>> {
  const files = await descriptors();
  const { approver, model, floor, memory, peer_check } = statusOf(needs);
  const checks = {
    sources: needs.reading.troubled > 0 ? 'unreadable' : unknownTranscripts(needs.memory) > 0 ? UNKNOWN_FORMAT : 'ok',
    disk: diskSpace(needs.paths.home).state,
    clock: needs.clockWatch.look() ? 'set_back' : 'ok',
    descriptors: isPressed(files) ? 'near_limit' : 'ok',
    watchers: isPressed(watches()) ? 'near_limit' : 'ok',
  };
  const well = approver !== 'none' && model === 'ready' && Object.values(checks).every((word) => word === 'ok');
  return { health: well ? 'ok' : 'degraded', parts: { approver, model, floor, memory, peer_check, ...checks } };
}

export const STATUS_HANDLERS: Handlers<'status' | 'health report', StatusNeeds> = {
  status: { run: statusOf },
  'health report': { run: healthOf },
};

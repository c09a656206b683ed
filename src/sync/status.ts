import type { SyncStatus } from '../contract/answers/sync.ts';
import { SYNC_TROUBLES, type SyncCause } from '../contract/sync-words.ts';
import type { Gate } from '../gate/gate.ts';
import { iso } from '../platform/clock.ts';
import { machineIdOf } from './ciphers.ts';
import type { Peer } from './group.ts';
import { editionOf } from './outbox.ts';
import type { Machine } from './records.ts';
import type { Link, Syncing } from './syncing.ts';

type Row = SyncStatus['machines'][number];

function problemsOf(causes: Iterable<SyncCause | null>): Row['problems'] {
  return [...causes].flatMap((cause) => (cause ? { cause, message: SYNC_TROUBLES[cause] } : []));
}

function rowOf({ publicKey, name, workOnly }: Machine): Row {
  return {
    ...{ machine_id: machineIdOf(publicKey), name, self: true, takes: workOnly ? 'work' : 'all' },
    ...{ last_heard_at: null, files_waiting: 0, up_to_date: true, problems: [] },
  };
}

function rowOfPeer({ inbox, outbox }: Link, peer: Peer): Row {
  const { manifest, waiting, causes } = inbox.reportOf(peer);
  return {
    ...rowOf(peer),
    self: false,
    last_heard_at: peer.heardAt === null ? null : iso(peer.heardAt),
    files_waiting: waiting,
    up_to_date: manifest?.taken === editionOf(outbox.offerTo(peer)),
    problems: problemsOf(causes),
  };
}

/** Any caller may read it, so it counts files and not atoms, and names sources and projects by their ids. */
export function syncStatus(gate: Gate, { link, choices, trouble, strays }: Syncing): SyncStatus {
  const { state = 'off', folder, self, peers = [] } = link?.group.now ?? {};
  const isOut = state === 'removed' || state === 'copied';
  return {
    state,
    folder: folder && gate.mayName(folder) ? folder : null,
    machines: link && self && !isOut ? [rowOf(self), ...peers.map((peer) => rowOfPeer(link, peer))] : [],
    problems: problemsOf([isOut || (state === 'joining' && !trouble) ? state : trouble]),
    files_unknown: strays,
    choices: choices.all().map(({ subject, travels }) => ({
      source_id: typeof subject === 'string' ? subject : null,
      project_id: typeof subject === 'string' ? null : subject.id,
      travels,
    })),
  };
}

// What one machine tells another. A change here raises SYNC_FORMAT, and every later release must read this one.
import type { Domain, Kind } from '../contract/labels.ts';
import type { Alias, StoredRule } from '../gate/rule-cover.ts';
import type { StoredCorrection } from '../memory/corrections.ts';
import type { Relation } from '../memory/derivations.ts';
import type { Folder } from '../memory/folders.ts';
import type { StoredPlace } from '../memory/places.ts';
import type { Run } from '../memory/runs.ts';
import type { Source } from '../memory/sources.ts';
import type { MoveName } from '../text/task-wording.ts';

export interface Machine {
  publicKey: string;
  name: string;
  /** It is given no key to a personal atom. */
  workOnly: boolean;
}

/** A machine that was removed, or has left. */
export interface Departure {
  publicKey: string;
  /** The machines that were known to whoever saw it go. Any other that it brought in goes with it. */
  vouched: string[];
}

export interface Invitation {
  inviter: Machine;
  naming: string;
}

export interface JoinRequest {
  joiner: Machine;
  at: number;
}

export interface BatchFile {
  name: string;
  /** Each file has a key of its own. */
  key: string;
  /** Others have the key too, so only this shows who wrote it. */
  hash: string;
  bytes: number;
  personal: boolean;
}

/** All that a machine offers of the atoms, or the notices, that it numbers from `first` to `last`. */
export interface Batch {
  first: number;
  last: number;
  files: BatchFile[];
}

/** All that one machine now offers one other. Each takes the place of the last. */
export interface Manifest {
  machines: Machine[];
  departures: Departure[];
  /** It changes when the sender's numbers start again, as after a restore. */
  epoch: string;
  notices: Batch[];
  atoms: Batch[];
  /** The edition of the recipient's manifest that the sender has read whole. */
  taken: string | null;
  /** Set once the sender has stopped syncing: the numbers of its atoms that may stay with the recipient. */
  bequest: number[] | null;
}

export type RunRecord = Omit<Run, 'n' | 'open'> & { lastAt: number };
export type SourceRecord = Pick<Source, 'id' | 'kind' | 'path' | 'domain' | 'addedAt'> & {
  /** The name of the machine that reads it, if that is not the sender. */
  machine?: string;
};

/** The first line of a file of atoms. Paths below the sender's home begin with `~`, here and in notices. */
export interface Setting {
  scrubber: unknown;
  model: string;
  sources: SourceRecord[];
  folders: Folder[];
  places: (StoredPlace & { n: number })[];
  runs: (RunRecord & { n: number })[];
}

/** Labels, roles, forms, kinds and reviews are the numbers that a store has. `place` and `run` refer to the setting. */
export interface AtomRecord {
  n: number;
  key: string;
  id: string;
  lineage: string | null;
  origin: string;
  text: string;
  title: string | null;
  ref: string | null;
  conversation: string | null;
  speaker: string | null;
  role: number;
  form: number;
  saidAt: number | null;
  message: number;
  part: number;
  place: number;
  run: number | null;
  /** The labels in force. The next five are what they come from. */
  inForce: number;
  labels: number;
  inherited: number;
  domain: Domain | null;
  topics: number | null;
  confidential: number | null;
  givenKind: Kind | null;
  review: number;
  severed: number;
  labeller: string | null;
  judged: number;
  kind: number;
  bearing: number;
  /** As base64. */
  vector: string | null;
  odds: string | null;
  /** The key of the atom whose words it corrects. */
  corrects: string | null;
  evidence: { key: string; relation: Relation; quote: string | null }[];
}

/** Something that was decided, and that travels apart from the words. `key` names an atom. */
export type Notice =
  | { type: 'rule'; rule: StoredRule }
  | { type: 'alias'; rule: string; alias: Alias }
  | { type: 'statement'; rule: string; statement: string }
  | { type: 'seal'; path: string; folders: Folder[] }
  | { type: 'contained folder'; path: string; folders: Folder[] }
  | { type: 'contained source'; source: string }
  | { type: 'revert'; run: RunRecord }
  /** `seen` are the rules of the atom's earlier corrections and severs, as its author knew them. */
  | { type: 'correction'; key: string | null; correction: StoredCorrection; seen: string[] }
  | { type: 'label'; key: string; bit: number }
  | { type: 'review'; key: string; review: number }
  | { type: 'kind'; key: string; kind: Kind | null; version: number }
  | { type: 'move'; key: string; move: MoveName; task: string | null; named: boolean; by: string | null; at: number }
  | { type: 'erased'; key: string }
  | { type: 'forgotten'; mark: string };

export type NoticeOf<Type extends Notice['type']> = Extract<Notice, { type: Type }>;

/** A line of a file of notices. A machine applies each id once. */
export interface NoticeRecord {
  id: string;
  notice: Notice;
}

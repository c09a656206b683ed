// The machines that share a folder, as this one knows them.
import { SYNC_GROUP } from '../custody/restore/settings.ts';
import type { Store } from '../store/store.ts';
import { type Address, addressOf, type KeyPair, nameOf, tagOf } from './ciphers.ts';
import type { Departure, Machine, Manifest } from './records.ts';

export interface Peer extends Machine {
  /** The machine that told of it, or null if the person paired the two. */
  via: string | null;
  /** That of the latest manifest that was read from it. An earlier one is never read again. */
  round: number;
  heardAt: number | null;
}

/**
 * `removed`: it is told so, since it may not know. `left`: no other is told of it yet, since each of its `readers` has a
 * last manifest to read. `gone`: it is only told of.
 */
type Leaving = 'removed' | 'left' | 'gone';

export interface GroupState {
  /** `copied`: another machine writes under this one's name, since a Dory home was copied to it. */
  state: 'joining' | 'on' | 'removed' | 'copied';
  folder: string;
  self: Machine & KeyPair;
  naming: string;
  /** No file of this machine has a later one. */
  round: number;
  peers: Peer[];
  departures: (Departure & { as: Leaving; readers: string[] })[];
  /** The codes that are out, each as its keys and the name of its file. */
  invitations: { naming: string; content: string; file: string; until: number }[];
  /** The files of the pairing that this machine waits on. */
  joining?: { invitation: string; request: string };
}

export function machineOf({ publicKey, name, workOnly }: Machine): Machine {
  return { publicKey, name, workOnly };
}

export function peerOf(machine: Machine, via: string | null): Peer {
  return { ...machineOf(machine), via, round: 0, heardAt: null };
}

export class Group {
  readonly #store: Store;
  #now: GroupState;

  constructor(store: Store, state: GroupState) {
    this.#store = store;
    this.#now = state;
  }

  static in(store: Store): Group | undefined {
    const state = store.setting<GroupState>(SYNC_GROUP);
    return state && new Group(store, state);
  }

  get now(): Readonly<GroupState> {
    return this.#now;
  }

  get tag(): string {
    return tagOf(this.#now.self.publicKey);
  }

  /** The change is on disk when this returns. */
  change(changes: Partial<GroupState>): void {
    const next = { ...this.#now, ...changes };
    this.#store.write(() => this.#store.setSetting(SYNC_GROUP, next));
    this.#now = next;
  }

  end(): void {
    this.#store.write(() => this.#store.dropSetting(SYNC_GROUP));
  }

  addressOf(name: string): Address {
    return addressOf(this.#now.naming, name);
  }

  /** A name for a file of the present round. */
  newName(to: string): string {
    return nameOf(this.#now.naming, { from: this.tag, to, round: this.#now.round });
  }

  /** Takes in what a peer's manifest says of who belongs. */
  hear(sender: Peer, round: number, { machines, departures }: Manifest, now: number): void {
    const { state, self, peers, departures: known } = this.#now;
    const isAmong = (some: readonly { publicKey: string }[], { publicKey }: { publicKey: string }): boolean =>
      some.some((each) => each.publicKey === publicKey);
    // A machine that takes work alone cannot bring in one that takes more.
    const takesAll = sender.workOnly && !self.workOnly ? [] : machines.filter(({ workOnly }) => !workOnly);
    const added = machines.filter((each) => !isAmong([self, ...peers, ...known], each));
    const all = [...peers, ...added.map((each) => peerOf({ ...each, workOnly: true }, sender.publicKey))].map((each) =>
      each.publicKey === sender.publicKey
        ? { ...each, round, heardAt: now }
        : { ...each, workOnly: each.workOnly && !isAmong(takesAll, each) },
    );
    this.#store.write(() => {
      this.change({ state: isAmong(departures, self) || state === 'removed' ? 'removed' : 'on', peers: all });
      for (const departure of departures)
        if (!isAmong(this.#now.departures, departure)) this.#drop(departure, 'removed');
    });
  }

  /** From here on no manifest of that machine is read, and none is written that gives it a key. */
  remove({ publicKey }: Peer, as: Leaving, readers: readonly Machine[] = []): void {
    const vouched = [this.#now.self, ...this.#now.peers].map((each) => each.publicKey);
    this.#drop(
      { publicKey, vouched },
      as,
      readers.map((each) => each.publicKey),
    );
  }

  #drop({ publicKey, vouched }: Departure, as: Leaving, readers: string[] = []): void {
    const { peers, departures } = this.#now;
    const others = peers.filter((each) => each.publicKey !== publicKey);
    this.change({
      peers: others,
      departures: [...departures, { publicKey, vouched, readers, as: others.length < peers.length ? as : 'gone' }],
    });
    for (const each of others.filter(({ via }) => via === publicKey))
      if (!vouched.includes(each.publicKey)) this.#drop({ publicKey: each.publicKey, vouched }, 'removed');
  }
}

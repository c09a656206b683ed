import { setTimeout as rest } from 'node:timers/promises';
import { DoryError, personRuns } from '../contract/errors.ts';
import { plainJson } from '../contract/plain-text.ts';
import { SYNC_TROUBLES, type SyncCause } from '../contract/sync-words.ts';
import type { Backups } from '../custody/backups/backups.ts';
import { SYNC_BATCHES } from '../custody/restore/settings.ts';
import type { Changes } from '../platform/changes.ts';
import { HOUR } from '../platform/clock.ts';
import { refusalOf } from '../platform/refusals.ts';
import { Turns } from '../platform/turns.ts';
import type { Projections } from '../projections/projections.ts';
import { Choices } from './choices.ts';
import { machineIdOf } from './ciphers.ts';
import { Decisions } from './decisions.ts';
import { Group, type GroupState, type Peer } from './group.ts';
import { Inbox, type InboxParts } from './inbox.ts';
import { NoticeBook } from './notice-book.ts';
import { Outbox } from './outbox.ts';
import { admit, invite, type Newcomer, newGroup, requestToJoin } from './pairing.ts';
import { Register } from './register.ts';
import { SharedFolder } from './shared-folder.ts';
import { Stock } from './stock.ts';
import { isCopy, sweep } from './sweeping.ts';

interface Parts extends Omit<InboxParts, 'book' | 'register'> {
  progress: Changes;
  projections: Projections;
  backups: Backups;
}

/** All that exists while this machine syncs. */
export interface Link {
  group: Group;
  inbox: Inbox;
  outbox: Outbox;
}

/** The folder is listed and not watched, since carriers and network drives give no events that can be relied on. */
const LOOK_MS = { pairing: 500, usual: 3000 };
const SETTLE_MS = 200;
/** While a history is being labelled, its batches would otherwise be written again at every look. */
const BACKFILL_MS = 60_000;
/** How long `sync join` waits for the inviter, which answers at once where the folder is carried quickly. */
const ADMISSION_MS = 4000;

async function listed(path: string): Promise<SharedFolder> {
  return SharedFolder.list(path).catch((error: unknown) => {
    const { cause, message } = refusalOf(error);
    throw new DoryError('SYNC_FOLDER_UNUSABLE', `The sync folder cannot be listed. ${message}`, { details: { cause } });
  });
}

/** Syncs in rounds, one at a time: it reads the other machines' files, and then brings its own up to date. */
export class Syncing {
  readonly choices: Choices;
  readonly register: Register;
  /** Why the last round failed, or why this machine is not yet admitted. */
  trouble: SyncCause | null = null;
  /** The files that are named like Dory's and belong to no machine that is known here. */
  strays = 0;
  readonly #parts: Parts & Pick<InboxParts, 'book' | 'register'> & { choices: Choices };
  readonly #turns = new Turns();
  readonly #stopping = new AbortController();
  readonly #stock: Stock;
  readonly #decisions: Decisions;
  #link: Link | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isStarted = false;
  #isWoken = true;
  /** How the folder and memory stood when the last round began. */
  #last = { names: '', memory: '', at: -Infinity, mendedAt: -Infinity };

  constructor(parts: Parts) {
    const { store, memory, gate } = parts;
    const book = new NoticeBook(store);
    this.choices = new Choices(gate);
    this.register = new Register(store, memory, book);
    this.#parts = { ...parts, book, register: this.register, choices: this.choices };
    this.#stock = new Stock(this.#parts);
    this.#decisions = new Decisions(this.#parts);
    this.#connect(Group.in(store));
  }

  get link(): Link | undefined {
    return this.#link;
  }

  start(): void {
    this.#isStarted = true;
    this.#lookIn(LOOK_MS.pairing);
  }

  /** Call after anything that may have been decided. */
  wake(): void {
    if (!this.#isWoken) this.#lookIn(SETTLE_MS);
    this.#isWoken = true;
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    clearTimeout(this.#timer);
    await this.#turns.ended();
  }

  /** The link of a machine that belongs to a group, or is about to. */
  required(...states: GroupState['state'][]): Link {
    const state = this.#link?.group.now.state;
    if (this.#link && states.some((each) => each === state)) return this.#link;
    const why = state === undefined || state === 'on' ? 'This machine does not sync.' : SYNC_TROUBLES[state];
    throw new DoryError('SYNC_OFF', why, { remediation: [personRuns('read', 'sync', 'status')] });
  }

  refuseIfOn(): void {
    if (this.#link?.group.now.state !== 'on') return;
    throw new DoryError('OPERATION_REFUSED', 'This machine syncs already.', {
      hint: '`dory sync invite` adds another machine, and `dory sync stop` leaves.',
    });
  }

  /** Starts a group with this machine alone in it. */
  found(newcomer: Newcomer): Promise<void> {
    return this.#turns.take(async () => {
      this.refuseIfOn();
      if ((await listed(newcomer.folder)).names.length > 0)
        throw new DoryError('SYNC_FOLDER_UNUSABLE', 'That folder holds the files of another Dory.', {
          hint: 'To share its memory, run `dory sync invite` there and `dory sync join` here. Or choose another folder.',
        });
      this.#enter(newGroup(newcomer));
    });
  }

  async join(newcomer: Newcomer, code: string): Promise<void> {
    await this.#turns.take(async () => {
      this.refuseIfOn();
      this.#enter(await requestToJoin(await listed(newcomer.folder), code, newcomer, this.#parts.clock()));
    });
    const began = performance.now();
    while (this.#link?.group.now.state === 'joining' && performance.now() - began < ADMISSION_MS)
      await rest(SETTLE_MS, null, { signal: this.#stopping.signal });
  }

  invite(): Promise<{ code: string; until: number }> {
    return this.#turns.take(async () => {
      const { group } = this.required('on');
      const invitation = await invite(group, await listed(group.now.folder), this.#parts.clock());
      this.wake();
      return invitation;
    });
  }

  /** Resolves once all that has arrived is read, and all that is to travel is in the folder. */
  async now(): Promise<void> {
    this.required('on', 'joining');
    for (let more = true; more; ) more = await this.#turns.take(() => this.#round(true));
  }

  /** By its id, or by a name that only one machine has. */
  #find(given: string): Peer {
    const { self, peers } = this.required('on').group.now;
    const isNamed = ({ publicKey, name }: Pick<Peer, 'publicKey' | 'name'>): boolean =>
      machineIdOf(publicKey) === given || name.toLowerCase() === given.toLowerCase();
    const [peer, ...others] = peers.filter(isNamed);
    if (others.length > 0) throw new DoryError('OPERATION_REFUSED', 'Several machines have that name. Give an id.');
    if (peer) return peer;
    if (isNamed(self)) throw new DoryError('OPERATION_REFUSED', 'That is this machine. `dory sync stop` takes it out.');
    throw new DoryError('NOT_FOUND', `No machine is called ${plainJson(given)}.`, {
      remediation: [personRuns('read', 'sync', 'status')],
    });
  }

  remove(given: string): Promise<void> {
    return this.#turns.take(async () => {
      this.required('on').group.remove(this.#find(given), 'removed');
      await this.#round(false).catch(() => {});
    });
  }

  /** Takes this machine's atoms out of the folder. Its notices stay there until another machine has read them. */
  leave(): Promise<void> {
    return this.#turns.take(async () => {
      const link = this.#link;
      if (!link) return;
      const folder = await listed(link.group.now.folder).catch(() => undefined);
      if (folder && link.group.now.state !== 'copied') await this.#withdraw(link, folder);
      link.group.end();
      this.#connect(undefined);
    });
  }

  async #withdraw(link: Link, folder: SharedFolder): Promise<void> {
    const { state, peers, invitations, joining } = link.group.now;
    const hasReaders = state === 'on' && peers.length > 0;
    if (hasReaders) await this.#publish(link, folder, { mends: true, leaving: true });
    await sweep(link, folder, hasReaders ? link.outbox.names : []);
    await folder.remove([...invitations.map(({ file }) => file), ...(joining ? [joining.request] : [])]);
  }

  #enter(state: GroupState): void {
    const { store } = this.#parts;
    const group = new Group(store, state);
    store.write((tx) => {
      store.dropSetting(SYNC_BATCHES);
      tx.sql('DELETE FROM sync_taken').run();
      group.change({});
    });
    this.#connect(group);
    this.#lookIn(0);
  }

  #connect(group: Group | undefined): void {
    const outgoing = { ...this.#parts, stock: this.#stock, decisions: this.#decisions };
    this.#link = group && { group, inbox: new Inbox(this.#parts, group), outbox: new Outbox(outgoing, group) };
    [this.trouble, this.strays, this.#isWoken] = [null, 0, true];
  }

  #lookIn(ms: number): void {
    clearTimeout(this.#timer);
    if (!this.#isStarted || !this.#link || this.#stopping.signal.aborted) return;
    this.#timer = setTimeout(async () => {
      const more = await this.#turns.take(() => this.#round(false)).catch(() => false);
      const { state, invitations = [] } = this.#link?.group.now ?? {};
      const isPairing = state === 'joining' || invitations.length > 0;
      this.#lookIn(more ? 0 : this.#isWoken && !this.trouble ? SETTLE_MS : LOOK_MS[isPairing ? 'pairing' : 'usual']);
    }, ms).unref();
  }

  /** Returns whether another round has more to do at once. */
  async #round(isAsked: boolean): Promise<boolean> {
    const { gate, log } = this.#parts;
    const [link, isWoken] = [this.#link, this.#isWoken];
    this.#isWoken = false;
    const state = link?.group.now.state;
    // A restored backup that the person has yet to accept is not passed on.
    if (!link || state === 'removed' || state === 'copied' || gate.isHeld) return false;
    try {
      const folder = await listed(link.group.now.folder);
      if (!isAsked && !isWoken && !this.#isDue(link, folder)) return false;
      this.trouble = null;
      const more = await this.#exchange(link, folder, isAsked);
      this.#isWoken ||= more;
      return more;
    } catch (error) {
      const isKnown = this.trouble !== null || this.#stopping.signal.aborted;
      this.trouble = error instanceof DoryError && error.code === 'SYNC_FOLDER_UNUSABLE' ? 'no_folder' : 'failed';
      if (!isKnown) log.failure('syncing failed', error);
      throw error;
    }
  }

  #memoryVersion(): string {
    const { atoms, places } = this.#parts.memory;
    return `${atoms.columns.version} ${places.version}`;
  }

  #isDue({ group, inbox, outbox }: Link, folder: SharedFolder): boolean {
    const { peers, invitations } = group.now;
    const isWaiting = this.trouble || invitations.length > 0 || peers.some((peer) => inbox.reportOf(peer).waiting > 0);
    const mayWrite = this.#parts.labelling.idle || performance.now() - this.#last.at > BACKFILL_MS;
    const hasNews = (mayWrite && this.#memoryVersion() !== this.#last.memory) || outbox.isSignOfLifeDue;
    return Boolean(isWaiting) || hasNews || folder.names.join() !== this.#last.names;
  }

  async #exchange(link: Link, folder: SharedFolder, isAsked: boolean): Promise<boolean> {
    const { clock, log, progress, projections, backups } = this.#parts;
    const { group, inbox, outbox } = link;
    const before = JSON.stringify(group.now);
    if (await isCopy(group, folder)) {
      group.change({ state: 'copied' });
      return false;
    }
    await admit(group, folder, clock());
    // An atom is recognised when it arrives only if its twin here has a key.
    await this.#stock.survey();
    const follow = (): void => {
      projections.refresh();
      backups.followSoon();
      progress.notify();
    };
    const { changed, more } = await inbox.read(folder, this.#stopping.signal).catch((error: unknown) => {
      // A rule or an erasure may have been applied before the failure.
      follow();
      throw error;
    });
    if (changed) follow();

    const { state, joining } = group.now;
    if (state === 'joining' && joining && !folder.has(joining.invitation)) this.trouble = 'invitation_gone';
    if (state !== 'joining' && joining) {
      await folder.remove([joining.request]);
      group.change({ joining: undefined });
    }
    // Two machines that have removed each other would otherwise delete and write the same files without end.
    const mends = isAsked || performance.now() - this.#last.mendedAt > HOUR;
    const [memory, at] = [this.#memoryVersion(), performance.now()];
    if (state === 'on') await this.#publish(link, folder, { mends });
    if (state !== 'joining') this.strays = await sweep(link, folder, state === 'on' ? outbox.names : []);
    this.#last = { names: folder.names.join(), memory, at, mendedAt: mends ? at : this.#last.mendedAt };
    if (changed || before !== JSON.stringify(group.now)) log.note('synced', { machines: group.now.peers.length });
    return more;
  }

  #publish({ inbox, outbox }: Link, folder: SharedFolder, how: { mends: boolean; leaving?: boolean }): Promise<void> {
    const stopped = this.#stopping.signal;
    return outbox.publish({ ...how, folder, stopped, takenOf: (peer) => inbox.reportOf(peer).taken });
  }
}

import type { SyncCause } from '../contract/sync-words.ts';
import { eachPaced, Pace } from '../platform/pace.ts';
import { digest } from '../text/statement.ts';
import { type ApplyingParts, applyMoves, applyNotices, enterNotices } from './applying.ts';
import { type ArrivalParts, Arrivals } from './arrivals.ts';
import { keyBetween, machineIdOf, tagOf } from './ciphers.ts';
import type { Group, Peer } from './group.ts';
import { editionOf } from './outbox.ts';
import type { AtomRecord, Batch, Machine, Manifest, Setting } from './records.ts';
import type { SharedFolder } from './shared-folder.ts';

export type InboxParts = ApplyingParts & ArrivalParts;

/** What has come of one machine's files. */
export interface Report {
  manifest?: Manifest;
  /** The files that have yet to arrive or be read. */
  waiting: number;
  causes: Set<SyncCause>;
  /** The edition that was last read whole. */
  taken: string | null;
}

/** After so long with one machine's atoms, the folder is looked at again, since a rule may have come. */
const LONGEST_PASS_MS = 5000;

function senderOf({ publicKey }: Machine, { epoch }: Manifest): string {
  return `${machineIdOf(publicKey)} ${epoch}`;
}

function idOf({ first, last, files }: Batch): string {
  return JSON.stringify([first, last, digest(files.map(({ name }) => name))]);
}

/** Reads the other machines' files. None of a machine's atoms is read before every notice of its manifest is in force. */
export class Inbox {
  readonly #parts: InboxParts;
  readonly #group: Group;
  readonly #reports = new Map<string, Report>();
  readonly #pace = new Pace(8, 500);
  #mayHaveWithdrawn = true;

  constructor(parts: InboxParts, group: Group) {
    this.#parts = parts;
    this.#group = group;
  }

  reportOf({ publicKey }: Machine): Report {
    const report = this.#reports.get(publicKey) ?? { waiting: 0, causes: new Set(), taken: null };
    this.#reports.set(publicKey, report);
    return report;
  }

  /** Returns whether memory has changed, and whether more could be read at once. */
  async read(folder: SharedFolder, stopped: AbortSignal): Promise<{ changed: boolean; more: boolean }> {
    const group = this.#group;
    const unheard = (heard: Set<string>): Peer | undefined =>
      group.now.peers.find((each) => !heard.has(each.publicKey));
    // A manifest may tell of further machines, or remove one.
    for (let heard = new Set<string>(), peer = unheard(heard); peer; peer = unheard(heard.add(peer.publicKey)))
      await this.#readManifest(folder, peer);
    if (group.now.state !== 'on') return { changed: false, more: false };

    const whole: Peer[] = [];
    for (const peer of group.now.peers) if (await this.#readNotices(folder, peer)) whole.push(peer);
    let [changed, more] = [await applyNotices(this.#parts, whole.length === group.now.peers.length), false];
    for (const peer of whole) {
      const outcome = await this.#readAtoms(folder, peer, stopped);
      changed ||= outcome.changed;
      more ||= outcome.more;
    }
    if (!more) await this.#adoptFromGone();
    if (!more && (await this.#dropWithdrawn())) changed = true;
    return { changed: (await applyMoves(this.#parts)) || changed, more };
  }

  /** What a machine had offered stays here when it goes, or when it has lost it in a restore. */
  async #adoptFromGone(): Promise<void> {
    const { peers } = this.#group.now;
    const { store, register } = this.#parts;
    const mayStillOffer = (sender: string): boolean =>
      peers.some((peer) => {
        const { manifest, taken } = this.reportOf(peer);
        const isRead = manifest !== undefined && taken === editionOf(manifest);
        return isRead ? sender === senderOf(peer, manifest) : sender.startsWith(machineIdOf(peer.publicKey));
      });
    const pace = new Pace(20, 2000);
    for (const sender of register.senders().filter((each) => !mayStillOffer(each))) {
      store.write((tx) => tx.sql('DELETE FROM sync_taken WHERE sender = ?').run(sender));
      await pace.drain((most) => store.writeUnsynced((tx) => register.adopt(tx, sender, most)));
    }
  }

  async #readManifest(folder: SharedFolder, peer: Peer): Promise<void> {
    const [group, report, tag] = [this.#group, this.reportOf(peer), tagOf(peer.publicKey)];
    const files = folder.names.map((name) => ({ name, ...group.addressOf(name) })).filter(({ from }) => from === tag);
    const manifests = files.filter(({ to }) => to === group.tag).sort((first, second) => second.round - first.round);
    report.causes = new Set();
    let read = peer.round;
    for (const { name, round } of manifests) {
      if (round < read || (round === read && report.manifest)) break;
      const lines = await folder.read({ name, key: keyBetween(group.now.self, peer.publicKey, 'from') });
      if (typeof lines === 'string') report.causes.add(lines);
      else {
        report.manifest = JSON.parse(lines.join()) as Manifest;
        if (round > read) group.hear(peer, round, report.manifest, this.#parts.clock());
        read = round;
      }
    }
    const [newest] = manifests;
    report.waiting = files.filter(({ round }) => round > read).length;
    if (report.waiting > 0 && report.causes.size === 0) report.causes.add('missing');
    if (newest && newest.round < read) report.causes.add('replayed');
    else if (manifests.some(({ round }) => round < read)) report.causes.add('outdated');
  }

  /** The batches of a manifest that are yet to be read, or that hold atoms whose evidence has come since. */
  #due(sender: string, batches: readonly Batch[]): Batch[] {
    const { store } = this.#parts;
    const lacksOf = store.sql<string>('SELECT lacks FROM sync_taken WHERE sender = ? AND batch = ?').pluck();
    return batches.filter((batch) => {
      const lacks = lacksOf.get(sender, idOf(batch));
      return lacks === undefined || (JSON.parse(lacks) as string[]).some((lack) => this.#isThere(lack));
    });
  }

  /** The lines of each file of a batch, or nothing if one of them cannot be read yet. */
  async #open(folder: SharedFolder, { files }: Batch, report: Report): Promise<string[][] | undefined> {
    const contents: string[][] = [];
    for (const file of files) {
      const lines = await folder.read(file);
      if (typeof lines === 'string') return void report.causes.add(lines);
      contents.push(lines);
    }
    return contents;
  }

  #noteTaken(sender: string, { notices, atoms }: Manifest, batch: Batch, lacks: readonly string[] = []): void {
    this.#parts.store.write((tx) => {
      tx.sql('INSERT OR REPLACE INTO sync_taken VALUES (?, ?, ?)').run(sender, idOf(batch), JSON.stringify(lacks));
      tx.sql('DELETE FROM sync_taken WHERE sender = ? AND batch NOT IN (SELECT value FROM json_each(?))').run(
        sender,
        JSON.stringify([...notices, ...atoms].map(idOf)),
      );
    });
  }

  /** Returns whether all the notices of the machine's manifest are in the book. */
  async #readNotices(folder: SharedFolder, peer: Peer): Promise<boolean> {
    const report = this.reportOf(peer);
    const { manifest } = report;
    if (!manifest) return false;
    const sender = senderOf(peer, manifest);
    let unread = 0;
    for (const batch of this.#due(sender, manifest.notices).filter(({ files }) => files.length > 0)) {
      const contents = await this.#open(folder, batch, report);
      if (!contents) unread++;
      else {
        await enterNotices(this.#parts, contents.flat());
        this.#noteTaken(sender, manifest, batch);
      }
    }
    report.waiting += unread + this.#due(sender, manifest.atoms).flatMap(({ files }) => files).length;
    const { bequest } = manifest;
    if (unread === 0 && bequest) {
      const { store, register } = this.#parts;
      store.write((tx) => register.dropOffers(tx, sender, 0, Number.MAX_SAFE_INTEGER, bequest));
      this.#mayHaveWithdrawn = true;
      this.#group.remove(peer, 'left', manifest.machines);
    }
    return unread === 0 && !bequest;
  }

  /** A batch that cannot be read holds up the later ones, since a conversation is kept in the order of its arrival. */
  async #readAtoms(
    folder: SharedFolder,
    peer: Peer,
    stopped: AbortSignal,
  ): Promise<{ changed: boolean; more: boolean }> {
    const report = this.reportOf(peer);
    const manifest = report.manifest as Manifest;
    const [sender, began] = [senderOf(peer, manifest), performance.now()];
    const due = this.#due(sender, manifest.atoms);
    for (const [at, batch] of due.entries()) {
      if (performance.now() - began > LONGEST_PASS_MS) return { changed: true, more: true };
      const contents = await this.#open(folder, batch, report);
      if (!contents) return { changed: at > 0, more: false };
      const arrivals = new Arrivals(this.#parts, { id: sender, name: peer.name });
      await this.#take(arrivals, sender, batch, contents, stopped);
      this.#noteTaken(sender, manifest, batch, [...arrivals.lacks]);
      report.waiting = Math.max(0, report.waiting - batch.files.length);
    }
    report.taken = editionOf(manifest);
    // Another round finds the atoms that waited for these.
    return { changed: due.length > 0, more: due.length > 0 && this.#hasLacksThatAreThere() };
  }

  #isThere(lack: string): boolean {
    const { register, memory } = this.#parts;
    if (register.withKey(lack).length > 0) return true;
    return lack.startsWith('src_') && memory.sources.all().some(({ id, state }) => id === lack && state !== 'removed');
  }

  #hasLacksThatAreThere(): boolean {
    const lacks = this.#parts.store.sql<string>('SELECT j.value FROM sync_taken, json_each(lacks) j').pluck();
    return lacks.all().some((lack) => this.#isThere(lack));
  }

  async #take(
    arrivals: Arrivals,
    sender: string,
    batch: Batch,
    contents: string[][],
    stopped: AbortSignal,
  ): Promise<void> {
    const { store, gate, register } = this.#parts;
    const records: [AtomRecord, Setting][] = [];
    for (const [first = '', ...lines] of contents) {
      const setting = JSON.parse(first) as Setting;
      await eachPaced(lines, (line) => records.push([JSON.parse(line), setting]));
    }
    records.sort(([one], [other]) => one.n - other.n);
    for (let at = 0, some = records.slice(0, 1); some.length > 0; at += some.length) {
      stopped.throwIfAborted();
      await gate.rules.learnAliases();
      some = records.slice(at, at + this.#pace.size);
      await this.#pace.run(some.length, () => store.writeUnsynced((tx) => arrivals.take(tx, some)));
    }
    const standing = records.map(([{ n }]) => n);
    if (store.writeUnsynced((tx) => register.dropOffers(tx, sender, batch.first, batch.last, standing)))
      this.#mayHaveWithdrawn = true;
  }

  /**
   * Deletes what no machine offers any more, and returns whether there was any. An atom that has notes on it or is
   * protected is only emptied, so that those still hold if it is offered again.
   */
  async #dropWithdrawn(): Promise<boolean> {
    const { store, memory, register, clock } = this.#parts;
    const { transitions, derivations } = memory;
    const withdrawn = this.#mayHaveWithdrawn ? register.withdrawn() : [];
    await new Pace(4, 200).each(withdrawn, (some) =>
      store.writeUnsynced((tx) => {
        const isKept = (n: number): boolean => derivations.restingOn(n).length > 0 || transitions.isProtected(tx, n);
        const isDue = (n: number): boolean => register.entryOf(n)?.received === 1;
        const kept = some.filter((n) => isDue(n) && isKept(n));
        // Emptying an atom erases the facts that quote it.
        for (const n of kept) if (isDue(n)) transitions.empty(tx, n, clock());
        transitions.erase(
          tx,
          some.filter((n) => isDue(n) && !kept.includes(n)),
        );
      }),
    );
    this.#mayHaveWithdrawn = false;
    return withdrawn.length > 0;
  }
}

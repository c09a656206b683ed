import type { Clock } from '../platform/clock.ts';
import { giveWay } from '../platform/pace.ts';
import { newId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';
import { CHAIN_START, type ChainLink, entryMac, type LedgerEntry, readHead, writeHead } from './ledger-chain.ts';

export interface Disclosure extends Pick<LedgerEntry, 'assistant' | 'route' | 'verb' | 'conversation' | 'labels'> {
  atomIds: string[];
}

export interface KeptQuestion {
  asker: string;
  text: string;
}

export interface LedgerProblem {
  problem: 'edit' | 'gap' | 'cut_tail' | 'head_lost';
  /** The entries concerned. */
  from: number;
  to: number;
}

const TO_AN_ASSISTANT = "route NOT IN ('doctor', 'app', 'shell') AND assistant <> 'person'";
const MOST_ASKERS = 64;
const HEAD_LAG_MS = 1000;
const HEAD_LOST = 'ledger head lost';
const EPOCH = 'ledger epoch';
const EPOCH_DUE = 'ledger epoch due';

/**
 * Has the ledger open a new epoch when it is next loaded. `mayHaveLost` excuses the entries between its last one and
 * its head, as where a backup replaced a ledger that could not be read.
 */
export function announceEpoch(store: Store, mayHaveLost: boolean): void {
  store.setSetting(EPOCH_DUE, { mayHaveLost });
}

/** An epoch names the entry that it follows, so that it excuses no later cut. */
function after({ seq }: ChainLink): string {
  return `after ${seq}`;
}

export function atomIdsOf(entry: LedgerEntry): string[] {
  return entry.atom_ids === '' ? [] : entry.atom_ids.split(' ');
}

/** Who was told which atoms, when and by which route: a keyed chain, with its head in a file outside the store. */
export class Ledger {
  readonly #store: Store;
  readonly #key: Buffer;
  readonly #headPath: string;
  readonly #clock: Clock;
  #tip: ChainLink;
  #askers = { upTo: 0, latest: new Map<string, number>() };
  #headTimer: NodeJS.Timeout | undefined;

  constructor(store: Store, headPath: string, clock: Clock) {
    this.#store = store;
    this.#key = store.subkey('ledger');
    this.#headPath = headPath;
    this.#clock = clock;
    const last = store.sql<ChainLink>('SELECT seq, mac FROM ledger ORDER BY seq DESC LIMIT 1').get() ?? CHAIN_START;
    const head = readHead(headPath, this.#key);
    // If the head file is ahead of the store, entries were cut off. The ledger continues from the head, so the cut
    // stays visible as a gap that new entries cannot cover up.
    this.#tip = head && head.seq >= last.seq ? head : last;
    const epoch = store.setting<{ mayHaveLost: boolean }>(EPOCH_DUE);
    if (epoch) this.#openEpoch(last, epoch.mayHaveLost);
    else if (!head && store.setting('ledger has a head')) this.#mark(HEAD_LOST, '');
    if (head) return;
    writeHead(headPath, this.#key, this.#tip);
    store.setSetting('ledger has a head', true);
  }

  get length(): number {
    return this.#tip.seq;
  }

  /** Returns the disclosure's ref. One transaction may record one disclosure. */
  record({ atomIds, ...disclosure }: Disclosure, question: KeptQuestion | null): string {
    const fields = { ...disclosure, seq: this.#tip.seq + 1, ref: newId('dis'), at: this.#clock() };
    const unsealed = { ...fields, atom_ids: atomIds.join(' '), previous: this.#tip.mac };
    const entry = { ...unsealed, mac: entryMac(this.#key, unsealed) };
    this.#store.write((tx) => {
      tx.sql(`INSERT INTO ledger VALUES
          (:seq, :ref, :at, :assistant, :route, :verb, :conversation, :labels, :atom_ids, :previous, :mac)`).run(entry);
      if (question)
        tx.sql('INSERT OR REPLACE INTO questions VALUES (?, ?, ?)').run(entry.seq, question.asker, question.text);
      tx.afterCommit(() => {
        this.#tip = entry;
        this.#headTimer ??= setTimeout(() => this.saveHead(), HEAD_LAG_MS).unref();
      });
    });
    return entry.ref;
  }

  /** The head may lag, so a failure to write it is left for the next disclosure to mend. */
  saveHead(): void {
    if (!this.#headTimer) return;
    clearTimeout(this.#headTimer);
    this.#headTimer = undefined;
    try {
      writeHead(this.#headPath, this.#key, this.#tip);
    } catch {}
  }

  withRef(ref: string): LedgerEntry | undefined {
    return this.#store.sql<LedgerEntry>('SELECT * FROM ledger WHERE ref = ?').get(ref);
  }

  /**
   * The newest first, from below `before`. `assistants` passes over doctor's checks and the person's own reading, and
   * `answers` over listings at a command line too.
   */
  latest(
    filter: { assistant?: string; before?: number; only?: 'assistants' | 'answers' },
    limit: number,
  ): LedgerEntry[] {
    return this.#store
      .sql<LedgerEntry>(`SELECT * FROM ledger WHERE seq < :before AND assistant = coalesce(:assistant, assistant)
        AND assistant <> '' AND (:only IS NULL OR (${TO_AN_ASSISTANT} AND (:only = 'assistants' OR verb = 'recall' OR route <> 'cli')))
        ORDER BY seq DESC LIMIT :limit`)
      .all({
        before: filter.before ?? Number.MAX_SAFE_INTEGER,
        assistant: filter.assistant ?? null,
        only: filter.only ?? null,
        limit,
      });
  }

  /** The assistants that have asked, each with its latest entry. A name is only a claim, so only the latest so many are given. */
  askers(): Map<string, number> {
    const { upTo, latest } = this.#askers;
    const since = this.#store.sql<[string, number]>(
      `SELECT assistant, max(seq) FROM ledger WHERE seq > ? AND assistant <> '' AND ${TO_AN_ASSISTANT} GROUP BY assistant`,
    );
    const all = [...new Map([...latest, ...since.raw().all(upTo)])].sort(([, first], [, second]) => second - first);
    this.#askers = { upTo: this.length, latest: new Map(all.slice(0, MOST_ASKERS)) };
    return this.#askers.latest;
  }

  inConversation(conversation: string | null): LedgerEntry[] {
    return this.#store.sql<LedgerEntry>('SELECT * FROM ledger WHERE conversation = ?').all(conversation);
  }

  /** What reached an assistant without its asking, which its MCP server cannot tie to a conversation. */
  pushedTo(assistant: string, since: number): LedgerEntry[] {
    return this.#store
      .sql<LedgerEntry>("SELECT * FROM ledger WHERE at >= ? AND assistant = ? AND route IN ('hook', 'projection')")
      .all(since, assistant);
  }

  toldTo(assistant: string, from: number, to: number): LedgerEntry[] {
    return this.#store
      .sql<LedgerEntry>("SELECT * FROM ledger WHERE assistant = ? AND at BETWEEN ? AND ? AND route <> 'doctor'")
      .all(assistant, from, to);
  }

  question(seq: number): KeptQuestion | undefined {
    return this.#store.sql<KeptQuestion>('SELECT asker, text FROM questions WHERE seq = ?').get(seq);
  }

  countQuestions(): number {
    return this.#store.sql<number>('SELECT count(*) FROM questions').pluck().get() ?? 0;
  }

  /** Erases the questions that `chosen` picks by their text and the atoms that answered them. */
  eraseQuestions(chosen: (text: string, atomIds: string[]) => boolean): number {
    const all = this.#store.sql<LedgerEntry & KeptQuestion>(
      "SELECT seq, text, ifnull(atom_ids, '') AS atom_ids FROM questions LEFT JOIN ledger USING (seq)",
    );
    const erased = all.all().filter((row) => chosen(row.text, atomIdsOf(row)));
    for (const { seq } of erased) this.#store.sql('DELETE FROM questions WHERE seq = ?').run(seq);
    return erased.length;
  }

  async verify(): Promise<{ entries: number; epochs: number; lost: number; problems: LedgerProblem[] }> {
    const head = readHead(this.#headPath, this.#key);
    const end = Math.max(this.#tip.seq, head?.seq ?? 0);
    const page = this.#store.sql<LedgerEntry>('SELECT * FROM ledger WHERE seq > ? ORDER BY seq LIMIT 500');
    const problems: LedgerProblem[] = head ? [] : [{ problem: 'head_lost', from: end, to: end }];
    let [entries, epochs, lost] = [0, 1, 0];
    let last = CHAIN_START;
    for (let rows = page.all(-Infinity); rows.length > 0; rows = page.all(last.seq)) {
      for (const entry of rows) {
        const { seq } = entry;
        const follows = seq === last.seq + 1;
        const opensEpoch = entry.verb === EPOCH;
        if (opensEpoch) epochs++;
        if (opensEpoch && entry.route === after(last)) lost += seq - last.seq - 1;
        else if (seq > last.seq + 1) problems.push({ problem: 'gap', from: last.seq + 1, to: seq - 1 });
        const replaced = (follows && entry.previous !== last.mac) || (seq === head?.seq && entry.mac !== head.mac);
        if (replaced || entry.mac !== entryMac(this.#key, entry))
          problems.push({ problem: 'edit', from: seq, to: seq });
        else if (entry.verb === HEAD_LOST) problems.push({ problem: 'head_lost', from: seq, to: seq });
        last = entry;
        entries++;
      }
      await giveWay();
    }
    if (end > last.seq) problems.push({ problem: 'cut_tail', from: last.seq + 1, to: end });
    return { entries, epochs, lost, problems };
  }

  #openEpoch(last: ChainLink, mayHaveLost: boolean): void {
    if (this.#tip.seq === last.seq) this.#tip = last;
    // The head file is written before the entry. It may still belong to the ledger that a restore replaced, and a crash
    // between the two writes would leave it so.
    writeHead(this.#headPath, this.#key, this.#tip);
    this.#store.write(() => {
      this.#mark(EPOCH, mayHaveLost ? after(last) : '');
      this.#store.dropSetting(EPOCH_DUE);
    });
  }

  /** An entry about the ledger itself. */
  #mark(verb: string, route: string): void {
    this.record({ assistant: '', route, verb, conversation: null, labels: 0, atomIds: [] }, null);
  }
}

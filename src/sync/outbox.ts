import { SYNC_BATCHES } from '../custody/restore/settings.ts';
import type { Memory } from '../memory/memory.ts';
import { type Clock, HOUR } from '../platform/clock.ts';
import { Pace } from '../platform/pace.ts';
import { newId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';
import { digest } from '../text/statement.ts';
import { AtomFile } from './atom-files.ts';
import { planSpans, type Span } from './batch-plan.ts';
import type { Choices } from './choices.ts';
import { ANYONE, keyBetween, newKey, tagOf } from './ciphers.ts';
import type { Decisions } from './decisions.ts';
import { type Group, machineOf } from './group.ts';
import type { NoticeBook } from './notice-book.ts';
import type { Batch, BatchFile, Machine, Manifest } from './records.ts';
import type { Register } from './register.ts';
import type { SharedFolder } from './shared-folder.ts';
import { AT_HOME, mixed, type Stock, TO_ALL, TO_SOME } from './stock.ts';

interface Parts {
  store: Store;
  memory: Memory;
  clock: Clock;
  book: NoticeBook;
  register: Register;
  choices: Choices;
  stock: Stock;
  decisions: Decisions;
}

type Stream = 'notices' | 'atoms';
/** `print` changes with what the batch should hold. */
type OwnBatch = Batch & Span & { print: string };

interface Written extends Record<Stream, OwnBatch[]> {
  epoch: string;
  manifests: { print: string; at: number; names: string[] };
}

export interface Publishing {
  folder: SharedFolder;
  stopped: AbortSignal;
  /** Whether to write again the files that someone has deleted. */
  mends: boolean;
  leaving?: boolean;
  /** The edition of a machine's manifest that has been read whole. */
  takenOf(machine: Machine): string | null;
}

/** How often a machine with no news says that it is there. */
const SIGN_OF_LIFE = 6 * HOUR;

export function editionOf({ notices, atoms }: Pick<Manifest, Stream>): string {
  return digest([notices, atoms].map((batches) => batches.flatMap(({ files }) => files.map(({ name }) => name))));
}

/** Keeps this machine's files in step with its store. A file is written once, and deleted when no manifest names it. */
export class Outbox {
  readonly #parts: Parts;
  readonly #group: Group;
  readonly #pace = new Pace(20, 2000);
  #written: Written;
  #hasRound = false;

  constructor(parts: Parts, group: Group) {
    this.#parts = parts;
    this.#group = group;
    const fresh = { epoch: newId('epc'), notices: [], atoms: [], manifests: { print: '', at: 0, names: [] } };
    this.#written = parts.store.setting<Written>(SYNC_BATCHES) ?? fresh;
  }

  /** The files that this machine means to have in the folder. */
  get names(): string[] {
    const { notices, atoms, manifests } = this.#written;
    return [...[...notices, ...atoms].flatMap(({ files }) => files.map(({ name }) => name)), ...manifests.names];
  }

  get isSignOfLifeDue(): boolean {
    return Math.abs(this.#parts.clock() - this.#written.manifests.at) > SIGN_OF_LIFE;
  }

  /** What a machine is offered now. */
  offerTo({ workOnly }: Machine): Pick<Manifest, Stream> {
    const [notices, atoms] = [this.#written.notices, this.#written.atoms].map((batches) =>
      batches.map(({ first, last, files }) => ({
        first,
        last,
        files: files.filter(({ personal }) => !(personal && workOnly)),
      })),
    ) as [Batch[], Batch[]];
    return { notices, atoms };
  }

  /** The notices are gathered last, so that none which this machine had when it wrote a text is missing beside that text. */
  async publish(publishing: Publishing): Promise<void> {
    const { book, stock, decisions } = this.#parts;
    this.#hasRound = false;
    await stock.survey();
    if (publishing.leaving) this.#keep({ atoms: [] });
    else await this.#publishAtoms(publishing);
    await decisions.collect();
    await this.#bringUpToDate('notices', publishing, book.end, {
      describe: (first, last) => book.numbered(first, last),
      write: async ({ first, last }) => [await this.#writeFile(publishing, book.lines(first, last), false)],
    });
    await this.#writeManifests(publishing);
  }

  async #publishAtoms(publishing: Publishing): Promise<void> {
    const { memory, stock, choices } = this.#parts;
    const routes = stock.routes();
    const travelling = (first: number, last: number): number[] => {
      const numbers: number[] = [];
      for (let n = first; n <= last; n++) if ((routes[n] ?? AT_HOME) !== AT_HOME) numbers.push(n);
      return numbers;
    };
    const printOf = (n: number): number =>
      [n, routes[n] as number, memory.derivations.evidence.get(n)?.length ?? 0].reduce(mixed, stock.printOf(n));
    await this.#bringUpToDate('atoms', publishing, stock.end, {
      describe: (first, last) => travelling(first, last).map(printOf),
      write: async ({ first, last }) => {
        const files = new Map([TO_ALL, TO_SOME].map((route) => [route, new AtomFile(this.#parts)]));
        await this.#pace.each(travelling(first, last), (some) => {
          // An atom may have been contained or relabelled since its route was chosen.
          const travelsFrom = choices.judge();
          for (const n of some) files.get(Math.max(routes[n] as number, stock.routeOf(n, travelsFrom)))?.add(n);
        });
        const written: BatchFile[] = [];
        for (const [route, file] of files)
          if (!file.isEmpty) written.push(await this.#writeFile(publishing, file.lines(), route === TO_SOME));
        return written;
      },
    });
  }

  /** `describe` gives a number for each thing in a span that travels, which changes when the thing does. */
  async #bringUpToDate(
    stream: Stream,
    { folder, mends, stopped }: Publishing,
    end: number,
    content: { describe(first: number, last: number): number[]; write(span: Span): Promise<BatchFile[]> },
  ): Promise<void> {
    const described = new Map<string, number[]>();
    const describe = (first: number, last: number): number[] => {
      const numbers = described.get(`${first} ${last}`) ?? content.describe(first, last);
      described.set(`${first} ${last}`, numbers);
      return numbers;
    };
    for (const span of planSpans(this.#written[stream], end, (first, last) => describe(first, last).length)) {
      const numbers = describe(span.first, span.last);
      const print = `${span.count} ${numbers.reduce(mixed, 1)} ${numbers.reduceRight(mixed, 2)}`;
      const known = this.#written[stream].find(({ first, last }) => first === span.first && last === span.last);
      if (known?.print === print && (!mends || known.files.every(({ name }) => folder.has(name)))) continue;
      stopped.throwIfAborted();
      const batch = { ...span, print, files: span.count > 0 ? await content.write(span) : [] };
      const others = this.#written[stream].filter(({ first, last }) => last < span.first || first > span.last);
      this.#keep({ [stream]: [...others, batch].sort((one, other) => one.first - other.first) });
    }
  }

  async #writeManifests({ folder, mends, leaving = false, takenOf }: Publishing): Promise<void> {
    const { self, peers, departures: known } = this.#group.now;
    const { epoch, manifests: last } = this.#written;
    const departures = known.flatMap(({ publicKey, vouched, as }) => (as === 'left' ? [] : { publicKey, vouched }));
    const routes = leaving ? [...this.#parts.stock.routes()] : undefined;
    const bequestTo = ({ workOnly }: Machine): number[] | null =>
      routes?.flatMap((route, n) => (route <= (workOnly ? TO_ALL : TO_SOME) ? n : [])) ?? null;
    const common = { machines: peers.map(machineOf), departures, epoch, bequest: null };
    const dismissal = { ...common, machines: [], notices: [], atoms: [], taken: null };
    const manifests: [to: string, Manifest][] = [
      ...peers.map((peer): [string, Manifest] => [
        peer.publicKey,
        { ...common, ...this.offerTo(peer), taken: takenOf(peer), bequest: bequestTo(peer) },
      ]),
      ...known.flatMap(({ publicKey, as }): [string, Manifest][] =>
        as === 'removed' && !leaving ? [[publicKey, { ...dismissal, departures: [{ publicKey, vouched: [] }] }]] : [],
      ),
    ];
    const print = digest(manifests);
    const isWhole = !mends || last.names.every((name) => folder.has(name));
    if (print === last.print && isWhole && !this.#hasRound && !this.isSignOfLifeDue) return;
    const names: string[] = [];
    for (const [to, manifest] of manifests) {
      const key = keyBetween(self, to, 'to');
      names.push((await folder.write(this.#newName(tagOf(to)), key, [JSON.stringify(manifest)])).name);
    }
    this.#keep({ manifests: { print, at: this.#parts.clock(), names } });
  }

  async #writeFile({ folder }: Publishing, lines: readonly string[], personal: boolean): Promise<BatchFile> {
    return { ...(await folder.write(this.#newName(ANYONE), newKey(), lines)), personal };
  }

  /** The round is on disk before any file has it, so a file of a later one was not written by this store. */
  #newName(to: string): string {
    if (!this.#hasRound) this.#group.change({ round: this.#group.now.round + 1 });
    this.#hasRound = true;
    return this.#group.newName(to);
  }

  #keep(changes: Partial<Written>): void {
    const { store } = this.#parts;
    const next = { ...this.#written, ...changes };
    store.write(() => store.setSetting(SYNC_BATCHES, next));
    this.#written = next;
  }
}

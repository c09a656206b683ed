// A history that waits to be read and labelled: what goes first, and how far the work has come.
import type { BackfillProgress } from '../contract/answers/operations.ts';
import type { Audience } from '../gate/audience.ts';
import { inCurrentProject } from '../gate/capsule.ts';
import { UNLABELLED } from '../memory/atom-columns.ts';
import type { Memory } from '../memory/memory.ts';
import { type Clock, DAY, MINUTE } from '../platform/clock.ts';
import { isOnBattery } from '../platform/power.ts';
import { Best } from '../recall/best.ts';
import type { ListedFile } from '../sources/listing.ts';

const LIVE = 10 * MINUTE;
const RECENT = 7 * DAY;
/** One step of precedence outweighs any difference of dates. */
const STEP = 2 ** 46;
/** A live turn is fewer atoms than this, and is not reported as a backfill. */
const FEWEST_ATOMS = 200;
/** The speed is that of the last minute, and is not told before there are some seconds of it. */
const SPEED_MS = { least: 2000, most: MINUTE };
const POWER_MS = 30_000;
/** A round of labelling is over by then, unless labelling has stopped. */
const ROUND_MS = 10_000;

function dashed(path: string): string {
  return path.replace(/[^a-z\d]+/gi, '-').replace(/^-/, '');
}

/** The current project's last week comes first, then every last week, then the project's rest, and in each the newest. */
function precedence(at: number, newest: number, isCurrent: boolean): number {
  return (2 * Number(newest - at < RECENT) + Number(isCurrent)) * STEP + at;
}

export class Backfill {
  /** Told when the current project has changed. */
  onMoved: () => void = () => {};
  /** Asks the system. It is a field, since a test has no battery. */
  isOnBattery: () => Promise<boolean> = isOnBattery;
  readonly #memory: Memory;
  readonly #clock: Clock;
  #current: Audience | undefined;
  #power = { onBattery: false, at: -Infinity };
  /** Set while the last week is being labelled: when it begins, and when the round was chosen. */
  #week: { from: number; chosenAt: number } | undefined;
  #done = { atoms: 0, bytes: 0, read: 0 };
  /** How many atoms had been labelled at each of the last moments. */
  #samples: { at: number; atoms: number }[] = [];

  constructor(memory: Memory, clock: Clock) {
    this.#memory = memory;
    this.#clock = clock;
  }

  /** The current project is that of the last caller who was in one. */
  noteCaller(audience: Audience): void {
    if (audience.project === null || audience.project === this.#current?.project) return;
    this.#current = audience;
    this.onMoved();
  }

  /** A transcript's project is known only once it is read, but most clients name its folder after the project's path. */
  inReadingOrder<File extends Pick<ListedFile, 'path' | 'modified'>>(transcripts: readonly File[]): File[] {
    const name = this.#current?.project && dashed(this.#current.project);
    const newest = transcripts.reduce((latest, { modified }) => Math.max(latest, modified), 0);
    return transcripts
      .map((file) => ({ file, rank: precedence(file.modified, newest, !!name && dashed(file.path).includes(name)) }))
      .sort((first, second) => second.rank - first.rank)
      .map(({ file }) => file);
  }

  /** The conversations to label next, of so many atoms at least. What was said in the last minutes goes before all. */
  nextConversations(atoms: number): number[] {
    const { columns } = this.#memory.atoms;
    const { end, state, place, conversation } = columns;
    const isCurrent = this.#current ? inCurrentProject(this.#memory, this.#current) : (): boolean => false;
    let newest = 0;
    for (let n = 1; n < end; n++) if (columns.recency(n) > newest) newest = columns.recency(n);
    const [best, live] = [new Best(atoms), this.#clock() - LIVE];
    for (let n = end - 1; n > 0; n--) {
      if (state[n] !== UNLABELLED) continue;
      const at = columns.recency(n) || 0;
      const rank = (at > live ? 4 * STEP : 0) + precedence(at, newest, isCurrent(place[n] as number));
      if (rank > best.floor) best.offer(n, rank);
    }
    const isOnWeek = best.floor >= 2 * STEP;
    this.#week = isOnWeek ? { from: newest - RECENT, chosenAt: performance.now() } : undefined;
    return [...new Set(best.atoms().map((n) => conversation[n] as number))];
  }

  /** Whether reading this transcript now would only take the cores from the last week's labelling. */
  canWait({ modified }: Pick<ListedFile, 'modified'>): boolean {
    const week = this.#week;
    return week !== undefined && modified < week.from && performance.now() - week.chosenAt < ROUND_MS;
  }

  async easesOff(): Promise<boolean> {
    if (performance.now() - this.#power.at > POWER_MS)
      this.#power = { onBattery: await this.isOnBattery(), at: performance.now() };
    return this.#power.onBattery;
  }

  noteRead(bytes: number, atoms: number): void {
    this.#done.bytes += bytes;
    this.#done.read += atoms;
  }

  noteLabelled(atoms: number): void {
    const now = performance.now();
    this.#done.atoms += atoms;
    this.#samples.push({ at: now, atoms: this.#done.atoms });
    while (now - (this.#samples[1]?.at ?? now) > SPEED_MS.most) this.#samples.shift();
  }

  /** Call when memory has come to rest, so that the next backfill counts from nothing. */
  noteFinished(): void {
    this.#done = { atoms: 0, bytes: 0, read: 0 };
    this.#samples = [];
    this.#week = undefined;
  }

  /** The files that wait are taken to hold as many atoms for their size as those that have been read. */
  progress(unread: { files: number; bytes: number }, waiting: number): BackfillProgress | null {
    const { atoms, bytes, read } = this.#done;
    const left = waiting + (bytes > 0 ? (unread.bytes * read) / bytes : 0);
    if (unread.files + waiting === 0 || (atoms + left < FEWEST_ATOMS && unread.files < 10)) return null;
    const [first, last] = [this.#samples[0], this.#samples.at(-1)];
    const ms = first && last ? last.at - first.at : 0;
    const isSized = unread.bytes === 0 || bytes > 0;
    const isKnown = first && last && ms > SPEED_MS.least && (unread.files === 0 || bytes > 0);
    return {
      percent: isSized ? Math.min(99, Math.floor((100 * atoms) / Math.max(1, atoms + left))) : 0,
      files_waiting: unread.files,
      seconds_left: isKnown ? Math.ceil((left * ms) / (last.atoms - first.atoms) / 1000) : null,
      on_battery: this.#power.onBattery,
    };
  }
}

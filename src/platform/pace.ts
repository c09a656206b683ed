// Long work shares one thread with requests. It runs in slices, and waits while an assistant is being answered. The
// state is the module's, since the thread is the process's.
import { setImmediate, setTimeout } from 'node:timers/promises';
import { Changes } from './changes.ts';

/** Longer slices spend less on commits. They are short while questions are coming, since each waits for one. */
const SLICE_MS = { asked: 5, quiet: 30 };
const QUIET_MS = 2000;
const REST_MS = 10;
/** This outlasts a hook's patience. A stream of questions must not stop the work altogether. */
const LONGEST_WAIT_MS = 200;

const answered = new Changes();
let underWay = 0;
let askedAt = -Infinity;

/** Answers a request that someone is waiting for, ahead of all paced work. */
export async function ahead<Answer>(answer: () => Promise<Answer>): Promise<Answer> {
  underWay++;
  try {
    return await answer();
  } finally {
    underWay--;
    askedAt = performance.now();
    answered.notify();
  }
}

/** Whether no assistant has asked anything for a while. */
export function isQuiet(): boolean {
  return underWay === 0 && performance.now() - askedAt > QUIET_MS;
}

function sliceMs(): number {
  return isQuiet() ? SLICE_MS.quiet : SLICE_MS.asked;
}

/** A request takes one turn of the event loop to connect and one to be read, and its reply one to leave. */
export async function giveWay(): Promise<void> {
  await setImmediate();
  await setImmediate();
  // The next hook is a process that has yet to start, and needs a core for that.
  if (!isQuiet()) await setTimeout(REST_MS);
  await afterAnswers();
}

/** For a job that has waited for something else, such as a model, and would go on in the middle of a request. */
export async function afterAnswers(): Promise<void> {
  if (underWay === 0) return;
  await answered.until(() => underWay === 0, { ms: LONGEST_WAIT_MS });
  await setImmediate();
}

/** Goes through the items, and gives way whenever a slice's time is used up. */
export async function eachPaced<Item>(items: Iterable<Item>, work: (item: Item) => void): Promise<void> {
  let since = performance.now();
  for (const item of items) {
    work(item);
    if (performance.now() - since < sliceMs()) continue;
    await giveWay();
    since = performance.now();
  }
}

/** Sizes the batches of one job, such as its transactions, by the time that the last one took. */
export class Pace {
  readonly #least: number;
  readonly #most: number;
  #last = { size: 0, msEach: 0 };

  /** `least` keeps the work going on a disk where a commit alone takes longer than a slice. */
  constructor(least: number, most: number) {
    this.#least = least;
    this.#most = most;
  }

  /** It at most doubles, since the next items may be dearer. */
  get size(): number {
    const { size, msEach } = this.#last;
    return Math.max(this.#least, Math.min(this.#most, 2 * size, Math.floor(sliceMs() / msEach)));
  }

  /** Does a batch of so many items, and then gives way. */
  async run<Result>(items: number, batch: () => Result): Promise<Result> {
    const [size, began] = [this.size, performance.now()];
    const result = batch();
    const ms = performance.now() - began;
    // A batch that ran out of items is mostly its commit, and says little about a full one.
    if (items >= size || ms > sliceMs()) this.#last = { size: Math.max(1, items), msEach: ms / Math.max(1, items) };
    await giveWay();
    return result;
  }

  /** Repeats a batch of at most so many items until one does fewer, and gives how many were done in all. */
  async drain(batch: (most: number) => number): Promise<number> {
    for (let all = 0; ; ) {
      const most = this.size;
      const done = await this.run(most, () => batch(most));
      all += done;
      if (done < most) return all;
    }
  }

  async each<Item>(items: readonly Item[], batch: (some: Item[]) => void): Promise<void> {
    for (let at = 0; at < items.length; ) {
      const some = items.slice(at, at + this.size);
      at += some.length;
      await this.run(some.length, () => batch(some));
    }
  }
}

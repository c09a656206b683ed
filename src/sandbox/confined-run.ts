import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { constants } from 'node:os';
import type { Readable, Writable } from 'node:stream';
import type { Ending } from '../contract/sandbox-words.ts';
import { signal } from '../platform/processes.ts';
import { STARTED_FD } from './inside.ts';
import { ON_LINUX } from './places.ts';
import { type Printed, type RunPlan, type RunResult, unavailable } from './plan.ts';

const TIMED_OUT = 124;
const KILLED = 137;

/** Node's pipes are sockets, which Linux will not open as /dev/stdout. Those of a shell are real ones. */
const THROUGH_PIPES = ' > >(exec cat) 2> >(exec cat >&2)';

/** Closes inherited descriptors, which would be a way out of the sandbox. Node closes only some of them. */
const CLOSE_INHERITED = `for fd in /dev/fd/*; do fd=\${fd##*/}; ((fd > ${STARTED_FD})) && eval "exec $fd>&-"; done`;

/** Reads to the end, so that a command which prints too much is not held up by that. */
function bounded(from: Readable | null, most: number | null, to: Writable | null): () => Printed {
  const kept: Buffer[] = [];
  let left = most ?? Infinity;
  to?.on('error', () => from?.destroy()).on('drain', () => from?.resume());
  from?.on('data', (chunk: Buffer) => {
    const part = chunk.subarray(0, Math.max(0, left));
    left -= chunk.length;
    if (part.length === 0) return;
    if (!to) kept.push(part);
    else if (!to.write(part)) from.pause();
  });
  return () => ({ text: Buffer.concat(kept).toString(), truncated: left < 0 });
}

/** The engine's command, from its start to its end. */
export class ConfinedRun {
  readonly #plan: RunPlan;
  readonly #child: ChildProcess;
  #endedBy: Ending | undefined;

  constructor(plan: RunPlan, confined: string) {
    const atTerminal = plan.streams === 'terminal';
    const output = atTerminal ? 'inherit' : 'pipe';
    this.#plan = plan;
    const script = `${CLOSE_INHERITED}; exec ${confined}${ON_LINUX && !atTerminal ? THROUGH_PIPES : ''}`;
    // Without --norc, bash reads a start-up file whenever its input is a socket.
    this.#child = spawn('bash', ['--norc', '-c', script], {
      // The policy denies the runner's own folder, and every shell that starts in a denied folder prints an error.
      cwd: '/',
      env: { ...plan.secrets, ...process.env },
      stdio: ['inherit', output, output, 'pipe'],
      detached: true,
    });
  }

  end(why: Ending): void {
    this.#endedBy ??= why;
    this.tell('SIGKILL');
    // On macOS a process that left the group could hold the streams open for ever.
    if (!ON_LINUX) for (const stream of this.#child.stdio) stream?.destroy();
  }

  /**
   * Signals the child's group and those of its children, since bubblewrap passes no signal on and its child leads a
   * group of its own.
   */
  tell(name: NodeJS.Signals): void {
    const { pid, exitCode, signalCode } = this.#child;
    if (pid === undefined || exitCode !== null || signalCode !== null) return;
    for (const group of [pid, ...this.#children(pid)]) signal(-group, name);
  }

  async result(): Promise<RunResult> {
    const { streams, manifest, ttlLeftMs } = this.#plan;
    const { timeout_seconds, output_bytes } = manifest.limits;
    const child = this.#child;
    const relays = streams === 'relayed';
    const stdout = bounded(child.stdout, output_bytes, relays ? process.stdout : null);
    const stderr = bounded(child.stderr, output_bytes, relays ? process.stderr : null);
    let started = false;
    (child.stdio[STARTED_FD] as Readable).on('data', () => {
      started = true;
    });
    if (timeout_seconds !== null) setTimeout(() => this.end('timeout'), timeout_seconds * 1000).unref();
    // The daemon also ends an expired run, but it may be stopped at that moment.
    if (ttlLeftMs !== null) setTimeout(() => this.end('expired'), ttlLeftMs).unref();
    if (!ON_LINUX) child.once('exit', () => signal(-(child.pid as number), 'SIGKILL'));

    const [code, killer] = (await once(child, 'close')) as [number | null, NodeJS.Signals];
    const endedBy = this.#endedBy ?? 'exited';
    if (!started && endedBy === 'exited') throw unavailable(stderr().text);
    const forced = endedBy === 'timeout' ? TIMED_OUT : KILLED;
    const exitCode = endedBy === 'exited' ? (code ?? 128 + constants.signals[killer]) : forced;
    return { exitCode, endedBy, stdout: stdout(), stderr: stderr() };
  }

  #children(pid: number): number[] {
    try {
      return readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g)?.map(Number) ?? [];
    } catch {
      return [];
    }
  }
}

import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { isatty } from 'node:tty';
import { DoryError } from '../contract/errors.ts';
import type { Ending } from '../contract/sandbox-words.ts';
import { isWithin } from '../platform/paths.ts';
import { commandOf } from '../platform/programs.ts';
import { realPath } from '../platform/repository.ts';
import { ON_LINUX, SYSTEM_FOLDERS } from './places.ts';
import { type RunnerOrder, type RunnerReply, type RunPlan, type RunResult, unavailable } from './plan.ts';

/** The engine keeps its caller's uid, so root becomes nobody first. The files that it writes are still root's. */
const AS_NOBODY = ['unshare', '--user', '--map-user=65534', '--map-group=65534', '--'];

/** The engine's programs run on the host, so none is taken from where a sandbox could have put it. */
function systemPath(path = '/usr/bin:/bin'): string {
  const isSystem = (folder: string): boolean => SYSTEM_FOLDERS.some((each) => isWithin(realPath(folder), each));
  return (
    path
      .split(':')
      .filter((folder) => folder.startsWith('/') && isSystem(folder))
      .join(':') || '/var/empty'
  );
}

/**
 * Saves the terminal's settings, and returns a function that restores them. A command that is killed leaves the
 * terminal raw.
 */
function borrowTerminal(): () => void {
  const stty = (word: string): string =>
    spawnSync('/bin/stty', [word], { stdio: ['inherit', 'pipe', 'ignore'], encoding: 'utf8' }).stdout?.trim() ?? '';
  const settings = stty('-g');
  // This stops a job in the background until it is brought forward. The command could otherwise read what is typed.
  stty(settings);
  return () => void stty(settings);
}

/** The caller's side of the runner's process. */
export class Runner {
  readonly result: Promise<RunResult>;
  readonly #child: ChildProcess;

  /** `input` says whether the command may read this process's standard input. */
  constructor(plan: RunPlan, input: boolean) {
    const isRoot = process.getuid?.() === 0;
    if (isRoot && !ON_LINUX)
      throw new DoryError('SANDBOX_CANNOT_HONOUR', 'Seatbelt would leave the command root. Run this as another user.');
    const atTerminal = plan.streams === 'terminal';
    const giveBack = atTerminal ? borrowTerminal() : undefined;
    // This path is short and plain, since the engine puts its sockets here and does not quote their paths.
    const scratch = realPath(mkdtempSync('/tmp/dory-run-'));
    const [program, ...args] = [...(isRoot ? AS_NOBODY : []), ...commandOf('sandbox').flat()];
    const output = plan.streams === 'captured' ? 'ignore' : 'inherit';
    // The runner gets a session of its own, so that suspending the caller does not suspend the time limit.
    this.#child = spawn(program as string, args, {
      cwd: scratch,
      env: { PATH: systemPath(plan.env.PATH), HOME: scratch, TMPDIR: scratch },
      stdio: [atTerminal || (input && !isatty(0)) ? 'inherit' : 'ignore', output, output, 'ipc'],
      detached: true,
    });
    this.result = this.#outcome().finally(() => {
      giveBack?.();
      rmSync(scratch, { recursive: true, force: true });
    });
    this.#order({ plan });
  }

  end(why: Ending): void {
    this.#order({ end: why });
  }

  resized(): void {
    this.#order({ resized: true });
  }

  #order(order: RunnerOrder): void {
    if (this.#child.connected) this.#child.send(order, () => {});
  }

  #outcome(): Promise<RunResult> {
    let report: RunnerReply | undefined;
    return new Promise((resolve, reject) => {
      this.#child.on('message', (message: RunnerReply) => {
        report = message;
      });
      this.#child.on('error', (error) => reject(unavailable(error.message)));
      this.#child.on('close', (code) => {
        if (report && 'result' in report) resolve(report.result);
        else if (report) reject(DoryError.fromBody(report.error));
        else if (code === null) reject(new DoryError('INTERNAL', "The sandbox's runner was killed."));
        else reject(unavailable(`its runner exited with ${code}`));
      });
    });
  }
}

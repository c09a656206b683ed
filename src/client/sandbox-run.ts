import { statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import type { Manifest } from '../contract/answers/sandboxes.ts';
import { DoryError } from '../contract/errors.ts';
import type { Ending } from '../contract/sandbox-words.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import type { Paths } from '../platform/paths.ts';
import { realPath } from '../platform/repository.ts';
import { limitsOfRun, type Streams } from '../sandbox/limits.ts';
import { resolvedMount } from '../sandbox/mounts.ts';
import { diskOf } from '../sandbox/places.ts';
import { Runner } from '../sandbox/runner.ts';
import { Client } from './client.ts';

export type Ran = Omit<Answer<'sandbox run'>, 'schema' | 'version'>;

export interface Occasion {
  paths: Paths;
  client: Client;
  streams: Streams;
  /**
   * Whether the control server is asking. The command then gets neither this process's standard input nor an SSH agent.
   */
  forControl: boolean;
}

const AGAIN_MS = 500;
const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/**
 * --secret-env refuses these variables, since they would steer the engine's own programs, which run outside the
 * sandbox.
 */
const RESERVED = /^(HOME|PATH|TMPDIR|SHELL|SHELLOPTS|ENV|(BASH|LD_|DYLD_|DORY_).*)$/;

function secretsOf(names: string[] = []): Record<string, string> {
  return Object.fromEntries(
    names.map((name) => {
      // The name is not repeated, in case it was the secret itself.
      if (!/^[a-z_]\w*$/i.test(name) || RESERVED.test(name))
        throw new DoryError('CLI_USAGE', "--secret-env takes a variable's name, and none that steers a shell or Dory.");
      const value = process.env[name];
      if (value === undefined) throw new DoryError('CLI_USAGE', 'A variable that --secret-env names is not set.');
      return [name, value];
    }),
  );
}

function sshSocket(): string | null {
  const path = process.env.SSH_AUTH_SOCK;
  return path && statSync(path, { throwIfNoEntry: false })?.isSocket() ? realPath(path) : null;
}

/**
 * Waits for the daemon's order to end the run. The command goes on while the daemon is down, and a kill or an expiry
 * arrives once it is back.
 */
async function attend({ socket, caller }: Client, run: string, runner: Runner, over: AbortSignal): Promise<void> {
  while (!over.aborted) {
    const order = await new Client(socket, caller, over).ask('sandbox attend', { run }).catch(() => null);
    if (order?.end) return runner.end(order.end);
    await setTimeout(AGAIN_MS, undefined, { signal: over }).catch(() => {});
  }
}

async function supervised(client: Client, run: string, runner: Runner): Runner['result'] {
  const over = new AbortController();
  const [interrupt, resized] = [(): void => runner.end('interrupted'), (): void => runner.resized()];
  for (const name of INTERRUPTS) process.on(name, interrupt);
  process.on('SIGWINCH', resized);
  client.cancel?.addEventListener('abort', interrupt, { signal: over.signal });
  if (client.cancel?.aborted) interrupt();
  void attend(client, run, runner, over.signal);
  try {
    return await runner.result;
  } finally {
    over.abort();
    for (const name of INTERRUPTS) process.off(name, interrupt);
    process.off('SIGWINCH', resized);
  }
}

/**
 * Runs a command in a sandbox whose grants the daemon has checked. The command and its secrets never reach the daemon.
 */
export async function runInSandbox(
  occasion: Occasion,
  { command, secretEnv, ...asked }: Input<'sandbox run'>,
): Promise<Ran> {
  const { paths, client, streams, forControl } = occasion;
  if (!command[0]) throw new DoryError('CLI_USAGE', 'Give the command after --, as in: dory sandbox run -- ls');
  if (asked.sshAgent && !sshSocket()) throw new DoryError('CLI_USAGE', '--ssh-agent needs an agent at SSH_AUTH_SOCK.');
  if (asked.outputBytes && streams === 'terminal')
    throw new DoryError('SANDBOX_CANNOT_HONOUR', '--output-bytes cannot count what a command writes to a terminal.');
  const secrets = secretsOf(secretEnv);
  const input = { ...asked, mount: asked.mount?.map(resolvedMount), forControl };
  if (forControl) {
    const { mount, network, allowNetwork, assistant, reuse: machine } = input;
    // This passes if the person has allowed these grants, and otherwise files an intent and throws.
    await client.ask('sandbox allow', machine ? { machine } : { mount, network, allowNetwork, assistant });
  }

  // This client ignores cancellation, because a run that the daemon has recorded must also be finished there.
  const daemon = new Client(client.socket, client.caller);
  const start = await daemon.ask('sandbox begin', input);
  const limits = limitsOfRun(start.manifest.limits, input, streams);
  const finish = (endedBy: Ending, exitCode?: number): Promise<(Manifest & { contract?: string }) | null> =>
    // If the daemon is down, it clears up the run when it is back.
    daemon.ask('sandbox finish', { run: start.run, endedBy, exitCode }).catch(() => null);
  const began = performance.now();
  try {
    const plan = {
      command,
      manifest: { ...start.manifest, limits },
      disk: diskOf(paths, start.manifest.sandbox_id),
      workingFolder: start.working_folder,
      hidden: start.hidden,
      streams,
      env: process.env as Record<string, string>,
      secrets,
      sshSocket: !forControl && (asked.sshAgent || start.ssh_agent) ? sshSocket() : null,
      ttlLeftMs: start.ttl_left_ms,
    };
    const { exitCode, endedBy, stdout, stderr } = await supervised(client, start.run, new Runner(plan, !forControl));
    const duration_ms = Math.round(performance.now() - began);
    const finished = await finish(endedBy, exitCode);
    const { contract: _contract, ...manifest } = finished ?? { ...start.manifest, contract: undefined };
    return {
      exit_code: exitCode,
      ended_by: endedBy,
      timed_out: endedBy === 'timeout',
      stdout: stdout.text,
      stderr: stderr.text,
      stdout_truncated: stdout.truncated,
      stderr_truncated: stderr.truncated,
      duration_ms,
      rolled_back: asked.rollback === true && finished !== null,
      manifest: { ...manifest, limits },
    };
  } catch (error) {
    await finish(error instanceof DoryError && error.code !== 'INTERNAL' ? 'not_started' : 'lost');
    throw error;
  }
}

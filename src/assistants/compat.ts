import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { engines, os } from '../../package.json';
import { BUILD_ADDON } from '../client/findings/daemon.ts';
import { nodeFinding } from '../client/findings/machine.ts';
import type { Component } from '../contract/answers/diagnostics.ts';
import { ASSISTANT_TRAITS } from '../contract/assistants.ts';
import { anyoneRuns } from '../contract/errors.ts';
import type { Answer } from '../contract/verb-table.ts';
import { addon } from '../platform/addon.ts';
import type { Supported } from './adapter.ts';
import { ADAPTERS, detectAssistants } from './catalogue.ts';
import { installations, type Machine } from './installations.ts';

const VERSION_MS = 15_000;

function compareVersions(first: string, second: string): number {
  return first.localeCompare(second, 'en', { numeric: true });
}

function runtime(): Component[] {
  const { node } = process.versions;
  const sqlite = nodeFinding();
  const row = { kind: 'runtime', found: null, expected: null, remediation: [] } satisfies Partial<Component>;
  const newEnough = compareVersions(node, engines.node.replace('>=', '')) >= 0;
  const known = os.includes(process.platform);
  return [
    {
      ...row,
      name: 'node',
      state: newEnough ? 'supported' : 'unsupported',
      found: node,
      expected: engines.node,
      detail: newEnough ? 'It is new enough.' : 'Install a newer Node, and then Dory again.',
    },
    {
      ...row,
      name: 'platform',
      state: known ? 'supported' : 'unsupported',
      found: `${process.platform}-${process.arch}`,
      expected: os.join(' or '),
      detail: known ? 'Dory runs here.' : 'Dory needs Unix sockets and file modes.',
    },
    {
      ...row,
      name: 'sqlite',
      state: sqlite.state === 'ok' ? 'supported' : 'unsupported',
      detail: sqlite.detail,
      remediation: sqlite.remediation,
    },
    {
      ...row,
      name: 'addon',
      state: 'supported',
      found: addon?.scanKernel ?? null,
      detail: addon ? 'It loads in this Node.' : 'It is not built. Dory runs without it, and recall is slower.',
      remediation: addon ? [] : [BUILD_ADDON],
    },
  ];
}

/** Only the number is kept of what the program prints. */
async function versionOf(program: string | undefined, env: NodeJS.ProcessEnv): Promise<string | null> {
  if (!program) return null;
  const asked = promisify(execFile)(program, ['--version'], {
    env,
    cwd: '/',
    timeout: VERSION_MS,
    killSignal: 'SIGKILL',
  });
  asked.child.stdin?.end();
  const { stdout } = await asked.catch(() => ({ stdout: '' }));
  return /\d{1,6}\.\d{1,6}\.\d{1,6}/.exec(stdout)?.[0] ?? null;
}

function verdict(title: string, found: string | null, ranWith: string | null): Pick<Component, 'state' | 'detail'> {
  if (!ranWith) return { state: 'untested', detail: `Written from documentation: ${title} itself was never run.` };
  if (!found) return { state: 'untested', detail: `Its version is unknown: no command of ${title}'s answers here.` };
  const order = compareVersions(found, ranWith);
  if (order < 0) return { state: 'untested', detail: 'It is older than the one that Dory was run against.' };
  if (Number.parseInt(found, 10) > Number.parseInt(ranWith, 10))
    return { state: 'untested', detail: 'It is a later major version than the one that Dory was run against.' };
  return {
    state: 'supported',
    detail: `Dory was run against ${order === 0 ? 'this version' : 'an earlier release of it'}.`,
  };
}

async function assistant(name: Supported, isSetUp: boolean, env: NodeJS.ProcessEnv): Promise<Component> {
  const { title } = ASSISTANT_TRAITS[name];
  const { program, ranWith } = ADAPTERS[name];
  const found = await versionOf(program, env);
  const remediation = isSetUp ? [] : [anyoneRuns('install', 'setup', name)];
  return { name, kind: 'assistant', ...verdict(title, found, ranWith), found, expected: ranWith, remediation };
}

/**
 * Reports what this build can run with, without a daemon. Each assistant on the PATH is started once, with `--version`.
 */
export async function compat(machine: Machine): Promise<Answer<'compat'>> {
  const setUp = installations(machine).map(({ name }) => name);
  const assistants = detectAssistants(machine.env).map((name) => assistant(name, setUp.includes(name), machine.env));
  const components = [...runtime(), ...(await Promise.all(assistants))];
  const ok = components.every(({ state }) => state !== 'unsupported');
  return { schema: 'dev.dory.compat', version: 1, ok, components };
}

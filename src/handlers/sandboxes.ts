import type { ControlAllowances } from '../confinement/control-allowances.ts';
import { hiddenFrom } from '../confinement/hidden.ts';
import type { Sandbox } from '../confinement/records.ts';
import type { Sandboxes } from '../confinement/sandboxes.ts';
import { readTerms } from '../confinement/terms.ts';
import type { Manifest } from '../contract/answers/sandboxes.ts';
import { DoryError } from '../contract/errors.ts';
import { spelling } from '../contract/parameters.ts';
import { type DaemonVerb, type Input, VERBS } from '../contract/verb-table.ts';
import { SANDBOX_TERMS, type SANDBOX_VERBS } from '../contract/verbs/sandboxes.ts';
import { Wait } from '../contract/waiting.ts';
import type { Memory } from '../memory/memory.ts';
import type { Clock } from '../platform/clock.ts';
import type { Paths } from '../platform/paths.ts';
import { checkSource, mountHolding } from '../sandbox/mounts.ts';
import { localPorts } from '../sandbox/network.ts';
import type { Store } from '../store/store.ts';
import type { Handlers } from './handler.ts';
import type { RemoteReach } from './remote.ts';

interface Needs {
  paths: Paths;
  clock: Clock;
  store: Store;
  memory: Memory;
  sandboxes: Sandboxes;
  controlAllowances: ControlAllowances;
  remote: RemoteReach;
}

function reused({ sandboxes }: Needs, name: string, input: Input<'sandbox begin'>): Sandbox {
  const fixed = Object.entries(VERBS['sandbox begin'].parameters).find(
    ([key]) => key in input && SANDBOX_TERMS.includes(key),
  );
  if (fixed)
    throw new DoryError('CLI_USAGE', `${spelling(...fixed)} cannot go with --reuse, which keeps the original.`);
  const sandbox = sandboxes.records.kept(name);
  for (const mount of sandbox.terms.grants.mounts) checkSource(mount);
  return sandbox;
}

function refuseWhatCannotBe({ remote }: Needs, { terms: { grants } }: Sandbox, rollback: boolean): void {
  if (rollback && grants.mounts.some(({ mode }) => mode === 'rw')) {
    throw new DoryError('SANDBOX_CANNOT_HONOUR', '--rollback cannot undo what is written to an rw mount.', {
      hint: "Mount it read-only, and work on a copy in the sandbox's home.",
    });
  }
  const port = remote.setting?.port;
  if (port && localPorts(grants.network).includes(port))
    throw new DoryError(
      'SANDBOX_GRANT_REFUSED',
      `Port ${port} is Dory's remote reach, which answers as other assistants.`,
    );
}

async function manifests({ sandboxes }: Needs): Promise<Manifest[]> {
  await sandboxes.sweep();
  return sandboxes.records.all().map((sandbox) => sandboxes.records.manifestOf(sandbox));
}

export const SANDBOX_HANDLERS: Handlers<
  Exclude<keyof typeof SANDBOX_VERBS & DaemonVerb, 'sandbox allow' | 'sandbox disallow'>,
  Needs
> = {
  'sandbox begin': {
    async run(needs, { input, audience }) {
      const { sandboxes, paths, clock } = needs;
      const { reuse, name = null, ttlSeconds, rollback = false, sshAgent } = input;
      await sandboxes.sweep();
      const sandbox = reuse
        ? reused(needs, reuse, input)
        : sandboxes.draft(name, readTerms(paths, input, audience), ttlSeconds);
      const { id, terms, expiresAt } = sandbox;
      refuseWhatCannotBe(needs, sandbox, rollback);
      const hidden = await hiddenFrom(needs, terms.grants.mounts);
      const run = await sandboxes.begin(sandbox, !reuse, rollback);
      if (sshAgent && !reuse) sandboxes.withSshAgent.add(id);
      return {
        run,
        manifest: sandboxes.records.manifestOf(sandbox),
        working_folder: mountHolding(terms.grants.mounts, audience.path) ? audience.path : null,
        hidden,
        ssh_agent: sandboxes.withSshAgent.has(id),
        ttl_left_ms: expiresAt && expiresAt - clock(),
      };
    },
  },
  'sandbox attend': {
    run: async ({ sandboxes }, { input, cancel }) => ({ end: await sandboxes.attend(input.run, cancel) }),
  },
  'sandbox finish': {
    run: async ({ sandboxes }, { input: { run, endedBy, exitCode = null } }) =>
      sandboxes.records.manifestOf(await sandboxes.finish(run, endedBy, exitCode)),
  },

  'sandbox list': {
    run: async (needs) => ({
      schema: 'dev.dory.sandbox.list',
      version: 1,
      sandboxes: await manifests(needs),
      allowances: needs.controlAllowances.all(),
    }),
  },
  'machine list': {
    run: async (needs) => ({
      schema: 'dev.dory.machine.list',
      version: 1,
      machines: (await manifests(needs)).filter(({ kept }) => kept),
    }),
  },
  'sandbox inspect': {
    async run({ sandboxes }, { input }) {
      await sandboxes.sweep();
      return sandboxes.records.manifestOf(sandboxes.records.get(input.name));
    },
  },
  'sandbox kill': {
    async run({ sandboxes }, { input }) {
      const sandbox = sandboxes.records.get(input.name);
      await sandboxes.remove(sandbox.id, 'killed');
      return sandboxes.records.manifestOf(sandbox);
    },
  },

  'wait machine': {
    async run({ sandboxes }, { input: { name, until = 'running', timeout }, cancel }) {
      const wait = new Wait('machine', until, timeout);
      const state = (): string => {
        const sandbox = sandboxes.records.find(name);
        if (!sandbox) return 'stopped';
        return until === 'idle' && sandboxes.records.runsOf(sandbox.id).length === 0 ? 'idle' : 'running';
      };
      await sandboxes.sweep();
      if (await sandboxes.changes.until(() => state() === until, { ms: wait.ms, cancel })) return wait.reached();
      throw wait.timedOut(state());
    },
  },
};

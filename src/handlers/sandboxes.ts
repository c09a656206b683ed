import { hiddenFrom } from '../confinement/hidden.ts';
import type { Sandbox } from '../confinement/records.ts';
import { readTerms } from '../confinement/terms.ts';
import type { Manifest } from '../contract/answers/sandboxes.ts';
import { DoryError } from '../contract/errors.ts';
import { spelling } from '../contract/parameters.ts';
import { type DaemonVerb, type Input, VERBS } from '../contract/verb-table.ts';
import { SANDBOX_TERMS, type SANDBOX_VERBS } from '../contract/verbs/sandboxes.ts';
import { Wait } from '../contract/waiting.ts';
import type { Services } from '../daemon/services.ts';
import { checkSource, mountHolding } from '../sandbox/mounts.ts';
import { localPorts } from '../sandbox/network.ts';
import type { Handlers } from './handler.ts';
import { SANDBOX_ALLOWANCE_HANDLERS } from './sandbox-allowances.ts';

function reused({ sandboxes }: Services, name: string, input: Input<'sandbox begin'>): Sandbox {
  const fixed = Object.entries(VERBS['sandbox begin'].parameters).find(
    ([key]) => key in input && SANDBOX_TERMS.includes(key),
  );
  if (fixed)
    throw new DoryError('CLI_USAGE', `${spelling(...fixed)} cannot go with --reuse, which keeps the original.`);
  const sandbox = sandboxes.records.kept(name);
  for (const mount of sandbox.terms.grants.mounts) checkSource(mount);
  return sandbox;
}

function refuseWhatCannotBe({ remote }: Services, { terms: { grants } }: Sandbox, rollback: boolean): void {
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

async function manifests({ sandboxes }: Services): Promise<Manifest[]> {
  await sandboxes.sweep();
  return sandboxes.records.all().map((sandbox) => sandboxes.records.manifestOf(sandbox));
}

export const SANDBOX_HANDLERS: Handlers<keyof typeof SANDBOX_VERBS & DaemonVerb> = {
  ...SANDBOX_ALLOWANCE_HANDLERS,

  'sandbox begin': {
    async run(services, { input, audience }) {
      const { sandboxes, paths, clock } = services;
      const { reuse, name = null, ttlSeconds, rollback = false, sshAgent } = input;
      await sandboxes.sweep();
      const sandbox = reuse
        ? reused(services, reuse, input)
        : sandboxes.draft(name, readTerms(paths, input, audience), ttlSeconds);
      const { id, terms, expiresAt } = sandbox;
      refuseWhatCannotBe(services, sandbox, rollback);
      const hidden = await hiddenFrom(services, terms.grants.mounts);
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
    run: async (services) => ({
      schema: 'dev.dory.sandbox.list',
      version: 1,
      sandboxes: await manifests(services),
      allowances: services.controlAllowances.all(),
    }),
  },
  'machine list': {
    run: async (services) => ({
      schema: 'dev.dory.machine.list',
      version: 1,
      machines: (await manifests(services)).filter(({ kept }) => kept),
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

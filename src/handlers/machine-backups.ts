import { type Bundle, leftOutOf } from '../confinement/backups/bundles.ts';
import { KEPT_REQUESTED, type MachineBackups } from '../confinement/backups/machine-backups.ts';
import {
  bundleText,
  noBackups,
  passedOver,
  planRestore,
  type RestorePlan,
  sandboxesCalled,
} from '../confinement/backups/restore-plan.ts';
import { dueAt } from '../confinement/backups/schedules.ts';
import type { Sandbox } from '../confinement/records.ts';
import type { Sandboxes } from '../confinement/sandboxes.ts';
import type { BundleRow, MachineBackupRow } from '../contract/answers/machine-backups.ts';
import { DoryError } from '../contract/errors.ts';
import { counted } from '../contract/plain-text.ts';
import { type Frequency, leftOutText, mountText, networkText, passedOverText } from '../contract/sandbox-words.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import type { MACHINE_BACKUP_VERBS } from '../contract/verbs/machine-backups.ts';
import type { Memory } from '../memory/memory.ts';
import { type Clock, iso } from '../platform/clock.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  clock: Clock;
  memory: Memory;
  sandboxes: Sandboxes;
  machineBackups: MachineBackups;
}

function bundleRow(bundle: Bundle): BundleRow {
  const { id, sandbox, createdAt, reason, path, bytes, entries } = bundle;
  return {
    ...{ bundle_id: id, sandbox_id: sandbox.id, name: sandbox.name as string },
    ...{ created_at: iso(createdAt), reason, path, bytes, entries },
    left_out: leftOutOf(bundle),
  };
}

function machineRow({ sandboxes, machineBackups, clock }: Needs, id: string, bundles: Bundle[]): MachineBackupRow {
  const [live, state] = [sandboxes.records.find(id), machineBackups.schedules.of(id)];
  const { schedule, failure } = state;
  const next = live ? dueAt(state, bundles, clock()) : null;
  return {
    sandbox_id: id,
    name: (live ?? bundles[0]?.sandbox)?.name as string,
    state: live ? (machineBackups.trouble(id, bundles) ?? (schedule ? 'ok' : 'unscheduled')) : 'deleted',
    schedule: schedule ? { frequency: schedule.frequency, keep: schedule.keep } : null,
    next_backup_at: next === null ? null : iso(next),
    last_failure: failure ? { at: iso(failure.at), code: failure.code } : null,
    bundles: bundles.map(bundleRow),
  };
}

function statusOf(needs: Needs, name: string | undefined): Answer<'machine backup status'> {
  const { records } = needs.sandboxes;
  const { bundles, unreadable } = needs.machineBackups.bundles.survey();
  const known = [...records.all().filter((each) => each.name !== null), ...bundles.map(({ sandbox }) => sandbox)];
  const ids = name === undefined ? [...new Set(known.map(({ id }) => id))] : sandboxesCalled(records, bundles, name);
  if (name !== undefined && ids.length === 0) throw noBackups('No kept sandbox has that name or id, and no bundle.');
  const own = (id: string): Bundle[] => bundles.filter(({ sandbox }) => sandbox.id === id);
  const machines = ids.map((id) => machineRow(needs, id, own(id)));
  return { schema: 'dev.dory.machine.backup.status', version: 1, machines, unreadable };
}

function called({ name, id }: Sandbox): string {
  return `the kept sandbox ${name} (${id})`;
}

function scheduleAsked(
  { sandboxes, machineBackups }: Needs,
  input: Input<'machine backup schedule'>,
): [Sandbox, { frequency: Frequency; keep: number }] {
  const sandbox = sandboxes.records.kept(input.name);
  const { frequency = 'daily', keep = 7 } = { ...machineBackups.schedules.of(sandbox.id).schedule, ...input };
  return [sandbox, { frequency, keep }];
}

function restoreAsked(
  { sandboxes, machineBackups, clock }: Needs,
  input: Input<'machine backup restore'>,
): RestorePlan {
  const plan = planRestore(sandboxes.records, machineBackups.bundles, input, clock());
  sandboxes.requireIdle(plan.sandbox.id);
  return plan;
}

function restoreSummary(
  { machineBackups, sandboxes }: Needs,
  { bundle, sandbox, revives }: RestorePlan,
  given: string,
): string[] {
  const { grants, elevated } = sandbox.terms;
  const { mounts, network, assistant, project } = grants;
  const from = bundleText(bundle);
  const unreadable = passedOver(machineBackups.bundles, bundle, given);
  const { schedule } = machineBackups.schedules.of(sandbox.id);
  const life = sandbox.expiresAt === null ? null : (sandbox.expiresAt - sandbox.createdAt) / 1000;
  const { left_out } = bundleRow(bundle);
  return [
    revives
      ? `Bring back ${called(sandbox)} from ${from}.`
      : `Replace the home of ${called(sandbox)} with ${from}. The home as it is now is backed up first.`,
    unreadable.length > 0 && passedOverText(unreadable),
    ...mounts.map((mount) => `It sees ${mountText(mount)}.`),
    `Its network: ${networkText(network)}.`,
    assistant ? `It recalls as ${assistant}${project ? `, in ${project}` : ''}.` : 'It cannot recall.',
    sandboxes.withSshAgent.has(sandbox.id) && 'It may use your SSH agent.',
    elevated && 'Its commands are uid 0 inside.',
    revives && life !== null && `It is deleted after ${counted(life, 'second')}.`,
    revives && schedule && `Its ${schedule.frequency} backups go on.`,
    left_out.length > 0 && `The bundle lacks: ${leftOutText(left_out)}.`,
    'Its files may hold what it read or recalled then, even if you have erased or narrowed that since.',
  ].filter((line) => typeof line === 'string');
}

interface Removal {
  /** The sandbox whose schedule ends. */
  scheduled: Sandbox | null;
  bundleIds: string[];
  left: number;
}

/** Where deleted sandboxes had the same name, the name stands for the latest. */
function removalAsked({ sandboxes, machineBackups }: Needs, input: Input<'machine backup remove'>): Removal {
  const { bundles, unreadable } = machineBackups.bundles.survey();
  const one = bundles.find(({ id }) => id === input.backup);
  if (one || unreadable.includes(input.backup)) {
    if (input.bundles) throw new DoryError('CLI_USAGE', "--bundles goes with a sandbox's name, not a bundle's id.");
    const others = bundles.filter((each) => each !== one && each.sandbox.id === one?.sandbox.id);
    return { scheduled: null, bundleIds: [input.backup], left: others.length };
  }
  const [id] = sandboxesCalled(sandboxes.records, bundles, input.backup);
  if (!id) throw noBackups('No kept sandbox or bundle has that name or id.');
  const own = bundles.filter(({ sandbox }) => sandbox.id === id);
  const { schedule, failure } = machineBackups.schedules.of(id);
  const scheduled = schedule || failure ? (sandboxes.records.find(id) ?? own[0]?.sandbox ?? null) : null;
  const bundleIds = input.bundles ? own.map((bundle) => bundle.id) : [];
  if (scheduled || bundleIds.length > 0) return { scheduled, bundleIds, left: own.length - bundleIds.length };
  throw noBackups(`That sandbox has no backup schedule${own.length > 0 ? '. --bundles deletes its bundles' : ''}.`);
}

function deletionSummary({ sandboxes, machineBackups }: Needs, { bundleIds, left }: Removal): string[] {
  const bundles = machineBackups.bundles.all().filter(({ id }) => bundleIds.includes(id));
  const [newest] = bundles;
  if (!newest)
    return bundleIds.map((id) => `Delete for good bundle ${id}. It cannot be read, so its sandbox is unknown.`);
  const live = sandboxes.records.find(newest.sandbox.id);
  return [
    `Delete for good ${counted(bundles.length, 'bundle')} of ${called(live ?? newest.sandbox)}.`,
    ...(live ? [] : [`That sandbox is deleted${left === 0 ? ', so this is the last copy of its files' : ''}.`]),
    ...bundles.map(
      (bundle) =>
        `It deletes ${bundleText(bundle)}${bundle.reason === 'restore' ? ', the home that a restore replaced' : ''}.`,
    ),
  ];
}

export const MACHINE_BACKUP_HANDLERS: Handlers<keyof typeof MACHINE_BACKUP_VERBS, Needs> = {
  'machine backup status': { run: (needs, { input }) => statusOf(needs, input.name) },

  'machine backup schedule': {
    propose(needs, { input }) {
      const [sandbox, { frequency, keep }] = scheduleAsked(needs, input);
      return {
        summary: [
          `Back up the home of ${called(sandbox)} ${frequency}, until you end that.`,
          `Keep the last ${counted(keep, 'scheduled bundle')}, and delete older ones. Bundles outlast the sandbox.`,
        ],
      };
    },
    run(needs, { input }) {
      const [{ id }, terms] = scheduleAsked(needs, input);
      needs.machineBackups.schedule(id, terms);
      return statusOf(needs, id);
    },
  },

  'machine backup run': {
    async propose({ sandboxes }, { input }) {
      await sandboxes.sweep();
      const sandbox = sandboxes.records.kept(input.name);
      sandboxes.requireIdle(sandbox.id);
      return {
        summary: [
          `Back up the home of ${called(sandbox)} now.`,
          `Keep the last ${KEPT_REQUESTED} bundles taken this way, and delete older ones. Bundles outlast the sandbox.`,
        ],
        pin: sandbox.id,
      };
    },
    async run({ machineBackups }, { pin }) {
      const bundle = await machineBackups.take(pin as string);
      return { schema: 'dev.dory.machine.backup.run', version: 1, ...bundleRow(bundle) };
    },
  },

  'machine backup restore': {
    async propose(needs, { input }) {
      await needs.sandboxes.sweep();
      const plan = restoreAsked(needs, input);
      return {
        summary: restoreSummary(needs, plan, input.backup),
        pin: plan.bundle.id,
        details() {
          const told = [...needs.machineBackups.toldBefore(plan.bundle)];
          const erased = told.filter((id) => needs.memory.atoms.numberOf(id) === undefined).length;
          return erased > 0 ? [`It had been told ${counted(erased, 'atom')} that Dory no longer holds.`] : [];
        },
      };
    },
    async run(needs, { input, pin }) {
      const { bundle, sandbox, revives } = restoreAsked(needs, { ...input, backup: pin as string });
      const replaced = await needs.machineBackups.restore(bundle, revives ? sandbox : null);
      return {
        ...{ schema: 'dev.dory.machine.backup.restore', version: 1 },
        bundle: bundleRow(bundle),
        replaced: replaced && bundleRow(replaced),
        unreadable: passedOver(needs.machineBackups.bundles, bundle, input.backup),
        manifest: needs.sandboxes.records.manifestOf(sandbox),
      };
    },
  },

  'machine backup remove': {
    propose(needs, { input }) {
      const removal = removalAsked(needs, input);
      const { scheduled, left } = removal;
      return {
        summary: [...(scheduled ? [`Stop backing up ${called(scheduled)}.`] : []), ...deletionSummary(needs, removal)],
        preview: [`That leaves ${counted(left, 'bundle')} of the sandbox.`],
      };
    },
    async run(needs, { input }) {
      const { scheduled, bundleIds: removed, left } = removalAsked(needs, input);
      if (scheduled) needs.machineBackups.schedules.set(scheduled.id, {});
      if (removed.length > 0) await needs.machineBackups.remove(removed);
      return { schema: 'dev.dory.machine.backup.remove', version: 1, schedule_ended: !!scheduled, removed, left };
    },
  },
};

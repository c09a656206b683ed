import { mkdirSync } from 'node:fs';
import { hostname } from 'node:os';
import { DoryError, systemCode } from '../contract/errors.ts';
import { plainJson } from '../contract/plain-text.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import type { SYNC_VERBS } from '../contract/verbs/sync.ts';
import { projectPath, tally, whereItLies } from '../gate/details.ts';
import type { Gate } from '../gate/gate.ts';
import { atomsFrom } from '../ingest/forgetting.ts';
import { iso } from '../platform/clock.ts';
import { isWithin, type Paths } from '../platform/paths.ts';
import { realPath } from '../platform/repository.ts';
import type { Subject } from '../sync/choices.ts';
import type { Newcomer } from '../sync/pairing.ts';
import { syncStatus } from '../sync/status.ts';
import type { Syncing } from '../sync/syncing.ts';
import type { Call, Handlers } from './handler.ts';

interface Needs {
  paths: Paths;
  gate: Gate;
  syncing: Syncing;
}

const WHAT_TRAVELS =
  'All memory travels but what is contained or excluded. So do never-say rules with their words, seals, containment, severs and erasures. Sharing does not.';

function statusOf({ gate, syncing }: Needs): Answer<'sync status'> {
  return syncStatus(gate, syncing);
}

function newcomerOf({ paths, syncing }: Needs, { folder, name, domain }: Input<'sync join'>): Newcomer {
  syncing.refuseIfOn();
  if (isWithin(realPath(folder), realPath(paths.home)))
    throw new DoryError('SYNC_FOLDER_UNUSABLE', "The sync folder cannot lie in Dory's own home.");
  // It is put before the paths of this machine's sources, which must not come to look like paths elsewhere.
  const called = (name ?? hostname().replace(/\..*/, '')).trim().replaceAll('/', '-');
  return { folder, name: called, workOnly: domain === 'work' };
}

function takingOf({ name, workOnly }: Newcomer): string {
  return `This machine is called ${plainJson(name)}, and takes ${workOnly ? 'only work' : 'work and personal'} memory.`;
}

function subjectOf({ gate }: Needs, { input, audience }: Call<'sync exclude'>): Subject {
  if (input.source !== undefined) return gate.memory.sources.get(input.source).id;
  const { id, root, folder } = gate.findProject(audience, input.project as string);
  return { id, root, folder };
}

export const SYNC_HANDLERS: Handlers<keyof typeof SYNC_VERBS, Needs> = {
  'sync start': {
    propose(needs, { input }) {
      const newcomer = newcomerOf(needs, input);
      const what = `Keep an encrypted copy of memory in ${plainJson(newcomer.folder)}, for the machines that you invite.`;
      return { summary: [what, WHAT_TRAVELS, takingOf(newcomer)] };
    },
    async run(needs, { input }) {
      const newcomer = newcomerOf(needs, input);
      try {
        mkdirSync(newcomer.folder, { recursive: true, mode: 0o700 });
      } catch (error) {
        throw new DoryError('SYNC_FOLDER_UNUSABLE', `That folder cannot be made (${systemCode(error)}).`);
      }
      await needs.syncing.found(newcomer);
      return statusOf(needs);
    },
  },
  'sync invite': {
    propose({ syncing }) {
      syncing.required('on');
      return {
        summary: [
          'Show a code with which one machine can join within the hour.',
          'That machine gets all the memory that travels, and can add to it and erase it.',
        ],
      };
    },
    async run({ syncing }) {
      const { code, until } = await syncing.invite();
      return { code, expires_at: iso(until) };
    },
  },
  'sync join': {
    propose(needs, { input }) {
      const newcomer = newcomerOf(needs, input);
      return {
        summary: [
          `Share memory through ${plainJson(newcomer.folder)} with the machine that gave the code, and all that it is paired with.`,
          WHAT_TRAVELS,
          'What those machines have erased is erased here too. Assistants here hear their memory as sharing here allows.',
          takingOf(newcomer),
        ],
        secret: 'the code from `dory sync invite`',
      };
    },
    async run(needs, { input, secret = '' }) {
      await needs.syncing.join(newcomerOf(needs, input), secret);
      return statusOf(needs);
    },
  },
  'sync now': {
    async run(needs) {
      await needs.syncing.now();
      return statusOf(needs);
    },
  },
  'sync status': { run: statusOf },
  'sync exclude': {
    run(needs, call) {
      needs.syncing.choices.set(subjectOf(needs, call), 'nothing');
      return statusOf(needs);
    },
  },
  'sync include': {
    propose({ gate }, { input, audience }) {
      const project = input.project === undefined ? undefined : gate.findProject(audience, input.project);
      const source = project ? undefined : gate.memory.sources.get(input.source as string);
      const what = project ? gate.describeProject(project) : source && gate.describeSource(source);
      const atoms = (): number[] => gate.memory.atoms.present(atomsFrom(gate, project ?? (input.source as string)));
      return {
        summary: [
          `Let ${what} travel to your other machines.`,
          input.contained ? 'What is contained travels too, and is contained there.' : 'What is contained stays here.',
        ],
        details: (person) => [
          ...(project ? projectPath(gate, person, project) : whereItLies(gate, person, source?.path ?? '')),
          `It holds ${tally(gate.memory, atoms())}.`,
        ],
      };
    },
    run(needs, call) {
      needs.syncing.choices.set(subjectOf(needs, call), call.input.contained ? 'everything' : 'open');
      return statusOf(needs);
    },
  },
  'sync remove': {
    async run(needs, { input }) {
      await needs.syncing.remove(input.machine);
      return statusOf(needs);
    },
  },
  'sync stop': {
    async run(needs) {
      await needs.syncing.leave();
      return statusOf(needs);
    },
  },
};

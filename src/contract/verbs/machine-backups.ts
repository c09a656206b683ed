import { argument, choice, count, flag, optionalArgument, text } from '../parameters.ts';
import { FREQUENCIES } from '../sandbox-words.ts';
import type { Verbs } from '../verb.ts';

const NAME = text('name', "A kept sandbox's name or id", 40);
const APPROVED = { agentMayRun: false, runs: 'daemon', waits: true } as const;

export const MACHINE_BACKUP_VERBS = {
  'machine backup status': {
    summary: "Show each kept sandbox's backup schedule and verified bundles",
    effect: 'read',
    agentMayRun: true,
    runs: 'daemon',
    parameters: { name: optionalArgument({ ...NAME, summary: `${NAME.summary} (default: all)` }) },
    answer: 'dev.dory.machine.backup.status/1',
    examples: ['machine backup status', 'machine backup status dev'],
  },
  'machine backup schedule': {
    ...APPROVED,
    summary: 'Back a kept sandbox up regularly, starting now',
    effect: 'grant',
    parameters: {
      name: argument(NAME),
      frequency: choice(FREQUENCIES, 'How often (default: as before, or daily)'),
      keep: count('How many scheduled bundles to keep (default: as before, or 7)', 1, 100),
    },
    answer: 'dev.dory.machine.backup.status/1',
    examples: ['machine backup schedule dev --frequency daily --keep 7'],
  },
  'machine backup run': {
    ...APPROVED,
    summary: 'Back a kept sandbox up now, as an encrypted bundle, and verify it',
    effect: 'grant',
    parameters: { name: argument(NAME) },
    answer: 'dev.dory.machine.backup.run/1',
    examples: ['machine backup run dev'],
  },
  'machine backup restore': {
    ...APPROVED,
    summary: "Put a bundle in the place of its sandbox's home, or bring a deleted sandbox back",
    effect: 'widen',
    parameters: {
      backup: argument(text('backup', "A bundle's id, or a sandbox's name or id for its newest bundle", 40)),
      as: text('name', 'Bring a deleted sandbox back under this name', 40),
      withoutGrants: flag('Bring it back with no mounts, network or assistant'),
    },
    answer: 'dev.dory.machine.backup.restore/1',
    examples: ['machine backup restore dev'],
  },
  'machine backup remove': {
    ...APPROVED,
    summary: "End a sandbox's backup schedule, or delete bundles",
    effect: 'erase',
    parameters: {
      backup: argument(text('backup', "A sandbox's name or id to end its schedule, or a bundle's id to delete it", 40)),
      bundles: flag("Delete all of the sandbox's bundles too"),
    },
    answer: 'dev.dory.machine.backup.remove/1',
    examples: ['machine backup remove dev', 'machine backup remove dev --bundles'],
  },
} as const satisfies Verbs;

import { argument, optionalArgument, path, repeated, required, text } from '../parameters.ts';
import type { Verbs } from '../verb.ts';
import { CARD_WORDS } from './keys.ts';

const BACKUP = text('backup', "A backup's id, or the path of its file", 4096);

export const BACKUP_VERBS = {
  'backup list': {
    summary: 'List the backups in the Dory home, the newest first',
    effect: 'read',
    agentMayRun: true,
    runs: 'daemon',
    whileShut: 'always',
    parameters: {},
    answer: 'dory-cli-backups/1',
    examples: ['backup list'],
  },
  'backup create': {
    summary: 'Take an encrypted backup now, and check it',
    effect: 'install',
    agentMayRun: true,
    runs: 'daemon',
    parameters: {},
    answer: 'dory-cli-backup/1',
    waits: true,
    examples: ['backup create'],
  },
  'backup verify': {
    summary: 'Open backups and read every page of them',
    effect: 'read',
    agentMayRun: true,
    runs: 'daemon',
    whileShut: 'with_key',
    prepared: true,
    parameters: { backup: optionalArgument({ ...BACKUP, summary: `${BACKUP.summary} (default: all)` }) },
    answer: 'dory-cli-backup-verify/1',
    waits: true,
    examples: ['backup verify'],
  },
  'backup restore': {
    summary: 'Put a backup in the place of the store, keeping newer rules, narrowings and erasures',
    effect: 'widen',
    agentMayRun: false,
    runs: 'daemon',
    reopensStore: true,
    whileShut: 'with_key',
    prepared: true,
    parameters: { backup: optionalArgument({ ...BACKUP, summary: `${BACKUP.summary} (default: the newest)` }) },
    answer: 'dory-cli-backup-restore/1',
    waits: true,
    examples: ['backup restore'],
  },
  'backup accept': {
    summary: 'Let Dory say what is in a backup that the recovery card restored',
    effect: 'widen',
    agentMayRun: false,
    runs: 'daemon',
    parameters: {},
    answer: 'dory-cli-backup-accept/1',
    examples: ['backup accept'],
  },
  'backup remove': {
    summary: 'Delete backups',
    effect: 'erase',
    agentMayRun: false,
    runs: 'daemon',
    parameters: { backups: argument(repeated(text('backup-id', 'From backup list or forget', 100))) },
    answer: 'dory-cli-backup-remove/1',
    waits: true,
    examples: ['backup remove <backup-id>'],
  },
  // It changes nothing that is said: restoring the copy needs approval like any other.
  'backup adopt': {
    summary: "Copy another home's backup into this one, with its card",
    effect: 'install',
    agentMayRun: false,
    runs: 'internal',
    whileShut: 'with_key',
    parameters: { file: required(path('file', 'The backup')), words: CARD_WORDS },
    answer: 'dory-cli-backup/1',
    waits: true,
    examples: [],
  },
} as const satisfies Verbs;

import { argument, choice, flag, path, text } from '../parameters.ts';
import type { Verbs } from '../verb.ts';

const SYNC = { runs: 'daemon', parameters: {}, answer: 'dory-cli-sync/1' } as const;
const NEWCOMER = {
  folder: argument(path('folder', 'A folder that iCloud Drive, Syncthing or Dropbox carries')),
  name: text('name', 'What the other machines call this one (default: its host name)', 40),
};
const SUBJECT = {
  source: text('source-id', 'From source status'),
  project: text('project', 'A name, an id or a folder'),
};

export const SYNC_VERBS = {
  'sync start': {
    ...SYNC,
    summary: 'Keep an encrypted copy of memory in a folder, for your other machines to join',
    effect: 'widen',
    agentMayRun: false,
    parameters: NEWCOMER,
    examples: ['sync start ~/Dropbox/Dory'],
  },
  'sync invite': {
    ...SYNC,
    summary: 'Show a code with which one other machine can join',
    effect: 'reveal',
    agentMayRun: false,
    answer: 'dory-cli-sync-invitation/1',
    examples: ['sync invite'],
  },
  'sync join': {
    ...SYNC,
    summary: 'Share the memory of the machine that invited this one; the code is pasted when approving',
    effect: 'widen',
    agentMayRun: false,
    parameters: { ...NEWCOMER, domain: choice(['work'], 'Take only work atoms from the other machines') },
    examples: ['sync join ~/Dropbox/Dory', 'sync join ~/Dropbox/Dory --name work-laptop --domain work'],
  },
  'sync now': {
    ...SYNC,
    summary: 'Read what has arrived in the folder and write what is new, without waiting for the next look',
    effect: 'narrow',
    agentMayRun: true,
    waits: true,
    examples: ['sync now'],
  },
  'sync status': {
    ...SYNC,
    summary: 'Each machine, when it was last heard from, and what is waiting',
    effect: 'read',
    agentMayRun: true,
    examples: ['sync status'],
  },
  'sync exclude': {
    ...SYNC,
    summary: 'Keep a source or a project on this machine, and take back what of it has travelled',
    effect: 'narrow',
    agentMayRun: true,
    parameters: SUBJECT,
    oneOf: ['source', 'project'],
    examples: ['sync exclude --source <source-id>', 'sync exclude --project <project>'],
  },
  'sync include': {
    ...SYNC,
    summary: 'Let a source or a project travel',
    effect: 'widen',
    agentMayRun: false,
    parameters: { ...SUBJECT, contained: flag('Even what is contained, which then is so on the other machines too') },
    oneOf: ['source', 'project'],
    examples: ['sync include --project <project>', 'sync include --source <source-id> --contained'],
  },
  'sync remove': {
    ...SYNC,
    summary: 'Give another machine no key to anything that follows',
    effect: 'narrow',
    agentMayRun: false,
    waits: true,
    parameters: { machine: argument(text('machine', 'A name or an id from sync status')) },
    examples: ['sync remove <machine>'],
  },
  'sync stop': {
    ...SYNC,
    summary: 'Leave the other machines; each keeps the memory that it has',
    effect: 'narrow',
    agentMayRun: false,
    waits: true,
    examples: ['sync stop'],
  },
} as const satisfies Verbs;

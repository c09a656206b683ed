import { argument, choice, count, flag, optionalArgument, repeated, required, text } from '../parameters.ts';
import type { Verbs } from '../verb.ts';
import { SHELL_LOGIN } from './shell.ts';

export const SHORTEST_PASSPHRASE = 8;
const LONGEST_SECRET = 8192;

/** The Keychain item that the checklist plays with. The service is the one in native/library/Keychain.swift. */
export const TRIAL_ITEM = { service: 'dev.dory.doryd', account: 'first-run check' } as const;
const MAC_STEPS = ['library', 'session', 'key', 'sign', 'write', 'read', 'delete', 'documents'] as const;
export type MacStep = (typeof MAC_STEPS)[number];

const INTENT = text('intent', "The intent's id or its dory://approve link", 100);
const PASSPHRASE = text('passphrase', "The person's passphrase; none for the Secure Enclave");

export const CONSENT_VERBS = {
  approve: {
    summary: 'Show a waiting change and ask for approval',
    effect: 'widen',
    agentMayRun: false,
    runs: 'client',
    parameters: { intent: optionalArgument(INTENT), all: flag('Every waiting change, with one proof') },
    answer: 'dory-cli-approve/1',
    examples: ['approve', 'approve <intent>', 'approve --all'],
  },
  'approve list': {
    summary: 'List the changes that wait for the person',
    effect: 'read',
    agentMayRun: true,
    runs: 'daemon',
    whileShut: 'with_key',
    parameters: { intent: optionalArgument({ ...INTENT, summary: 'Only this one' }) },
    answer: 'dory-cli-intents/1',
    examples: ['approve list'],
  },
  'approve wait': {
    summary: "Wait for the person's answer to an intent",
    effect: 'read',
    agentMayRun: true,
    runs: 'daemon',
    whileShut: 'with_key',
    parameters: { intent: argument(INTENT), forMs: count('How long to wait (default 120000)', 0, 3_600_000) },
    answer: 'dory-cli-intent/1',
    waits: true,
    examples: ['approve wait <intent> --for-ms 60000'],
  },
  'approve decline': {
    summary: 'Say no to an intent',
    effect: 'narrow',
    agentMayRun: false,
    runs: 'daemon',
    whileShut: 'with_key',
    parameters: { intent: argument(INTENT) },
    answer: 'dory-cli-intent/1',
    examples: ['approve decline <intent>'],
  },
  'approver status': {
    summary: 'The enrolled approver, and whether the Secure Enclave could be one',
    effect: 'read',
    agentMayRun: true,
    runs: 'internal',
    whileShut: 'with_key',
    parameters: {},
    answer: 'dory-cli-approver/1',
    examples: [],
  },
  'mac check': {
    summary: 'One step of the first-run checklist, on a throwaway key or Keychain item',
    effect: 'install',
    agentMayRun: false,
    runs: 'internal',
    parameters: { step: required(choice(MAC_STEPS, 'What the daemon tries')) },
    answer: 'dory-cli-mac-check/1',
    waits: true,
    examples: [],
  },
  // These three carry the proof itself, so they cannot be intents. The doorbell refuses them without it.
  'approver enrol': {
    summary: 'Enrol the approver of an empty store; in any other, check the proof',
    effect: 'install',
    agentMayRun: false,
    runs: 'internal',
    parameters: { passphrase: PASSPHRASE, terminal: flag('It was typed, not piped') },
    answer: 'dory-cli-status/1',
    waits: true,
    examples: [],
  },
  'approver review': {
    summary: 'Show the person what these intents would open or erase',
    effect: 'install',
    agentMayRun: false,
    runs: 'internal',
    whileShut: 'with_key',
    parameters: { intents: required(repeated(INTENT)), passphrase: PASSPHRASE },
    answer: 'dory-cli-review/1',
    waits: true,
    examples: [],
  },
  'approver sign': {
    summary: 'Sign these intents and carry them out',
    effect: 'install',
    agentMayRun: false,
    runs: 'internal',
    whileShut: 'with_key',
    parameters: {
      intents: required(repeated(INTENT)),
      passphrase: PASSPHRASE,
      secrets: repeated(text('secret', 'One for each intent that needs one, in their order', LONGEST_SECRET)),
      link: flag('A dory:// link asks, so nobody will type anything or read the answer'),
      login: SHELL_LOGIN,
      detailed: flag('Also answer with what each one opened or erased'),
    },
    answer: 'dory-cli-approve/1',
    waits: true,
    examples: [],
  },
} as const satisfies Verbs;

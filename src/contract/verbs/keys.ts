import { LONGEST_CARD_TEXT } from '../card-words.ts';
import { PROTECTIONS } from '../choices.ts';
import { argument, choice, flag, type Parameter, path, required, text } from '../parameters.ts';
import type { Verbs } from '../verb.ts';

export const CARD_WORDS: Parameter<string> & { required: true } = required(
  text('words', "The card's words, as they were typed", LONGEST_CARD_TEXT),
);

const PASSPHRASE = text('passphrase', "The person's passphrase");
const FROM = path('file', 'A backup to restore, as on a new machine');

const READ = { effect: 'read', agentMayRun: true, runs: 'daemon', parameters: {} } as const;
const PERSONS = { agentMayRun: false, runs: 'daemon', parameters: {}, waits: true } as const;
// The words or the passphrase are the proof, so these cannot be intents. They are read from the terminal or from
// standard input, never from the command line, which other processes can see.
const PROVED = { effect: 'install', agentMayRun: false, parameters: {}, waits: true } as const;

export const KEY_VERBS = {
  'keys status': {
    ...READ,
    whileShut: 'always',
    summary: 'How the store key is kept, and whether a card and a backup stand behind it',
    answer: 'dory-cli-keys/1',
    examples: ['keys status'],
  },
  'keys rotate': {
    ...PERSONS,
    reopensStore: true,
    summary: 'Encrypt the store under a new key',
    effect: 'grant',
    answer: 'dory-cli-keys/1',
    examples: ['keys rotate'],
  },
  'keys protect': {
    ...PERSONS,
    reopensStore: true,
    summary: 'Choose where the store key is kept, and change it',
    effect: 'grant',
    parameters: {
      protection: argument(choice(PROTECTIONS, 'presence: only the person opens the store, after each start')),
    },
    answer: 'dory-cli-keys/1',
    examples: ['keys protect presence'],
  },
  unlock: {
    ...PROVED,
    summary: 'Open a store that is under presence protection',
    runs: 'client',
    answer: 'dory-cli-keys/1',
    examples: ['unlock'],
  },
  'recovery manifest': {
    ...READ,
    whileShut: 'always',
    summary: 'The recovery cards in force and what they open, without any secret',
    answer: 'dory-cli-recovery/1',
    examples: ['recovery manifest'],
  },
  'recovery reissue': {
    ...PERSONS,
    summary: 'Show a new recovery card, once. Earlier ones work until it is confirmed',
    effect: 'reveal',
    prepared: true,
    answer: 'dory-cli-recovery-card/1',
    examples: ['recovery reissue'],
  },
  'recovery confirm': {
    ...PROVED,
    summary: "Type the new card's words back, or pipe them in",
    runs: 'client',
    answer: 'dory-cli-recovery/1',
    examples: ['recovery confirm'],
  },
  'recovery restore': {
    ...PROVED,
    summary: "Open the store with a card's words, typed or piped in, and enrol a new approver",
    runs: 'client',
    parameters: { from: FROM },
    answer: 'dory-cli-recovery-restore/1',
    examples: ['recovery restore'],
  },
  'keys unlock': {
    ...PROVED,
    summary: 'Unwrap the store key with the passphrase, or with Touch ID',
    runs: 'internal',
    whileShut: 'always',
    parameters: { passphrase: PASSPHRASE },
    answer: 'dory-cli-keys/1',
    examples: [],
  },
  'card check': {
    ...PROVED,
    summary: 'Refuse words that recovery would refuse, and change nothing',
    runs: 'internal',
    whileShut: 'always',
    parameters: { words: CARD_WORDS, from: FROM },
    answer: 'dory-cli-recovery-restore/1',
    examples: [],
  },
  'card confirm': {
    ...PROVED,
    summary: 'Make the newest card the only one',
    runs: 'internal',
    parameters: { words: CARD_WORDS },
    answer: 'dory-cli-recovery/1',
    examples: [],
  },
  'card recover': {
    ...PROVED,
    summary: 'Open the store with a card, and enrol a new approver',
    runs: 'internal',
    whileShut: 'always',
    parameters: { words: CARD_WORDS, from: FROM, passphrase: PASSPHRASE, terminal: flag('It was typed, not piped') },
    answer: 'dory-cli-recovery-restore/1',
    examples: [],
  },
} as const satisfies Verbs;

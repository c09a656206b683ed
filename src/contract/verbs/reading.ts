import { DOMAINS, EFFORTS, KINDS, REASONS, TOPICS } from '../labels.ts';
import { argument, assistant, choice, count, flag, moment, text } from '../parameters.ts';
import { REVEAL, type Verbs } from '../verb.ts';

export const LONGEST_QUESTION = 4000;

const DOMAIN = choice([...DOMAINS, ...TOPICS], 'Only this domain or topic');
const FOR = assistant("Add this assistant's verdict");
const CURSOR = text('cursor', 'Continue from the `next_cursor` of the page before');
const READ = { effect: 'read', agentMayRun: true, runs: 'daemon' } as const;

export const READING_VERBS = {
  recall: {
    ...READ,
    inSandbox: true,
    summary: 'Ask memory a question, through the gate',
    parameters: {
      question: argument(text('question', 'Plain words', LONGEST_QUESTION)),
      effort: choice(EFFORTS, 'low: keywords. medium (default): keywords and meaning. high: also reranked'),
      domain: DOMAIN,
      limit: count('The best n lines, however weak; alone, it lifts the token budget', 1, 100),
      maxTokens: count('The token budget (default 1300)', 1, 100_000),
      now: moment('The moment that "last week" counts from'),
      reveal: REVEAL,
    },
    answer: 'dory-cli-json/2',
    examples: ['recall "which database did we choose?"', 'recall "deploy steps" --effort low --domain work'],
  },
  'brain list': {
    ...READ,
    inSandbox: true,
    summary: 'List atoms, the last read first',
    parameters: {
      text: text('words', 'Only atoms with all of these words'),
      id: text('atom-id', 'Only this atom'),
      kind: choice(KINDS, 'Only this kind'),
      source: text('source-id', 'Only atoms from this source'),
      conversation: text('id', 'Only this conversation, from its start: its id, or that of one of its atoms'),
      withheld: choice(
        REASONS,
        'With --reveal: only those that are kept from --for, or from the caller, for this reason',
      ),
      domain: DOMAIN,
      limit: count('Rows a page (default 20)', 1, 1000),
      cursor: CURSOR,
      for: FOR,
      reveal: REVEAL,
    },
    answer: 'dory-cli-brain/1',
    examples: [
      'brain list --limit 20',
      'brain list --text "database" --for codex',
      'brain list --withheld sensitive --reveal',
    ],
  },
  why: {
    ...READ,
    inSandbox: true,
    summary: 'Where an atom came from, and whether it may be said',
    parameters: { atomId: argument(text('atom-id', 'From recall or brain list')), for: FOR, reveal: REVEAL },
    answer: 'dory-cli-why/1',
    examples: ['why <atom-id> --for claude-code'],
  },
  scope: {
    ...READ,
    inSandbox: true,
    summary: 'What an assistant can be told',
    parameters: { for: assistant('This assistant instead of the caller'), reveal: REVEAL },
    answer: 'dory-cli-scope/1',
    examples: ['scope', 'scope --for claude-code'],
  },
  explain: {
    ...READ,
    inSandbox: true,
    summary: 'One delivery: who asked, when, and what they were told',
    parameters: {
      last: flag('The latest answer to a question (the default)'),
      ref: text('disclosure-ref', 'This delivery'),
      for: assistant('The latest to this assistant'),
      reveal: REVEAL,
    },
    answer: 'dory-cli-explain/1',
    examples: ['explain --last --for claude-code', 'explain --ref <disclosure-ref>'],
  },
  'ledger list': {
    ...READ,
    inSandbox: true,
    summary: 'List disclosure records, the newest first',
    parameters: {
      for: assistant('Only deliveries to this assistant'),
      assistants: flag("Only what assistants were told, without your own reading and doctor's checks"),
      answers: flag('Only answers to assistants, without listings and checks'),
      limit: count('Rows a page (default 20)', 1, 1000),
      cursor: CURSOR,
      reveal: REVEAL,
    },
    answer: 'dory-cli-ledger/1',
    examples: ['ledger list --for claude-code'],
  },
  'ledger verify': {
    ...READ,
    inSandbox: true,
    summary: 'Check that no disclosure record was changed or removed',
    parameters: {},
    answer: 'dory-cli-ledger-verify/1',
    examples: ['ledger verify'],
  },
} as const satisfies Verbs;

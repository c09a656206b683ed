import { argument, assistant, flag, path, required, text, toggle } from '../parameters.ts';
import { REVEAL, type Verbs } from '../verb.ts';
import { LONGEST_QUESTION } from './reading.ts';

export const APP_VERBS = {
  app: {
    summary: 'Open the page that shows all memory, disclosures and sharing',
    effect: 'reveal',
    agentMayRun: false,
    runs: 'daemon',
    prepared: true,
    parameters: {
      open: toggle('Open the link in the browser (the default at a terminal)'),
      prompt: flag('Ask for Touch ID and open the browser even without a terminal, as Dory.app does'),
    },
    answer: 'dory-cli-app/1',
    examples: ['app', 'app --no-open'],
  },
  'page news': {
    summary: 'What has changed, for the page. It says no memory',
    effect: 'read',
    agentMayRun: false,
    runs: 'internal',
    parameters: {},
    answer: 'dory-page-news/1',
    examples: [],
  },
  'gate preview': {
    summary: 'What an assistant would be told for a question, and what would be held back',
    effect: 'read',
    agentMayRun: true,
    runs: 'daemon',
    inSandbox: true,
    parameters: {
      question: argument(text('question', 'Plain words', LONGEST_QUESTION)),
      for: required(assistant('The assistant')),
      folder: path('folder', 'With --reveal: where it works (default: here)'),
      reveal: REVEAL,
    },
    answer: 'dory-cli-gate-preview/1',
    examples: ['gate preview "which database did we choose?" --for codex'],
  },
} as const satisfies Verbs;

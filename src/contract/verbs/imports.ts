import { argument, flag, path, toggle } from '../parameters.ts';
import type { Verbs } from '../verb.ts';
import { SETTINGS } from './sources.ts';

export const IMPORT_VERBS = {
  import: {
    summary: 'Read a JSON Lines file of messages',
    effect: 'grant',
    agentMayRun: false,
    runs: 'daemon',
    parameters: {
      file: argument(path('file', 'One message a line')),
      ...SETTINGS,
      wait: toggle('Return only once it can be recalled (the default)'),
      watch: flag('Keep reading lines that are added to the file'),
    },
    answer: 'dory-cli-import/1',
    examples: ['import chats.jsonl --domain work'],
  },
} as const satisfies Verbs;

import type { ImportFormat } from '../choices.ts';
import { argument, flag, optionalArgument, type Parameter, path, repeated, toggle } from '../parameters.ts';
import type { Verbs } from '../verb.ts';
import { SETTINGS } from './sources.ts';

/** What the number of a problem counts. */
export function recordName(format: ImportFormat): string {
  return format === 'mail' ? 'mail' : format === 'chatgpt' || format === 'claude-ai' ? 'conversation' : 'line';
}

const ADDRESS: Parameter<string> = {
  summary: 'For mail: an address of yours, whose mail is then your own words',
  value: 'address',
  read(given) {
    const address = typeof given === 'string' ? given.trim().toLowerCase() : '';
    if (/^[^\s@<>,]{1,200}@[^\s@<>,]{1,200}$/.test(address)) return address;
    throw new RangeError('one mail address, like ana@example.org');
  },
};

export const IMPORT_VERBS = {
  import: {
    summary: 'Read a ChatGPT or Claude.ai export, mail or JSON Lines, or restore an export',
    effect: 'grant',
    agentMayRun: false,
    runs: 'daemon',
    parameters: {
      file: argument(path('file', 'A file, zip or folder; its format is recognised from the content')),
      ...SETTINGS,
      me: repeated(ADDRESS),
      wait: toggle('Return only once it can be recalled (the default)'),
      watch: flag('For JSON Lines: keep reading lines that are added to the file'),
    },
    answer: 'dory-cli-import/1',
    examples: ['import chats.jsonl --domain work'],
  },
  export: {
    summary: 'Write all that Dory knows to a file, which import restores',
    effect: 'reveal',
    agentMayRun: false,
    runs: 'daemon',
    parameters: {
      file: optionalArgument(path('file', 'Where to; by default dory-export.jsonl in your home folder')),
      force: flag('Replace the file if it exists'),
    },
    answer: 'dory-cli-export/1',
    examples: ['export memory.jsonl'],
  },
} as const satisfies Verbs;

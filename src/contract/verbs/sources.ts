import { DOMAINS } from '../labels.ts';
import { argument, choice, flag, path, repeated, required, text, toggle } from '../parameters.ts';
import { REVEAL, type Verbs } from '../verb.ts';

/** The kinds that `source connect` knows where to find. */
export const CONNECTABLE = ['claude-code'] as const;
export type Connectable = (typeof CONNECTABLE)[number];

export const SETTINGS = {
  domain: choice(DOMAINS, 'Give all of it this domain; topics are still detected'),
  contained: toggle('Known to Dory and never said (the default for journals and notes vaults)'),
};
const SOURCE = argument(text('source-id', 'From source status'));

export const SOURCE_VERBS = {
  'source connect': {
    summary: "Read an assistant's transcripts, and keep reading",
    effect: 'grant',
    agentMayRun: true,
    runs: 'daemon',
    prepared: true,
    parameters: {
      kind: required(choice(CONNECTABLE, 'Whose transcripts')),
      path: path('folder', "The assistant's own folder, if it is not in the usual place"),
      skip: repeated(path('folder', 'Leave out the conversations held in this project; replaces the earlier list')),
      skipNone: flag('Read the projects that were skipped'),
      ...SETTINGS,
    },
    answer: 'dory-cli-source/1',
    examples: ['source connect --kind claude-code'],
  },
  'source add-root': {
    summary: 'Read the Markdown and text in a folder, and keep reading',
    effect: 'grant',
    agentMayRun: false,
    runs: 'daemon',
    parameters: { folder: argument(path('folder', 'The folder')), ...SETTINGS },
    answer: 'dory-cli-source/1',
    examples: ['source add-root ~/work/shop --domain work', 'source add-root ~/Journal'],
  },
  'source set': {
    summary: "Change a source's domain or containment",
    effect: 'widen',
    mayNarrow: true,
    agentMayRun: false,
    runs: 'daemon',
    parameters: { sourceId: SOURCE, ...SETTINGS },
    answer: 'dory-cli-source/1',
    examples: ['source set <source-id> --contained'],
  },
  'source remove': {
    summary: 'Stop reading a source and saying what came from it',
    effect: 'narrow',
    agentMayRun: true,
    runs: 'daemon',
    parameters: { sourceId: SOURCE },
    answer: 'dory-cli-source/1',
    examples: ['source remove <source-id>'],
  },
  'source status': {
    summary: 'List sources, with what was read and skipped',
    effect: 'read',
    agentMayRun: true,
    runs: 'daemon',
    parameters: { reveal: REVEAL },
    answer: 'dory-cli-sources/1',
    examples: ['source status'],
  },
  remember: {
    summary: 'Tell Dory something in your own words',
    effect: 'grant',
    agentMayRun: false,
    runs: 'daemon',
    parameters: { text: argument(text('text', 'The statement', 20_000)), domain: SETTINGS.domain },
    answer: 'dory-cli-remember/1',
    examples: ['remember "I prefer pnpm to npm" --domain work'],
  },
} as const satisfies Verbs;

import { DOMAINS } from '../labels.ts';
import { argument, choice, flag, path, repeated, required, text, toggle } from '../parameters.ts';
import { REVEAL, type Verbs } from '../verb.ts';

/** The assistants whose transcripts Dory reads. */
export const CONNECTABLE = ['claude-code', 'codex', 'gemini-cli', 'cursor'] as const;
export type Connectable = (typeof CONNECTABLE)[number];

export function isConnectable(kind: string): kind is Connectable {
  return (CONNECTABLE as readonly string[]).includes(kind);
}

export const SETTINGS = {
  domain: choice(DOMAINS, 'Give all of it this domain; topics are still detected'),
  contained: toggle('Known to Dory and never said (the default for journals and notes vaults)'),
};
const SOURCE = argument(text('source-id', 'From source status'));

export const SOURCE_VERBS = {
  'source connect': {
    summary: "Read an assistant's transcripts or a Notion workspace, and keep reading",
    effect: 'grant',
    agentMayRun: true,
    runs: 'daemon',
    prepared: true,
    parameters: {
      kind: required(choice([...CONNECTABLE, 'notion'], 'From source registry')),
      path: path('folder', "The assistant's own folder, if it is not in the usual place"),
      editorStore: path('file', "Cursor's state.vscdb, if it is not in the usual place"),
      skip: repeated(path('folder', 'Leave out the conversations held in this project; replaces the earlier list')),
      skipNone: flag('Read the projects that were skipped'),
      workspace: text('name', 'Your name for a further Notion workspace', 60),
      baseUrl: text('url', "A server that stands in for Notion's; it is sent the token", 200),
      ...SETTINGS,
    },
    answer: 'dory-cli-source/1',
    examples: ['source connect --kind claude-code', 'source connect --kind notion --json'],
  },
  'source authorize': {
    summary: 'Give a Notion source a new token, pasted when approving',
    effect: 'grant',
    agentMayRun: false,
    runs: 'daemon',
    parameters: { sourceId: SOURCE },
    answer: 'dory-cli-source/1',
    examples: ['source authorize <source-id>'],
  },
  'source discover': {
    summary: 'Look for transcripts, notes vaults and exports on this machine; reads none of them',
    effect: 'reveal',
    agentMayRun: false,
    runs: 'daemon',
    prepared: true,
    waits: true,
    parameters: { in: repeated(path('folder', 'Look here too')) },
    answer: 'dory-cli-source-discover/1',
    examples: ['source discover'],
  },
  'source registry': {
    summary: 'List the kinds of source that this build reads, and what each needs',
    effect: 'read',
    agentMayRun: true,
    runs: 'client',
    parameters: {},
    answer: 'dory-cli-source-registry/1',
    examples: ['source registry'],
  },
  'source add-root': {
    summary: 'Read the documents and your commit messages in a folder, and keep reading',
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
  'source pause': {
    summary: 'Stop reading a source; what came from it is still said',
    effect: 'narrow',
    agentMayRun: true,
    runs: 'daemon',
    parameters: { sourceId: SOURCE },
    answer: 'dory-cli-source/1',
    examples: ['source pause <source-id>'],
  },
  'source disable': {
    summary: 'Stop reading a source and saying what came from it, until it is resumed',
    effect: 'narrow',
    agentMayRun: true,
    runs: 'daemon',
    parameters: { sourceId: SOURCE },
    answer: 'dory-cli-source/1',
    examples: ['source disable <source-id>'],
  },
  'source resume': {
    summary: 'Read and say a paused or disabled source again',
    effect: 'widen',
    agentMayRun: false,
    runs: 'daemon',
    parameters: { sourceId: SOURCE },
    answer: 'dory-cli-source/1',
    examples: ['source resume <source-id>'],
  },
  'source remove': {
    summary: 'Stop reading a source and saying what came from it, and drop its token',
    effect: 'narrow',
    agentMayRun: true,
    runs: 'daemon',
    parameters: { sourceId: SOURCE },
    answer: 'dory-cli-source/1',
    examples: ['source remove <source-id>'],
  },
  'source status': {
    summary: 'List sources, with their progress, the dates they cover and what they skipped',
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

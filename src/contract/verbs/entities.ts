import { ENTITY_TYPES } from '../labels.ts';
import { argument, choice, count, text } from '../parameters.ts';
import { REVEAL, type Verbs } from '../verb.ts';

const READ = { effect: 'read', agentMayRun: true, runs: 'daemon' } as const;

export const ENTITY_VERBS = {
  'entity list': {
    ...READ,
    inSandbox: true,
    summary: 'List people, projects, tools and places, the most mentioned first',
    parameters: {
      type: choice(ENTITY_TYPES, 'Only this type'),
      text: text('words', 'Only those with this in a name or an alias', 200),
      limit: count('At most this many (default 50)', 1, 1000),
      reveal: REVEAL,
    },
    answer: 'dory-cli-entities/1',
    examples: ['entity list', 'entity list --type person'],
  },
  'entity show': {
    ...READ,
    inSandbox: true,
    summary: "An entity's aliases and links, and what was said of it",
    parameters: { entity: argument(text('entity', 'Its name, an alias or its id', 200)), reveal: REVEAL },
    answer: 'dory-cli-json/2',
    examples: ['entity show <entity>'],
  },
  'graph census': {
    ...READ,
    inSandbox: true,
    summary: 'Count entities and links by type',
    parameters: { reveal: REVEAL },
    answer: 'dory-cli-census/1',
    examples: ['graph census'],
  },
} as const satisfies Verbs;

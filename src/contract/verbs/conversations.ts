import { argument, count, endOfPeriod, flag, text } from '../parameters.ts';
import { REVEAL, type Verbs } from '../verb.ts';

const READ = { effect: 'read', agentMayRun: true, runs: 'daemon' } as const;
const ID = argument(text('id', "The client's own id of the conversation, or the id of one of its atoms"));

export const BEFORE = count('How many lines to read before the line', 0, 100);
export const AFTER = count('How many lines to read after the line', 0, 100);

export const CONVERSATION_VERBS = {
  'conversation list': {
    ...READ,
    inSandbox: true,
    summary: "List the working folder's conversations, the latest first",
    parameters: {
      project: text('project', "This project's instead: its name, folder or id"),
      all: flag('Those of every project, and of none'),
      since: endOfPeriod('first', 'Only those with a line on or after this day or moment'),
      until: endOfPeriod('last', 'Only those with a line on or before this day or moment'),
      file: text('path', 'Only those that changed this file, in any clone: a path, or a bare name', 4096),
      limit: count('Rows a page (default 20)', 1, 200),
      cursor: text('cursor', 'Continue from the `next_cursor` of the page before'),
      reveal: REVEAL,
    },
    answer: 'dory-cli-conversations/1',
    examples: ['conversation list', 'conversation list --all --since 2026-03-01', 'conversation list --file src/db.ts'],
  },
  'conversation show': {
    ...READ,
    inSandbox: true,
    summary: "A conversation's requests, outcomes, commits and files, or the lines around one of its atoms",
    parameters: {
      id: ID,
      around: text('atom-id', 'Read around this atom instead'),
      before: BEFORE,
      after: AFTER,
      maxTokens: count('The token budget (default 2000 for the outline)', 400, 100_000),
      reveal: REVEAL,
    },
    answer: 'dory-cli-conversation/1',
    examples: ['conversation show <conversation-id>', 'conversation show <conversation-id> --around <atom-id>'],
  },
  'conversation resume': {
    ...READ,
    summary: "Print the client's own command that takes a conversation up again, and its folder",
    parameters: { id: ID, reveal: REVEAL },
    answer: 'dory-cli-resume/1',
    examples: ['conversation resume <conversation-id>'],
  },
} as const satisfies Verbs;

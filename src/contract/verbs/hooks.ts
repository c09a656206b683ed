import {
  argument,
  assistant,
  choice,
  flag,
  number,
  optionalArgument,
  type Parameter,
  repeated,
  required,
  text,
} from '../parameters.ts';
import type { Verbs } from '../verb.ts';

/** The hook sends no more of a prompt, a command or its output than this. */
export const LONGEST_PROMPT = 20_000;

/**
 * `start`: the context is new or was compacted. `resume`: it is kept. `turn`: a prompt, from a client with no start.
 * `failure`: a command has failed.
 */
const MOMENTS = ['start', 'resume', 'prompt', 'turn', 'failure'] as const;
export type Moment = (typeof MOMENTS)[number];

/** A client passes an empty argument when the person typed nothing after the command. */
const WORDS: Parameter<string> = { summary: 'The question, or the name never to say', value: 'words', read: String };

export const HOOK_VERBS = {
  hook: {
    summary: "Answer an assistant's hook event on standard input; it always exits 0",
    effect: 'read',
    agentMayRun: true,
    runs: 'client',
    parameters: {
      event: optionalArgument(text('event', 'The event, if standard input does not name it')),
      assistant: assistant('Who is asking (default: judged from the event)'),
    },
    answer: null,
    examples: ['hook SessionStart --assistant claude-code'],
  },
  'hook context': {
    summary: 'The lines for one moment of a conversation',
    effect: 'read',
    agentMayRun: true,
    runs: 'internal',
    inSandbox: true,
    parameters: {
      moment: required(choice(MOMENTS, 'Where the conversation stands')),
      prompt: text('text', 'What the person typed', LONGEST_PROMPT),
      command: text('text', 'The command that failed', LONGEST_PROMPT),
      output: text('text', 'What it printed', LONGEST_PROMPT),
      until: number('ms', 'When the hook gives up, in milliseconds since 1970', 0, Number.MAX_SAFE_INTEGER),
    },
    answer: 'dory-hook-context/1',
    examples: [],
  },
  slash: {
    summary: "Answer one of the /dory commands, in text for the assistant's model",
    effect: 'narrow',
    agentMayRun: true,
    runs: 'client',
    parameters: {
      name: argument(choice(['recall', 'task', 'status', 'last', 'never'], 'The command')),
      words: optionalArgument(repeated(WORDS)),
      assistant: assistant('Who is asking (default cli)'),
      all: flag('With never: keep the name from every assistant, not only this one'),
    },
    answer: null,
    examples: [
      'slash recall which database did we choose --assistant claude-code',
      'slash task --assistant claude-code',
      'slash status --assistant claude-code',
      'slash last --assistant claude-code',
      'slash never "Project Kestrel" --assistant claude-code',
    ],
  },
} as const satisfies Verbs;

import { DOMAINS } from '../labels.ts';
import { argument, assistant, choice, count, optionalArgument, text, toggle } from '../parameters.ts';
import { REVEAL, type Verbs } from '../verb.ts';

const LONGEST_WORDS = 2000;

/** Without approval a change is the caller's own, like an assistant's note, and so widens nothing. */
const CHANGE = {
  effect: 'install',
  agentMayRun: true,
  runs: 'daemon',
  prepared: true,
  ownWords: true,
  answer: 'dory-cli-task/1',
} as const;
const WHOSE = {
  mine: { ...toggle('As your own act, once you approve (the default at a terminal)'), effect: 'grant' },
  assistant: assistant('As the act of this assistant (default cli)'),
} as const;
const WORDED = {
  ...WHOSE,
  domain: { ...choice(DOMAINS, 'The domain of your words; it implies --mine'), effect: 'grant' },
} as const;

const which = (otherwise: string): ReturnType<typeof text> =>
  optionalArgument(text('task', `Its atom id, or some of its words (default: ${otherwise})`, LONGEST_WORDS));

export const CONTINUITY_VERBS = {
  'task show': {
    summary: "Show the working folder's holds, active task, decisions and lessons",
    effect: 'read',
    agentMayRun: true,
    runs: 'daemon',
    inSandbox: true,
    parameters: { archive: count('How many earlier tasks to list (default 5)', 0, 50), reveal: REVEAL },
    answer: 'dory-cli-task/1',
    examples: ['task show', 'task show --archive 20'],
  },
  'task start': {
    ...CHANGE,
    inSandbox: true,
    summary: 'Make this the active task',
    parameters: { text: argument(text('text', 'The task, word for word', LONGEST_WORDS)), ...WORDED },
    examples: ['task start "Move the checkout to the new payments API"'],
  },
  'task hold': {
    ...CHANGE,
    inSandbox: true,
    summary: 'Put the active task, or something else, on hold',
    parameters: {
      text: optionalArgument(text('text', 'Why the active task waits; or, with --reason, what waits', LONGEST_WORDS)),
      reason: text('text', 'Why it waits', LONGEST_WORDS),
      ...WORDED,
    },
    examples: ['task hold "waiting for the sandbox keys"', 'task hold "the launch email" --reason "not proofread yet"'],
  },
  'task resume': {
    ...CHANGE,
    inSandbox: true,
    summary: 'Lift a hold, or go back to a task that was set aside',
    parameters: { task: which('the latest hold'), ...WHOSE },
    examples: ['task resume', 'task resume "the checkout"'],
  },
  'task decide': {
    ...CHANGE,
    inSandbox: true,
    summary: 'Keep a decision for this project',
    parameters: { text: argument(text('text', 'The decision', LONGEST_WORDS)), ...WORDED },
    examples: ['task decide "Refunds stay on the old API"'],
  },
  'task learn': {
    ...CHANGE,
    inSandbox: true,
    summary: 'Keep a lesson for this project',
    parameters: { text: argument(text('text', 'The lesson', LONGEST_WORDS)), ...WORDED },
    examples: ['task learn "The sandbox rejects amounts under 50 cents"'],
  },
  'task done': {
    ...CHANGE,
    inSandbox: true,
    summary: 'Finish a task, and archive it',
    parameters: { task: which('the active one'), ...WHOSE },
    examples: ['task done'],
  },
  'question pin': {
    summary: "Keep a question's current answer in the caller's standing capsule",
    effect: 'install',
    agentMayRun: true,
    runs: 'daemon',
    inSandbox: true,
    parameters: {
      question: argument(text('question', 'Plain words', 500)),
      for: { ...assistant("In this assistant's capsule instead, or with `all` in every one"), effect: 'widen' },
    },
    answer: 'dory-cli-question/1',
    examples: ['question pin "which database did we choose?"'],
  },
  'question unpin': {
    summary: 'Unpin a question, and erase it',
    effect: 'narrow',
    agentMayRun: true,
    runs: 'daemon',
    inSandbox: true,
    parameters: { questionId: argument(text('question-id', 'From `question list`', 100)) },
    answer: 'dory-cli-question/1',
    examples: ['question unpin <question-id>'],
  },
  'question list': {
    summary: "List the pinned questions; only the caller's own have their words",
    effect: 'read',
    agentMayRun: true,
    runs: 'daemon',
    inSandbox: true,
    parameters: { reveal: REVEAL },
    answer: 'dory-cli-questions/1',
    examples: ['question list'],
  },
} as const satisfies Verbs;

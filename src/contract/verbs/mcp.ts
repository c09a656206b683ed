import { DOMAINS, KINDS, TOPICS } from '../labels.ts';
import { assistant, choice, flag, required, text } from '../parameters.ts';
import type { Verbs } from '../verb.ts';
import { AFTER, BEFORE } from './conversations.ts';
import { NAME } from './gate.ts';

const LINE = text('handle', 'A line that you were served: its handle (#k7f2a3) or its dory://line link', 200);
const INTERNAL = { agentMayRun: true, runs: 'internal', examples: [] } as const;

export const MCP_VERBS = {
  'mcp serve': {
    summary: 'Serve the four tools over stdio; assistants start this',
    effect: 'read',
    agentMayRun: true,
    runs: 'client',
    parameters: {
      assistant: assistant('Who is asking (default cli)'),
      readOnly: flag('Offer only the two tools that read'),
    },
    answer: null,
    examples: ['mcp serve --assistant claude-code'],
  },
  'line open': {
    ...INTERNAL,
    inSandbox: true,
    summary: "Read around a served line, or open a conversation's outline or an entity",
    effect: 'read',
    parameters: {
      ref: required(
        text('ref', "A line's handle (#k7f2a3), a conversation's id or dory://conversation link, or a name"),
      ),
      before: BEFORE,
      after: AFTER,
    },
    answer: 'dory-cli-json/2',
  },
  'capsule standing': {
    ...INTERNAL,
    inSandbox: true,
    summary: 'What is worth knowing before any question',
    effect: 'read',
    parameters: {},
    answer: 'dory-capsule/1',
  },
  // It cannot widen: the note is the assistant's own, and takes the strictest labels that it was served.
  'note add': {
    ...INTERNAL,
    inSandbox: true,
    dated: true,
    summary: "Add an assistant's note to memory",
    effect: 'install',
    parameters: {
      text: required(text('text', 'One statement that stands on its own', 2000)),
      corrects: { ...LINE, summary: 'The handle of a served line that this note corrects' },
      kind: choice(
        [...KINDS, 'hold', 'done'],
        'What sort of statement it is. task: the work that you take up, which becomes the active task. hold: what must wait, and why. done: what you finished',
      ),
    },
    answer: 'dory-mcp-note/1',
  },
  'never-say': {
    ...INTERNAL,
    inSandbox: true,
    summary: "Add a never-say rule out of an assistant's daily allowance",
    effect: 'narrow',
    parameters: {
      line: LINE,
      name: NAME,
      topic: choice([...TOPICS, ...DOMAINS], 'A whole topic or domain'),
      scope: choice(['assistant', 'this', 'all'], 'For this assistant alone (assistant or this; the default), or all'),
    },
    oneOf: ['line', 'name', 'topic'],
    answer: 'dory-cli-rule/1',
  },
} as const satisfies Verbs;

import type { Tool } from '@modelcontextprotocol/server';
import type { Client } from '../src/client/client.ts';
import type { Line } from '../src/contract/answers/fields.ts';
import { capsuleText, entityNotes, quoted } from '../src/contract/capsule-text.ts';
import { DoryError } from '../src/contract/errors.ts';
import { ruleAddedText } from '../src/contract/gate-words.ts';
import { type Answer, type DaemonVerb, readInput, VERBS } from '../src/contract/verb-table.ts';
import { argumentName, withoutEmpty } from './arguments.ts';

interface DoryTool<Name extends DaemonVerb = DaemonVerb> {
  title: string;
  description: string;
  verb: Name;
  /** The verb's parameters that the tool offers. */
  offers: string[];
  text(answer: Answer<Name>): string;
}

const tool = <Name extends DaemonVerb>(definition: DoryTool<Name>): DoryTool => definition as unknown as DoryTool;

function provenance({ handle, atom_id, said_at, domain, kind, origin }: Line): string {
  const where = [
    origin.conversation && `conversation ${quoted(origin.conversation)}`,
    origin.title && `under ${quoted(origin.title)}`,
  ];
  const facts = [`${domain} ${kind}`, `said ${said_at ?? 'at an unknown time'}`, `source ${origin.kind}`, ...where];
  return `About ${handle} (dory://memory/${atom_id}): ${facts.filter(Boolean).join('; ')}.`;
}

export function openedText(opened: Answer<'line open'>): string {
  return capsuleText(opened, [...entityNotes(opened), ...opened.lines.map(provenance)]);
}

/** The memory tools. Clients depend on there being exactly these four, and a test pins them. */
const TOOLS: Record<string, DoryTool> = {
  dory_recall: tool({
    title: 'Recall from memory',
    description:
      "Ask the person's memory: what they said in earlier conversations, with any assistant, and in their files. " +
      'Use it before you ask them to repeat a preference, a decision or a fact about their work. ' +
      'Returns dated quotations, or nothing.',
    verb: 'recall',
    offers: ['question', 'effort', 'domain'],
    text: (capsule) => capsuleText(capsule),
  }),
  dory_open: tool({
    title: 'Open a recalled line',
    description:
      'Read a line that Dory served you again, with whose words it is, its source and its exact date; ' +
      'or read what is known of a person, project, tool or place, by its name.',
    verb: 'line open',
    offers: ['ref'],
    text: openedText,
  }),
  remember_this: tool({
    title: 'Add a note to memory',
    description:
      'Keep a lasting fact, preference, decision or lesson, as a note under your own name. ' +
      "With `kind`, it also keeps this project's task, decisions and lessons for whichever assistant comes next. " +
      "To correct a line that Dory served you, give its handle as `corrects`; the person's own words stay.",
    verb: 'note add',
    offers: ['text', 'corrects', 'kind'],
    text: () => "Noted, under your name and not as the person's words.",
  }),
  dory_never_say: tool({
    title: 'Stop Dory from saying something',
    description:
      'When the person asks for it, stop Dory from saying one line, a name or a topic. Give exactly one of the three. ' +
      'You may do this three times a day, and only the person can undo it.',
    verb: 'never-say',
    offers: ['line', 'name', 'topic', 'scope'],
    text: ruleAddedText,
  }),
};

const reads = ({ verb }: DoryTool): boolean => VERBS[verb].effect === 'read';

function offered(readOnly: boolean): [string, DoryTool][] {
  return Object.entries(TOOLS).filter(([, each]) => !readOnly || reads(each));
}

export function listTools(readOnly: boolean): Tool[] {
  return offered(readOnly).map(([name, each]) => {
    const parameters = Object.entries(VERBS[each.verb].parameters).filter(([key]) => each.offers.includes(key));
    const properties = parameters.map(([key, { summary, choices }]) => [
      key,
      { type: 'string', description: summary, ...(choices && { enum: [...choices] }) },
    ]);
    return {
      name,
      title: each.title,
      description: each.description,
      inputSchema: {
        type: 'object',
        properties: Object.fromEntries(properties),
        required: parameters.filter(([, parameter]) => parameter.required).map(([key]) => key),
        additionalProperties: false,
      },
      annotations: { readOnlyHint: reads(each), destructiveHint: false, openWorldHint: false },
    };
  });
}

/** Arguments are checked here and not by the SDK, so that a wrong one is a `dory-error/2` like any other. */
export async function callTool(
  client: Client,
  readOnly: boolean,
  name: string,
  given: Record<string, unknown>,
): Promise<string> {
  const tools = new Map(offered(readOnly));
  const called = tools.get(name);
  if (!called) throw new DoryError('OPERATION_REFUSED', `This server's tools are ${[...tools.keys()].join(', ')}.`);
  if (Object.keys(given).some((key) => !called.offers.includes(key))) {
    throw new DoryError('CLI_USAGE', `${name} takes only: ${called.offers.join(', ')}.`);
  }
  const input = readInput(called.verb, withoutEmpty(given), argumentName);
  return called.text(await client.ask(called.verb, input));
}

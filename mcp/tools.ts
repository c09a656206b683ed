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

function provenance({ handle, atom_id, said_at, domain, kind, form, origin }: Line): string {
  const where = [
    origin.conversation && `conversation ${quoted(origin.conversation)}`,
    origin.title && `under ${quoted(origin.title)}`,
  ];
  const facts = [
    `${domain} ${form === 'action' ? form : kind}`,
    `said ${said_at ?? 'at an unknown time'}`,
    `source ${origin.kind}`,
    ...where,
  ];
  return `About ${handle} (dory://memory/${atom_id}): ${facts.filter(Boolean).join('; ')}.`;
}

type Opened = Answer<'line open'>;

function outlineNotes({ conversation, files = [], whole }: Opened): string[] {
  if (!conversation) return [];
  const { id, title, assistant, branches, started_at, ended_at } = conversation;
  const facts = [
    title && `titled ${quoted(title)}`,
    assistant && `with ${quoted(assistant)}`,
    branches.length > 0 && `on branch ${branches.map(quoted).join(', ')}`,
    started_at && `from ${started_at} to ${ended_at}`,
    files.length > 0 && `edited ${files.map(quoted).join(', ')}`,
  ];
  return [
    `${whole ? 'The' : 'Part of the'} outline of conversation ${quoted(id ?? '')}: ${facts.filter(Boolean).join('; ')}.`,
    'For what happened after a line, give its handle to dory_open.',
  ];
}

function furtherNotes({ further, opened }: Opened): string[] {
  const { earlier, later, outcome } = further ?? {};
  return [
    outcome && `The request ended with ${outcome}. The lines between ${later} and that one are not shown.`,
    earlier && `Read back: dory_open {"ref":"${earlier}","before":10}`,
    later && `Read on: dory_open {"ref":"${later}","after":20}`,
    opened?.outline && `The whole conversation in outline: dory_open {"ref":"${opened.outline}"}`,
  ].flatMap((note) => note ?? []);
}

export function openedText(answer: Opened): string {
  const { lines, opened, entity } = answer;
  const traced = lines.filter(({ handle }) => entity || handle === opened?.handle);
  const notes = [entityNotes(answer), traced.map(provenance), outlineNotes(answer), furtherNotes(answer)];
  return capsuleText(answer, notes.flat());
}

/** The memory tools. Clients depend on there being exactly these four, and a test pins them. */
const TOOLS: Record<string, DoryTool> = {
  dory_recall: tool({
    title: 'Recall from memory',
    description:
      "Search the person's past work, with any assistant, and their files: commands that were run and how they ended, " +
      'errors and their fixes, edited files, commits, decisions and preferences. Use it before you work out a command ' +
      'or debug an error that may have come up before, and before you ask the person to repeat themselves. Ask plainly ' +
      '("how did we run the migrations?", "where did we stop?"), or give the line of an error or the name of a file. ' +
      'Returns dated lines under handles, or nothing. A line is only a way in: give its handle to dory_open to read on.',
    verb: 'recall',
    offers: ['question', 'effort', 'domain'],
    text: (capsule) => capsuleText(capsule, capsule.notice ? [capsule.notice] : []),
  }),
  dory_open: tool({
    title: 'Read on from a recalled line',
    description:
      'Read on from a line that dory_recall found. With its handle (#k7f2a3) alone, you get the rest of its message, ' +
      'a little before it, what followed and how the request ended: from an error to its fix. Give `before` or `after` ' +
      "for that many lines instead. With dory://conversation/k7f2a3 or a conversation's id, you get the outline of " +
      'the conversation: requests, outcomes, commits and edited files. With the name of a person, project, tool or ' +
      'place, you get what is known of it.',
    verb: 'line open',
    offers: ['ref', 'before', 'after'],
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
    const properties = parameters.map(([key, { summary, choices, range }]) => [
      key,
      { type: range ? 'integer' : 'string', description: summary, ...range, ...(choices && { enum: [...choices] }) },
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

export function isTool(name: string): boolean {
  return Object.hasOwn(TOOLS, name);
}

export function toolsText(readOnly: boolean): string {
  const names = offered(readOnly).map(([name]) => name);
  return `This server's tools are ${names.join(', ')}.`;
}

/** Arguments are checked here and not by the SDK, so that a wrong one is a `dory-error/2` like any other. */
export async function callTool(
  client: Client,
  readOnly: boolean,
  name: string,
  given: Record<string, unknown>,
): Promise<string> {
  const called = new Map(offered(readOnly)).get(name);
  if (!called) throw new DoryError('OPERATION_REFUSED', toolsText(readOnly));
  if (Object.keys(given).some((key) => !called.offers.includes(key))) {
    throw new DoryError('CLI_USAGE', `${name} takes only: ${called.offers.join(', ')}.`);
  }
  const input = readInput(called.verb, withoutEmpty(given), argumentName);
  return called.text(await client.ask(called.verb, input));
}

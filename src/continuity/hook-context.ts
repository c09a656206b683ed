import { setImmediate } from 'node:timers/promises';
import { DoryError } from '../contract/errors.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import type { Audience } from '../gate/audience.ts';
import { DEFAULT_TOKENS, withCorrections, withinBudget } from '../gate/capsule.ts';
import type { Gate } from '../gate/gate.ts';
import { atomIdsOf } from '../gate/ledger.ts';
import { say } from '../gate/say.ts';
import type { Searching } from '../gate/searching.ts';
import type { Memory } from '../memory/memory.ts';
import { withoutOwnOutput } from '../text/own-output.ts';
import { scrubSecrets } from '../text/secrets/scrub.ts';
import { statementOf } from '../text/statement.ts';
import { linesForFailure, linesForPrompt } from './prompt-lines.ts';
import { atomsOf, type Sheet, type SheetEntry, saySheet } from './sheet.ts';
import { bytesOf, MOST_BYTES, type Standing } from './standing.ts';

/**
 * The ledger records a hook's disclosures under these verbs. A start empties the conversation's context, so what
 * was said before it no longer counts as heard.
 */
const START = 'hook start';

const STANDING = 'hook standing';

const PROMPT = 'hook prompt';

const FAILURE = 'hook failure';

const MOST_LINES = 3;

/** Of a long prompt, this much of each end is searched for: what lies between is usually pasted. */
const PROMPT_END = 600;

/** The search stops this long before the hook's deadline, which leaves time to record the disclosure and reply. */
const REPLY_MS = 15;

/** What a conversation has been told since its context was last emptied. */
function heardIn(gate: Gate, { conversation, names }: Audience): { atoms: number[]; standing: boolean } {
  const all = gate.ledger
    .inConversation(conversation)
    .filter(({ assistant, route, verb }) => (route === 'cli' ? verb === 'recall' : names.includes(assistant)));
  const start = all.findLastIndex(({ verb }) => verb === START);
  const entries = all.slice(Math.max(0, start));
  return {
    atoms: [...new Set(entries.flatMap(atomIdsOf))].flatMap((id) => gate.memory.atoms.numberOf(id) ?? []),
    standing: entries.some(({ verb }) => verb === START || verb === STANDING),
  };
}

/** Whether an atom would be news: not heard already in any copy, not the prompt, and not a turn of this conversation. */
function newsFor(gate: Gate, audience: Audience, heard: number[], prompt: string): (n: number) => boolean {
  const { atoms } = gate.memory;
  const known = new Set([
    statementOf(prompt),
    ...heard.filter(gate.hears(audience)).map((n) => atoms.read(n).statement),
  ]);
  return (n) => {
    const { statement, text, conversation } = atoms.read(n);
    const own = conversation !== null && conversation === audience.conversation;
    return !own && !known.has(statement) && !prompt.includes(text);
  };
}

function questionIn(prompt: string): string {
  const text = scrubSecrets(prompt);
  return text.length <= 2 * PROMPT_END ? text : `${text.slice(0, PROMPT_END)}\n${text.slice(-PROMPT_END)}`;
}

/** The best few. A line comes with its corrections or not at all. */
function fewLines(gate: Gate, audience: Audience, ranked: number[], wanted: (n: number) => boolean): number[] {
  const { memory } = gate;
  const reach = gate.atomsFor(audience);
  let chosen: number[] = [];
  for (const n of ranked) {
    if (chosen.length === MOST_LINES) break;
    if (!reach.has(n) || !wanted(n)) continue;
    const more = withCorrections(memory, [...chosen, n], reach);
    if (more.length <= MOST_LINES && withinBudget(memory, more, DEFAULT_TOKENS).length === more.length) chosen = more;
  }
  return chosen;
}

/** The standing capsule without what the conversation has heard. If one task is news, all are said, to be read together. */
function unheard({ entries, holds }: Sheet, isNews: (n: number) => boolean): Sheet {
  const isTask = ({ part }: SheetEntry): boolean => part === 'hold' || part === 'active' || part === 'interrupted';
  const news = entries.filter((entry) => atomsOf(entry).some(isNews));
  return { holds, entries: entries.filter((entry) => news.includes(entry) || (isTask(entry) && news.length > 0)) };
}

/** The prompt's lines take the room that the standing capsule leaves, so the hook never drops a line that is on record. */
function inRoomLeft(memory: Memory, standing: number[], lines: number[]): number[] {
  let left = standing.reduce((room, n) => room - bytesOf(memory, n), MOST_BYTES);
  return lines.filter((n) => {
    const cost = bytesOf(memory, n);
    if (cost > left) return false;
    left -= cost;
    return true;
  });
}

/**
 * What a hook is given: the standing capsule where a conversation opens, the few lines that bear on its prompt, or the
 * fix for a command that has failed.
 */
export async function hookContext(
  parts: Searching & { standing: Standing },
  audience: Audience,
  { moment, prompt = '', command = '', output = '', until }: Input<'hook context'>,
  cancel: AbortSignal,
): Promise<Answer<'hook context'>> {
  const { gate } = parts;
  const { memory } = gate;
  const nothing = { disclosure_ref: null, lines: [] };
  const abandoned = (): boolean => cancel.aborted || Date.now() > (until ?? Infinity) - REPLY_MS;
  if (moment === 'failure') {
    const fix = withinBudget(memory, linesForFailure(parts, audience, { command, output }), DEFAULT_TOKENS);
    const heard = heardIn(gate, audience).atoms;
    if (abandoned() || fix.every((n) => heard.includes(n))) return nothing;
    return saySheet(gate, audience, { holds: 0, entries: [{ part: 'fix', atoms: fix }] }, { verb: FAILURE });
  }
  if (withoutOwnOutput(prompt) !== prompt) return nothing;
  const opens =
    moment === 'turn' ? audience.conversation !== null && !heardIn(gate, audience).standing : moment !== 'prompt';
  const question = prompt && !abandoned() ? questionIn(prompt) : undefined;
  const [found, pinned] = await Promise.all([
    question ? linesForPrompt(parts, audience, { prompt, question }, until) : [],
    opens ? parts.standing.pins.answers(audience, until) : [],
  ]);
  // Lets the socket report a hook that has gone.
  await setImmediate();

  const heard = heardIn(gate, audience);
  const isNews = moment === 'start' ? () => true : newsFor(gate, audience, heard.atoms, prompt);
  const sheet = opens ? unheard(parts.standing.capsule(audience, pinned), isNews) : { holds: 0, entries: [] };
  const standing = sheet.entries.flatMap(atomsOf);
  const atoms = inRoomLeft(
    memory,
    standing,
    fewLines(gate, audience, found, (n) => !standing.includes(n) && isNews(n)),
  );
  const isLate = abandoned();
  const silent = isLate || standing.length + atoms.length === 0;

  // A compaction goes on record even without lines, or what it dropped would count as heard for ever.
  const isEmptied = silent && moment === 'start' && heard.atoms.length > 0;
  const emptied = isEmptied ? say(gate, audience, { verb: START, atoms: [] }).ref : null;
  // An empty answer would tell the hook that there are no holds.
  if (isLate && opens) throw new DoryError('DAEMON_NOT_READY', 'The standing capsule was not ready in time.');
  if (silent) return { disclosure_ref: emptied, lines: [] };
  const verb = moment === 'start' ? START : standing.length > 0 ? STANDING : PROMPT;
  const keepsPrompt =
    atoms.length > 0 && !memory.sources.all().some((source) => memory.boundaries.isSkipped(source, audience.path));
  const said = saySheet(gate, audience, sheet, { verb, atoms, question: keepsPrompt ? question : undefined });
  return standing.length > 0 ? said : { ...said, state: undefined };
}

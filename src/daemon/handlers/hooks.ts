import { basename } from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { quoted } from '../../contract/capsule-text.ts';
import type { Effort } from '../../contract/labels.ts';
import type { Audience } from '../../gate/audience.ts';
import { DEFAULT_TOKENS, inCurrentProject, standingAtoms, withCorrections, withinBudget } from '../../gate/capsule.ts';
import { atomIdsOf } from '../../gate/ledger.ts';
import { say } from '../../gate/say.ts';
import { isSkipped } from '../../memory/places.ts';
import { scrubSecrets } from '../../memory/secrets/scrub.ts';
import { statementOf } from '../../memory/statement.ts';
import { withoutOwnOutput } from '../../sources/own-output.ts';
import type { Handlers } from '../handler.ts';
import type { Core } from '../services.ts';

/** The ledger's verbs. Nothing said before a start is still in the conversation's context. */
const START = 'hook start';
const STANDING = 'hook standing';
const PROMPT = 'hook prompt';

const MOST_LINES = 3;
/** Enough to leave three once the conversation's own turns and what it has heard are taken out. */
const CANDIDATES = 24;
/** Of a long prompt, this much of each end is searched for: what lies between is usually pasted. */
const PROMPT_END = 600;
/** Before the hook gives up: the time to record and reply, and the time to search by keywords as well. */
const REPLY_MS = 15;
const KEYWORDS_MS = 70;
/** Clients cut a hook's context near 10,000 characters. With the frame and the reply's JSON this stays under 9,000. */
const MOST_BYTES = 8500;
const LINE_BYTES = 100;

/** What a conversation has been told since its context was last emptied. */
function heardIn({ gate, memory }: Core, { conversation, names }: Audience): { atoms: number[]; standing: boolean } {
  const all = gate.ledger
    .inConversation(conversation)
    .filter(({ assistant, route, verb }) => (route === 'cli' ? verb === 'recall' : names.includes(assistant)));
  const start = all.findLastIndex(({ verb }) => verb === START);
  const entries = all.slice(Math.max(0, start));
  return {
    atoms: [...new Set(entries.flatMap(atomIdsOf))].flatMap((id) => memory.atoms.numberOf(id) ?? []),
    standing: entries.some(({ verb }) => verb === START || verb === STANDING),
  };
}

/** Whether an atom would be news: not heard already in any copy, not the prompt, and not a turn of this conversation. */
function newsFor(core: Core, audience: Audience, heard: number[], prompt: string): (n: number) => boolean {
  const { atoms } = core.memory;
  const known = new Set([
    statementOf(prompt),
    ...heard.filter(core.gate.hears(audience)).map((n) => atoms.read(n).statement),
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

/** By keywords alone if the model is still loading, or busy, when time runs short. */
async function search(core: Core, audience: Audience, question: string, until: number | undefined): Promise<number[]> {
  const inProject = inCurrentProject(core.memory, audience);
  const query = { question, now: core.clock(), limit: CANDIDATES, relevance: 'clear', inProject } as const;
  const by = (effort: Effort): Promise<{ atoms: number[] }> =>
    core.index.search({ ...query, effort }, () => core.gate.atomsFor(audience));
  const late = until ? [setTimeout(Math.max(1, until - KEYWORDS_MS - Date.now()), null, { ref: false })] : [];
  return ((await Promise.race([by('medium'), ...late])) ?? (await by('low'))).atoms;
}

/** The best few. A line comes with its corrections or not at all. */
function fewLines(
  { memory, gate }: Core,
  audience: Audience,
  ranked: number[],
  wanted: (n: number) => boolean,
): number[] {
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

/** Measured as escaped in the reply, so that the hook never has to drop a line that is on record. */
function withinCap({ memory }: Core, atoms: number[]): number[] {
  let left = MOST_BYTES;
  return atoms.filter((n) => {
    const { text, speaker, project } = memory.atoms.read(n);
    const written = quoted([text, speaker?.slice(0, 60), project && basename(project)].join(' '));
    const cost = LINE_BYTES + Buffer.byteLength(JSON.stringify(written));
    if (cost > left) return false;
    left -= cost;
    return true;
  });
}

export const HOOK_HANDLERS: Handlers<'hook context'> = {
  'hook context': {
    async run(core, { input: { moment, prompt = '', until }, audience, cancel }) {
      const { gate, memory } = core;
      const nothing = { disclosure_ref: null, lines: [] };
      const abandoned = (): boolean => cancel.aborted || Date.now() > (until ?? Infinity) - REPLY_MS;
      if (withoutOwnOutput(prompt) !== prompt) return nothing;
      const question = prompt && !abandoned() ? questionIn(prompt) : undefined;
      const found = question ? await search(core, audience, question, until) : [];
      // Lets the socket report a hook that has gone.
      await setImmediate();

      const heard = heardIn(core, audience);
      const isNews = moment === 'start' ? () => true : newsFor(core, audience, heard.atoms, prompt);
      const opens = moment === 'turn' ? !heard.standing && audience.conversation !== null : moment !== 'prompt';
      const standing = opens ? standingAtoms(memory, audience, gate.atomsFor(audience)).filter(isNews) : [];
      const lines = fewLines(core, audience, found, (n) => !standing.includes(n) && isNews(n));
      const atoms = abandoned() ? [] : withinCap(core, [...new Set([...lines, ...standing])]);

      // A compaction goes on record even without lines, or what it dropped would count as heard for ever.
      if (atoms.length === 0 && !(moment === 'start' && heard.atoms.length > 0)) return nothing;
      const verb = moment === 'start' ? START : standing.length > 0 ? STANDING : PROMPT;
      const keepsPrompt = lines.length > 0 && !memory.sources.all().some((source) => isSkipped(source, audience.path));
      const { ref, rows } = say(gate, audience, {
        verb,
        atoms,
        question: keepsPrompt ? question : undefined,
        handles: true,
      });
      return { disclosure_ref: ref, lines: [...rows.values()] };
    },
  },
};

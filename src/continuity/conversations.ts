import type { ConversationRow } from '../contract/answers/conversations.ts';
import type { AtomRow, Line, Said, Withholding } from '../contract/answers/fields.ts';
import { anyoneRuns, DoryError } from '../contract/errors.ts';
import { commandText, plainJson, shellWord } from '../contract/plain-text.ts';
import { isConnectable, traitsOf } from '../contract/source-kinds.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import type { Audience } from '../gate/audience.ts';
import { withCorrections } from '../gate/capsule.ts';
import { openCursor, sealCursor } from '../gate/cursor.ts';
import type { Gate } from '../gate/gate.ts';
import { findAtom } from '../gate/references.ts';
import { type Saying, say } from '../gate/say.ts';
import { counts, withholdingsFor } from '../gate/withholdings.ts';
import type { Spelling } from '../memory/graph.ts';
import { iso } from '../platform/clock.ts';
import type { RecallIndex } from '../recall/recall-index.ts';
import { namesATopic } from '../text/labels/titles.ts';
import { namesWork } from '../text/substance.ts';
import { filtersFor, matchesOf } from './conversation-filters.ts';
import { type Excerpt, OUTLINE_TOKENS, outlineOf, readAround } from './excerpts.ts';
import { Timeline } from './timeline.ts';

const LINK = 'dory://conversation/';
const LONGEST_TITLE = 80;
/** An id that began with a dash would be taken for one of the client's flags. */
const CLIENT_ID = /^\w[\w.:-]*$/;

/** What is to be said of a conversation, and its row once that has been. */
interface Description {
  atoms: number[];
  names: Spelling[];
  grounds: number[];
  row(saying: Saying<AtomRow>): ConversationRow;
}

function spelling(atom: number, text: string): Spelling {
  return { key: '', atom, text };
}

/** Nothing waits between choosing an atom in reach and saying it, so the gate cannot have held it back. */
function present<Value>(said: Value | undefined): Value {
  if (said === undefined) throw new DoryError('INTERNAL', 'A line was used that had not been said.');
  return said;
}

function shortened(prompt: string): string {
  const characters = [...prompt.replace(/\s+/g, ' ')];
  if (characters.length <= LONGEST_TITLE) return characters.join('');
  return `${characters
    .slice(0, LONGEST_TITLE)
    .join('')
    .replace(/ \S{0,20}$/, '')}…`;
}

function decoded(name: string): string {
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

/** Where the reader of an excerpt can go on from, by the handles that it was given. */
export function furtherOf(excerpt: Excerpt, { rows }: Saying<Line>): NonNullable<Answer<'line open'>['further']> {
  const handleOf = (n = 0): string | null => rows.get(n)?.handle ?? null;
  return { earlier: handleOf(excerpt.earlier), later: handleOf(excerpt.later), outcome: handleOf(excerpt.outcome) };
}

/** The conversations as one audience knows them, at this moment. One with nothing in its reach does not exist. */
export class Conversations {
  readonly timeline: Timeline;
  readonly #gate: Gate;
  readonly #audience: Audience;
  readonly #withheld: ((n: number) => Withholding[]) | undefined;

  constructor({ gate, index }: { gate: Gate; index: RecallIndex }, audience: Audience) {
    this.#gate = gate;
    this.#audience = audience;
    this.#withheld = audience.hearsAll ? withholdingsFor(gate, audience) : undefined;
    this.timeline = new Timeline(gate.memory, index, gate.atomsFor(audience));
  }

  /** The atoms of the latest conversation with this id. Two imports may use the same one. */
  named(id: string): number[] | undefined {
    const { memory, survey, latestFirst } = this.timeline;
    // Finding one by its id would confirm the erased words in that id.
    if (memory.forgotten.leftOfName(id) !== id) return undefined;
    return memory.atoms
      .conversationsNamed(id)
      .map((conversation) => survey.turnsOf(conversation))
      .filter((turns) => turns.length > 0 && this.timeline.isInConversation(turns.at(-1) as number))
      .sort((first, second) => latestFirst(first.at(-1) as number, second.at(-1) as number))[0];
  }

  /** By its id, or by the handle or id of one of its lines; either may stand in a link. */
  find(reference: string): number[] {
    const id = reference.startsWith(LINK) ? decoded(reference.slice(LINK.length)) : reference;
    const named = this.named(id);
    if (named) return named;
    const n = findAtom(this.#gate, this.#audience, id);
    if (n !== undefined && this.timeline.isInConversation(n)) return this.timeline.turnsAround(n);
    throw new DoryError('NOT_FOUND', 'No conversation has that id.', {
      remediation: [anyoneRuns('read', 'conversation', 'list', '--all')],
    });
  }

  static isLink(reference: string): boolean {
    return reference.startsWith(LINK);
  }

  list(input: Input<'conversation list'>): Answer<'conversation list'> {
    const [gate, audience, timeline] = [this.#gate, this.#audience, this.timeline];
    const { filters, scope } = filtersFor({ gate, audience, timeline }, input);
    const from = input.cursor ? openCursor(gate.store, 'conversations', input.cursor) : undefined;
    const page: Description[] = [];
    let next: number | undefined;
    for (const last of timeline.survey.lastAtoms().sort(timeline.latestFirst)) {
      if ((from !== undefined && timeline.latestFirst(last, from) < 0) || !timeline.isInConversation(last)) continue;
      const turns = timeline.turnsAround(last);
      const matches = matchesOf(filters, turns);
      if (!matches) continue;
      if (page.length === (input.limit ?? 20)) {
        next = last;
        break;
      }
      const description = this.#describe(turns);
      page.push({ ...description, grounds: [...description.grounds, ...matches] });
    }
    const saying = say(gate, audience, {
      verb: 'conversation list',
      atoms: page.flatMap(({ atoms }) => atoms),
      names: page.flatMap(({ names }) => names),
      grounds: page.flatMap(({ grounds }) => grounds),
    });
    return {
      disclosure_ref: saying.ref,
      conversations: page.map(({ row }) => row(saying)),
      scope,
      next_cursor: next === undefined ? null : sealCursor(gate.store, 'conversations', next),
      reach: gate.summary(audience),
    };
  }

  /** Its outline, or the lines around one of its atoms. */
  show(verb: string, input: Omit<Input<'conversation show'>, 'reveal'>): Answer<'conversation show'> {
    const [gate, audience, timeline] = [this.#gate, this.#audience, this.timeline];
    const { id, around, before, after, maxTokens } = input;
    if (around === undefined && (before ?? after) !== undefined)
      throw new DoryError('CLI_USAGE', '--before and --after count from the line of --around.');
    const found = this.find(id);
    const n = around === undefined ? undefined : this.#lineIn(found, around);
    const turns = n === undefined ? found : timeline.turnsAround(n);
    const excerpt = n === undefined ? undefined : readAround(timeline, n, { before, after }, maxTokens);
    const outline = outlineOf(timeline, turns, maxTokens ?? OUTLINE_TOKENS);
    const lines = withCorrections(gate.memory, (excerpt ?? outline).atoms, timeline.survey.reach);
    const files = outline.files.map(({ atom, rest }) => spelling(atom, rest));
    const { atoms, names, grounds, row } = this.#describe(turns);
    const saying = say(gate, audience, {
      verb,
      atoms: [...new Set([...lines, ...atoms])],
      names: [...names, ...files],
      grounds,
      handles: true,
    });
    return {
      disclosure_ref: saying.ref,
      conversation: row(saying),
      files: files.flatMap((file) => saying.names.get(file) ?? []),
      lines: lines.flatMap((atom) => saying.rows.get(atom) ?? []),
      ...(excerpt ? { further: furtherOf(excerpt, saying) } : { whole: outline.whole }),
      reach: gate.summary(audience),
    };
  }

  resume(reference: string): Answer<'conversation resume'> {
    const [gate, audience] = [this.#gate, this.#audience];
    // A client looks for a conversation under the folder in which it began.
    const first = this.find(reference)[0] as number;
    const { conversation, source, sourceKind } = gate.memory.atoms.read(first);
    const machine = gate.memory.sources.get(source).options?.machine;
    const id = gate.memory.forgotten.leftOfName(conversation) ?? '';
    const { client, name } = traitsOf(sourceKind);
    if (!client || machine || !CLIENT_ID.test(id)) {
      const elsewhere = machine && `Its transcript is on ${plainJson(machine)}`;
      const why = client ? elsewhere || `${name} takes no id of that form` : 'It was imported';
      throw new DoryError('OPERATION_REFUSED', `${why}, so no command resumes this conversation.`, {
        hint: '`dory conversation show` reads it.',
      });
    }
    const { path } = this.timeline.placeOf(first);
    const argv = [...client.resumes, id];
    const folder = this.#mayName(path) ? path : null;
    const line = (folder ? `cd ${shellWord(folder)} && ` : '') + commandText(argv);
    const texts = [id, commandText(argv), line, folder ?? '', ...argv];
    const names = new Map(texts.map((text) => [text, spelling(first, text)]));
    const saying = say(gate, audience, { verb: 'conversation resume', atoms: [], names: [...names.values()] });
    const said = (text: string): Said => present(saying.names.get(present(names.get(text))));
    return {
      disclosure_ref: saying.ref,
      id: said(id),
      assistant: sourceKind,
      argv: argv.map(said),
      command: said(commandText(argv)),
      folder: folder === null ? null : said(folder),
      shell_line: said(line),
      reach: gate.summary(audience),
    };
  }

  /** A rule or a topic may cover a folder above or below the project, which no line of the conversation names. */
  #mayName(path: string): boolean {
    if (path === '' || this.#audience.hearsAll) return path !== '';
    const isWhole = this.#gate.memory.forgotten.leftOfName(path) === path;
    return isWhole && this.#gate.reach(this.#audience).allowsWords(path) && !path.split('/').some(namesATopic);
  }

  #lineIn(turns: readonly number[], reference: string): number {
    const { atoms } = this.#gate.memory;
    const nameOf = (n: number): string | null => atoms.nameOfConversation(atoms.columns.conversation[n] as number);
    const n = findAtom(this.#gate, this.#audience, reference);
    if (n !== undefined && this.timeline.isInConversation(n) && nameOf(n) === nameOf(turns[0] as number)) return n;
    throw new DoryError('NOT_FOUND', 'That conversation has no such line.');
  }

  #describe(turns: readonly number[]): Description {
    const { timeline } = this;
    const { saidAt } = timeline.columns;
    const asked = timeline.requestIn(turns) ?? turns.find((n) => timeline.isTyped(n));
    const ended = timeline.outcomeIn(turns);
    const lead = asked ?? (turns[0] as number);
    const given = timeline.done(turns, 'title').at(-1);
    const imported = timeline.memory.atoms.read(lead).title;
    const subject = turns.find((n) => timeline.isTyped(n) && namesWork(timeline.text(n))) ?? asked;
    const title = given
      ? spelling(given.atom, given.rest)
      : imported === null && subject
        ? spelling(subject, shortened(timeline.text(subject)))
        : spelling(lead, imported ?? '');
    const onBranches = new Map(timeline.done(turns, 'branch').map(({ atom, rest }) => [rest, spelling(atom, rest)]));
    const branches = [...onBranches.values()];
    const dated = turns.filter((n) => !Number.isNaN(saidAt[n]));
    const withheld = this.#withheld && { withheld: counts(turns.flatMap(this.#withheld)) };
    const timeOf = (n: number | undefined): string | null => (n ? iso(saidAt[n] as number) : null);
    return {
      atoms: [lead, ...(ended ? [ended] : [])],
      names: [title, ...branches],
      grounds: [...dated.slice(0, 1), ...dated.slice(-1), ...turns.slice(-1)],
      row({ rows, names }) {
        const { origin, project, atom_id } = present(rows.get(lead));
        const quote = (n = 0): ConversationRow['asked'] => {
          const row = rows.get(n);
          return row ? { atom_id: row.atom_id, text: row.text, said_at: row.said_at } : null;
        };
        return {
          id: origin.conversation,
          atom_id,
          title: names.get(title) || null,
          project,
          branches: branches.flatMap((branch) => names.get(branch) ?? []),
          assistant: isConnectable(origin.kind) ? origin.kind : (rows.get(ended ?? 0)?.speaker ?? null),
          source: origin.source,
          source_kind: origin.kind,
          started_at: timeOf(dated[0]),
          ended_at: timeOf(dated.at(-1)),
          asked: quote(asked),
          ended: quote(ended),
          ...withheld,
        };
      },
    };
  }
}

import { requireEnrolment } from '../consent/signature.ts';
import type { Note } from '../continuity/task-plans.ts';
import { CLI } from '../contract/assistants.ts';
import type { Domain, Kind } from '../contract/labels.ts';
import { clientOf, isConnectable, type KindOf } from '../contract/source-kinds.ts';
import { UNNAMED_CONVERSATION } from '../contract/wire.ts';
import type { Audience } from '../gate/audience.ts';
import type { Gate } from '../gate/gate.ts';
import { atomIdsOf } from '../gate/ledger.ts';
import type { Memory } from '../memory/memory.ts';
import type { Tie } from '../memory/places.ts';
import type { Source } from '../memory/sources.ts';
import { type Clock, HOUR } from '../platform/clock.ts';
import type { Shown } from '../sources/message.ts';
import { newId } from '../store/ids.ts';
import type { Store, Transaction } from '../store/store.ts';
import { CONTAINED } from '../text/labels/bits.ts';
import { everyPhrase } from '../text/phrases.ts';
import { noteRestates } from '../text/restating.ts';
import { indexTerms } from '../text/terms.ts';
import { draftOf } from './drafts.ts';
import type { Intake, Kept } from './intake.ts';
import { ReaderThread } from './reading/reader-thread.ts';

export interface TellingParts {
  memory: Memory;
  clock: Clock;
  intake: Intake;
}

export interface NotingParts extends TellingParts {
  store: Store;
  gate: Gate;
}

export interface Telling {
  text: string;
  source: Source;
  place: string | null;
  /** The assistant that wrote it. Without one, these are the person's words. */
  assistant?: string;
  inherited?: number;
  ties?: Tie[];
  domain?: Domain;
  kind?: Kind;
}

/** The source of what the person or an assistant tells Dory directly. Removing it ends only what it held. */
export function toldSource({ memory, clock }: TellingParts, kind: KindOf<'told'>): Source {
  const latest = memory.sources.find(kind, '');
  if (latest?.state === 'active') return latest;
  return memory.sources.save({
    kind,
    path: '',
    domain: null,
    contained: false,
    watched: false,
    state: 'active',
    addedAt: clock(),
  });
}

/** Keeps a statement that was told, not read. It has a ref of its own, so it never counts as a duplicate. */
export function tell(tx: Transaction, { intake, clock }: TellingParts, telling: Telling): Kept {
  const { text, source, place, assistant, inherited = 0, ties, domain, kind } = telling;
  const role = assistant ? 'assistant' : 'person';
  const draft = draftOf({
    text,
    role,
    speaker: assistant ?? null,
    at: clock(),
    conversation: null,
    ref: newId('msg'),
    title: null,
    place,
  });
  const passages = draft.passages.map((passage) => ({ ...passage, kind }));
  return intake.keep(tx, [{ ...draft, passages, inherited }], { source, ties, domain, deliberate: !assistant });
}

/** The paths that were named, and those of the documents that were quoted. */
function pathsIn(memory: Memory, { paths, phrases }: Pick<Shown, 'paths' | 'phrases'>, folder: string): string[] {
  return [...paths, ...memory.sightings.quotations.documentsWith(phrases, folder)];
}

/**
 * The paths that the audience's own tools have been at in this conversation, as far as a connected transcript shows.
 * It is null if a transcript is there and cannot be read, since they could then have been anywhere.
 */
async function touchedBy(memory: Memory, { names, conversation, path: folder }: Audience): Promise<string[] | null> {
  if (conversation === null || conversation.startsWith(UNNAMED_CONVERSATION)) return [];
  const paths: string[] = [];
  const thread = new ReaderThread();
  try {
    // Any assistant may pause a source, so pausing must not switch this off.
    for (const { kind, state, path } of memory.sources.own()) {
      if (!isConnectable(kind) || !clientOf(kind).namesConversations || !names.includes(kind) || state === 'removed')
        continue;
      const reply = await thread.touched({ kind, root: path, conversation });
      if ('problem' in reply) {
        if (reply.problem.cause !== 'missing') return null;
      } else if (reply.result.some((shown) => shown.overflows)) return null;
      else paths.push(...reply.result.flatMap((shown) => pathsIn(memory, shown, folder)));
    }
    return paths;
  } finally {
    await thread.stop();
  }
}

/** How long what a hook or a projection gave an assistant is taken to be still in its context. */
const PUSHED_FOR = 12 * HOUR;
const MOST_SERVED = 500;
/** What the assistant has been told in this conversation: the strictest labels, and the latest atoms. */
function servedTo({ gate, memory, clock }: NotingParts, audience: Audience): { labels: number; atoms: number[] } {
  const since = clock() - PUSHED_FOR;
  const pushed = audience.names.flatMap((name) => gate.ledger.pushedTo(name, since));
  // A shell that names no conversation may have run any of the recent reads.
  const read =
    audience.route === 'cli' && audience.conversation === null ? gate.ledger.toldTo(CLI, since, clock()) : [];
  const entries = [...pushed, ...read, ...gate.ledger.inConversation(audience.conversation)];
  const atoms = [...new Set(entries.flatMap(atomIdsOf))]
    .slice(-MOST_SERVED)
    .flatMap((id) => memory.atoms.numberOf(id) ?? []);
  const then = entries.map(({ labels }) => labels);
  const now = atoms.map((n) => memory.atoms.columns.labels[n] ?? 0);
  return { labels: [...then, ...now].reduce((bits, each) => bits | each, 0), atoms };
}

/**
 * Checks which paths the assistant's tools have touched, and returns a function that keeps a note under its name and
 * returns the note's atoms. The note takes the strictest labels of what the assistant has heard.
 */
export async function noting(
  parts: NotingParts,
  audience: Audience,
): Promise<(tx: Transaction, note: Note) => number[]> {
  const { store, memory } = parts;
  requireEnrolment(store);
  const paths = await touchedBy(memory, audience);
  const touched = (paths?.some((path) => memory.boundaries.isContainedPath(path)) ?? true) ? CONTAINED : 0;
  return (tx, { text, kind, corrected }) => {
    const served = servedTo(parts, audience);
    const quoted = pathsIn(memory, { paths: [], phrases: everyPhrase(text) }, audience.path);
    const quotes = quoted.some((path) => memory.boundaries.isContainedPath(path)) ? CONTAINED : 0;
    const terms = new Set(indexTerms(text));
    const restated = served.atoms.filter((n) => noteRestates(terms, new Set(indexTerms(memory.atoms.read(n).text))));
    const { added } = tell(tx, parts, {
      text,
      kind,
      source: toldSource(parts, 'notes'),
      place: audience.path || null,
      assistant: audience.name,
      ties: memory.sightings.beyond(
        tx,
        audience.path,
        [...(paths ?? []), ...quoted].flatMap((path) => memory.sightings.projectTie(tx, path) ?? []),
      ),
      inherited: touched | quotes | served.labels | (memory.atoms.columns.labels[corrected ?? 0] ?? 0),
    });
    for (const n of added) {
      if (corrected) memory.derivations.add(tx, n, corrected, 'corrects');
      for (const evidence of restated) memory.derivations.add(tx, n, evidence, 'restates');
    }
    return added;
  };
}

import { ROLES, type Role } from '../contract/labels.ts';
import type { Gate } from '../gate/gate.ts';
import type { HeldAtom } from '../memory/atoms.ts';
import type { Memory } from '../memory/memory.ts';
import type { Sightings } from '../memory/sightings.ts';
import type { Source } from '../memory/sources.ts';
import type { Clock } from '../platform/clock.ts';
import type { Shown } from '../sources/message.ts';
import type { Transaction } from '../store/store.ts';
import { GAP_OF_LINES } from '../text/actions.ts';
import { codeIn, withoutCode } from '../text/code-blocks.ts';
import { CONTAINED } from '../text/labels/bits.ts';
import { splitIntoPassages } from '../text/passages.ts';
import { samplePhrases } from '../text/phrases.ts';
import { digest, statementOf } from '../text/statement.ts';
import { type Draft, type DraftPassage, voiced } from './drafts.ts';
import type { Intake, Kept, Provenance } from './intake.ts';
import { ServedLines } from './served-lines.ts';

interface Parts {
  memory: Memory;
  gate: Gate;
  clock: Clock;
  intake: Intake;
}

/** What memory holds of one conversation. */
interface Conversation {
  name: string | null;
  /** By role and statement: whether another file gave it. */
  statements: Map<string, boolean>;
  /** The origins that this file gave, by ref. */
  origins: Map<string | null, string[]>;
  /** The atoms that this file had given before this reading, by ref. */
  atoms: Map<string, number[]>;
  /** The atoms that any file had given before this reading, by role and statement. */
  stated: Map<string, number[]>;
  inOtherFiles: boolean;
}

/** A paste shows the assistant whatever document it was copied from, and is kept as closely as that. */
export function shownWith({ role, passages, shown }: Draft): Shown | undefined {
  const pasted = role === 'person' ? passages.filter((passage) => passage.role !== role).map(({ text }) => text) : [];
  if (pasted.length === 0) return shown;
  const phrases = [...(shown?.phrases ?? []), ...samplePhrases(pasted.join('\n'))];
  return { paths: [], overflows: false, disclosures: [], ...shown, phrases };
}

function wholeOf({ passages }: Draft): string {
  return passages.map(({ text }) => text).join('\n\n');
}

/** The passages that a reply has without its code. There are none for a reply that has no code. */
function proseOf(draft: Draft): string[] {
  const whole = wholeOf(draft);
  const prose = withoutCode(whole).replace(GAP_OF_LINES, '');
  return prose === whole ? [] : splitIntoPassages(prose);
}

/** A reply that was stored before actions were read lacks its blocks of code. Each becomes a passage of its own. */
function codeOf(draft: Draft): DraftPassage[] {
  const [first] = draft.passages as [DraftPassage];
  return codeIn(wholeOf(draft)).map((text) => ({
    ...voiced(text, draft.title, first),
    origin: digest(first.origin, text),
  }));
}

/**
 * The way into memory for one reading of a transcript. A conversation can lie in several files, as a transcript and
 * its history or its archived copy, and is kept once. A reply is kept only for what it adds, as closely as what the
 * assistant was shown.
 */
export class Turns {
  readonly #parts: Parts;
  readonly #file: number;
  #conversation: Conversation | undefined;
  #served: ServedLines | undefined;
  #shown: ReturnType<Sightings['in']> | undefined;
  #placesAt = -1;
  /** The last atom that this reading has passed, while it goes over messages that are stored already. */
  #reached: number | undefined;
  /** The labels of the latest prompt, if that was stored before this reading. */
  #asked = 0;

  constructor(parts: Parts, file: number) {
    this.#parts = parts;
    this.#file = file;
  }

  keep(tx: Transaction, drafts: readonly Draft[], provenance: Provenance): Kept {
    const { derivations, atoms, boundaries, places, sightings, transitions } = this.#parts.memory;
    const all: Kept = { added: [], known: 0, forgotten: 0 };
    if (drafts.some(({ place }) => place === null)) places.reviewPlaceless(tx, provenance.source, false);
    for (const draft of drafts) {
      if (boundaries.isSkipped(provenance.source, draft.place)) continue;
      const { fresh, revised } = this.#fresh(tx, draft, provenance.source);
      const asked = this.#labelsOfRequest(draft);
      const held = (draft.ref !== null && this.#conversation?.atoms.get(draft.ref)) || [];
      if (held[0]) this.#reached = held[0] - 1;
      const seen = shownWith(draft);
      const { evidence, labels, ...sifted } = seen
        ? this.#sift(tx, fresh, seen)
        : { ...fresh, evidence: [], labels: 0 };
      // The pieces of an atom that was divided later lie elsewhere.
      this.#reached = held.findLast((n, at) => n - at === held[0]) ?? this.#reached;
      const passages = sifted.passages.filter((passage) => this.#admit(draft.ref, passage));
      all.known += draft.passages.length - passages.length;
      const ties = seen && passages.length > 0 ? sightings.tiesOf(tx, this.#file, draft.place) : [];
      const unclaimed = revised.length > 0 ? () => revised : undefined;
      const { added, known, forgotten } = this.#parts.intake.keep(tx, [{ ...sifted, passages }], {
        ...provenance,
        shown: { ties, labels: labels | asked },
        unclaimed,
      });
      transitions.erase(
        tx,
        revised.map(({ n }) => n),
      );
      const present = atoms.present(evidence).filter((line) => !revised.some(({ n }) => n === line));
      for (const n of added) for (const line of present) derivations.add(tx, n, line, 'restates');
      if (added.length > 0 && draft.role === 'assistant') this.#reached = undefined;
      all.added.push(...added);
      all.known += known;
      all.forgotten += forgotten;
    }
    return all;
  }

  /** What an earlier reader left out of an answer is stored far from its prompt, and a client may give neither a time. */
  #labelsOfRequest({ role, passages, at }: Draft): number {
    const { atoms, mends } = this.#parts.memory;
    if (role === 'person' && passages.length > 0)
      this.#asked = passages
        .flatMap((passage) => this.#atomsStating(passage.role, passage.statement))
        .reduce((bits, n) => bits | ((atoms.columns.labels[n] ?? 0) & ~CONTAINED), 0);
    return role === 'assistant' && this.#asked !== 0 && (at ?? 0) < (mends.upgrade?.at ?? 0) ? this.#asked : 0;
  }

  #atomsStating(role: Role, statement: string): number[] {
    return this.#conversation?.stated.get(`${ROLES.indexOf(role)} ${statement}`) ?? [];
  }

  /** The message with the passages that this file has not given yet, and the atoms that it takes the place of. */
  #fresh(tx: Transaction, draft: Draft, source: Source): { fresh: Draft; revised: HeldAtom[] } {
    if (this.#conversation?.name !== draft.conversation) this.#load(source, draft.conversation);
    const { origins, inOtherFiles } = this.#conversation as Conversation;
    // A history may not say where a prompt was typed. What its transcript left out stays out.
    if (draft.place === null && draft.ref === null && inOtherFiles)
      return { fresh: { ...draft, passages: [] }, revised: [] };
    const given = (draft.ref !== null && origins.get(draft.ref)) || [];
    // A reply that only gains its code keeps its atoms, and with them its place and all that was decided about it.
    const revises = draft.revises && !this.#lacksOnlyCode(draft);
    const gone = given.filter((origin) => revises && !draft.passages.some((passage) => passage.origin === origin));
    const held = gone.length > 0 ? this.#parts.memory.atoms.inConversation(source.id, draft.conversation) : [];
    if (gone.length > 0) this.#load(source, draft.conversation, gone);
    const unknown = draft.passages.filter(({ origin }) => !given.includes(origin));
    // An earlier build may have cut the same message in other places.
    const stored = unknown.length > 0 && !revises ? this.#storedText(draft.ref) : '';
    const passages = unknown.filter(({ text }) => !stored.includes(text.replace(/\s/g, '')));
    const isReply = draft.role === 'assistant' && !revises && passages[0]?.form === 'words';
    const prose = isReply ? this.#atomsOfReply(draft) : [];
    const isCutShort = prose[0] !== undefined && this.#parts.memory.labelQueue.isHeld(this.#file, prose[0]);
    const isStored = (draft.ref === null ? prose.length > 0 : isReply && stored !== '') && !isCutShort;
    const { atoms, transitions } = this.#parts.memory;
    // Nothing that was decided about a reply would hold for code that is stored apart from it.
    const isClosed = isStored && atoms.present(prose).some((n) => transitions.isProtected(tx, n));
    const code = (): DraftPassage[] =>
      isClosed ? [] : codeOf(draft).filter(({ text }) => !stored.includes(text.replace(/\s/g, '')));
    return {
      fresh: { ...draft, passages: isStored ? code() : passages },
      revised: held.filter(({ origin }) => gone.includes(origin)),
    };
  }

  /** The atoms of a reply that was stored while its code was left out. */
  #atomsOfReply(draft: Draft): number[] {
    if (draft.ref !== null) return this.#conversation?.atoms.get(draft.ref) ?? [];
    return proseOf(draft).flatMap((text) => this.#atomsStating('assistant', statementOf(text)));
  }

  #lacksOnlyCode(draft: Draft): boolean {
    const prose = draft.role === 'assistant' ? proseOf(draft).join('').replace(/\s/g, '') : '';
    if (prose === '') return false;
    const { atoms } = this.#parts.memory;
    const stored = atoms.present(this.#atomsOfReply(draft)).map((n) => atoms.read(n).text);
    const code = codeIn(wholeOf(draft));
    return (
      stored
        .filter((text) => !code.includes(text))
        .join('')
        .replace(/\s/g, '') === prose
    );
  }

  /** What this file had given of a message before this reading, without white space. */
  #storedText(ref: string | null): string {
    const { atoms } = this.#parts.memory;
    const held = (ref !== null && this.#conversation?.atoms.get(ref)) || [];
    return atoms
      .present(held)
      .map((n) => atoms.read(n).text.replace(/\s/g, ''))
      .join('');
  }

  /** The later date matters when the person says a thing twice in one file, or a command works again. Other repeats do not. */
  #admit(ref: string | null, { role, form, origin, statement }: DraftPassage): boolean {
    const { statements, origins } = this.#conversation as Conversation;
    const key = `${ROLES.indexOf(role)} ${statement}`;
    if (role === 'person' || form === 'action' ? statements.get(key) : statements.has(key)) return false;
    statements.set(key, false);
    if (ref !== null) origins.set(ref, [...(origins.get(ref) ?? []), origin]);
    return true;
  }

  /** Notes what was shown. Returns the message without what repeats Dory, and the labels that this puts on it. */
  #sift(tx: Transaction, draft: Draft, shown: Shown): Draft & { evidence: number[]; labels: number } {
    const { memory, gate, clock } = this.#parts;
    const touched = memory.sightings.note(tx, this.#file, shown, draft.place, this.#reached);
    // A folder may have been contained since the last reply.
    if (touched || this.#placesAt !== memory.places.version) this.#shown = undefined;
    this.#served?.addCapsules(shown.disclosures);
    if (draft.passages.length === 0) return { ...draft, evidence: [], labels: 0 };

    this.#placesAt = memory.places.version;
    this.#shown ??= memory.sightings.in(this.#file);
    const contained = this.#shown.contained ? CONTAINED : 0;
    if (draft.passages.every(({ role }) => role !== 'assistant')) return { ...draft, evidence: [], labels: contained };
    if (!this.#served) {
      this.#served = new ServedLines(gate, draft.conversation);
      this.#served.addCapsules(this.#shown.disclosures);
    }
    const until = shown.until ?? draft.at ?? clock();
    const assistant = draft.passages.find(({ role }) => role === 'assistant')?.speaker as string;
    this.#served.addUntied(assistant, shown.since ?? until, until);
    const texts = draft.passages.map(({ text }) => text);
    // An action with a line cut out would tell of something that was not done.
    const isAction = draft.passages[0]?.form === 'action';
    const { left, evidence } = isAction ? this.#served.trace(texts) : this.#served.sift(texts);
    const passages = draft.passages.flatMap((passage, at) => {
      const text = passage.role === 'assistant' ? left[at] : passage.text;
      if (!text) return [];
      return text === passage.text ? passage : { ...voiced(text, draft.title, passage), origin: passage.origin };
    });
    return { ...draft, passages, evidence, labels: this.#served.labels | contained };
  }

  #load(source: Source, name: string | null, without: readonly string[] = []): void {
    if (this.#conversation?.name !== name) this.#served = this.#shown = undefined;
    const conversation: Conversation = {
      name,
      statements: new Map(),
      origins: new Map(),
      atoms: new Map(),
      stated: new Map(),
      inOtherFiles: false,
    };
    for (const { n, file, role, ref, origin, statement } of this.#parts.memory.atoms.inConversation(source.id, name)) {
      if (without.includes(origin)) continue;
      const elsewhere = file !== this.#file;
      conversation.inOtherFiles ||= elsewhere;
      const key = `${role} ${statement}`;
      conversation.statements.set(key, elsewhere);
      if (!conversation.stated.get(key)?.push(n)) conversation.stated.set(key, [n]);
      if (elsewhere || ref === null) continue;
      conversation.origins.set(ref, [...(conversation.origins.get(ref) ?? []), origin]);
      conversation.atoms.set(ref, [...(conversation.atoms.get(ref) ?? []), n]);
    }
    this.#conversation = conversation;
  }
}

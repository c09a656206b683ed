import { isConnectable } from '../../contract/source-kinds.ts';
import type { Memory } from '../../memory/memory.ts';
import { MEND, type OldAtom, type Upgrade } from '../../memory/mends.ts';
import type { Source } from '../../memory/sources.ts';
import { repositoryOf } from '../../platform/repository.ts';
import { aboveOtherMail } from '../../sources/imports/mail-text.ts';
import { partsOfPrompt } from '../../sources/transcripts/prompts.ts';
import type { Transaction } from '../../store/store.ts';
import { actIn } from '../../text/actions.ts';
import { type Draft, type DraftPassage, voiced } from '../drafts.ts';
import { stretchesOf } from '../stretches.ts';
import { isSameVoice, type Piece, realign, squeezed, voiceOf } from './realigning.ts';

/** A message without a ref is known again by this many of its first characters. */
const HEAD = 24;

/** Makes each atom what its pieces say. The first piece that the person typed keeps the atom's id. */
function rewrite(tx: Transaction, memory: Memory, atoms: readonly OldAtom[], all: readonly Piece[][]): void {
  const { transitions } = memory;
  for (const [at, atom] of atoms.entries()) {
    const pieces = all[at] ?? [];
    const own = pieces.find(({ role }) => role === 'person') ?? pieces[0];
    if (!own) transitions.erase(tx, [atom.n]);
    else if (pieces.length > 1 || own.text !== atom.text || !isSameVoice(own, voiceOf(atom))) {
      const { title } = memory.atoms.read(atom.n);
      const [kept, ...others] = [own, ...pieces.filter((piece) => piece !== own)].map((piece) =>
        voiced(piece.text, title, piece),
      );
      if (kept) transitions.divide(tx, atom.n, kept, others);
    }
  }
}

/** What stood between two passages was not stored. A cut went to the end of a line if there was one in reach. */
function gapAfter(passage: string): string {
  if (/[.!?。]$/.test(passage)) return '\n\n';
  return passage.includes('\n', 150) || /[:}\])`]$/.test(passage) ? '\n' : ' ';
}

/** Judges the next stored prompt that an earlier Dory kept whole. Returns false once there is none. */
export function judgeStoredPrompt(tx: Transaction, memory: Memory): boolean {
  const { kind, format, atoms = [] } = memory.mends.nextToJudge() ?? {};
  if (!kind) return false;
  memory.mends.set(
    tx,
    atoms.map(({ n }) => n),
    MEND.compare,
  );
  const text = atoms.map((atom) => atom.text + gapAfter(atom.text)).join('');
  const client = isConnectable(kind) ? kind : null;
  const speakers = { person: atoms[0]?.speaker ?? null, other: null, assistant: client };
  const own =
    format === 'mail'
      ? { text: aboveOtherMail(text.split('\n')).join('\n'), form: 'words' as const }
      : { text, parts: client ? partsOfPrompt(client, text) : undefined };
  const stretches = stretchesOf({ ...own, role: 'person' }).map((stretch) => ({
    ...stretch,
    speaker: speakers[stretch.role],
  }));
  // Text that a newer scrubber would change is missing from the stretches, and must not go for that.
  const { pieces, missing } = realign(atoms, stretches, true);
  rewrite(tx, memory, atoms, missing.some(Boolean) ? realign(atoms, stretches, false).pieces : pieces);
  return true;
}

/** The stored messages of one conversation that an earlier reader cut, each under all that it is known by. */
class OldMessages {
  readonly #byKey = new Map<string, Set<OldAtom[]>>();
  readonly #taken = new Set<OldAtom[]>();

  constructor(
    readonly conversation: string | null,
    atoms: readonly OldAtom[],
  ) {
    const messages = new Map<string | number, OldAtom[]>();
    for (const atom of atoms) {
      const key = atom.ref ?? atom.message;
      if (!messages.get(key)?.push(atom)) messages.set(key, [atom]);
    }
    for (const message of messages.values()) {
      const { ref, saidAt } = message[0] as OldAtom;
      const own = message.flatMap(({ origin, text }) => [origin, `head ${squeezed(text).slice(0, HEAD)}`]);
      for (const key of ref === null ? [...own, `at ${saidAt}`] : [`ref ${ref}`])
        this.#byKey.set(key, (this.#byKey.get(key) ?? new Set()).add(message));
    }
  }

  /** The stored message that this one is. Each is given once. */
  take({ ref, role, passages }: Draft): OldAtom[] | undefined {
    const text = squeezed(passages.map((passage) => passage.text).join(''));
    const isPartOfIt = ([first]: OldAtom[]): boolean =>
      role === 'person' && voiceOf(first as OldAtom).role !== 'assistant' && text.includes(squeezed(first?.text ?? ''));
    const [message] =
      ref === null
        ? [
            ...passages.flatMap(({ origin }) => this.#free(origin)),
            ...passages
              .flatMap((passage) => this.#free(`head ${squeezed(passage.text).slice(0, HEAD)}`))
              .filter(isPartOfIt),
          ]
        : this.#free(`ref ${ref}`);
    if (message) this.#taken.add(message);
    return message;
  }

  /** The prompts without a ref that have this time, and that no message has turned out to be so far. */
  promptsAt(at: number | null): OldAtom[] {
    return this.#free(`at ${at}`).flatMap((atoms) => atoms.filter((atom) => voiceOf(atom).role !== 'assistant'));
  }

  #free(key: string): OldAtom[][] {
    return [...(this.#byKey.get(key) ?? [])].filter((message) => !this.#taken.has(message));
  }
}

/**
 * Holds one reading of a transcript or an import against what an earlier reader stored of it. Atoms keep their ids and
 * take today's author and date, and what nobody said is taken out.
 */
export class Mender {
  readonly #memory: Memory;
  readonly #source: Source;
  readonly #file: number;
  readonly #upgrade: Upgrade | undefined;
  readonly #wasReverted: boolean;
  #old: OldMessages | undefined;
  /** The atoms that have the time of a record in which nothing was said. A prompt at the same time may yet claim them. */
  readonly #disowned = new Set<number>();
  readonly #claimed = new Set<number>();
  /** Whether the person erased some of the latest prompt, and of any prompt so far. */
  readonly #erased = { latest: false, any: false };

  constructor(memory: Memory, source: Source, file: number) {
    this.#memory = memory;
    this.#source = source;
    this.#file = file;
    this.#upgrade = memory.mends.upgrade;
    this.#wasReverted = memory.reverts.any && memory.mends.wasReverted(file);
  }

  /** Mends what is stored of this message, and returns the message with what is still to be kept of it. */
  mend(tx: Transaction, draft: Draft): Draft {
    const { mends, transitions, imports } = this.#memory;
    const { conversation, passages } = draft;
    if (this.#old?.conversation !== conversation)
      this.#old = new OldMessages(conversation, mends.inConversation(this.#source, this.#file, conversation));
    const atoms = this.#old.take(draft);
    if (this.#upgrade && draft.role === 'person' && passages.length > 0) {
      this.#erased.latest = this.#holdsErased(draft);
      this.#erased.any ||= this.#erased.latest;
    }
    const isWithdrawn = this.#isWithdrawn(draft);
    if (!atoms) {
      if (passages.length === 0 && draft.ref === null)
        for (const { n } of this.#old.promptsAt(draft.at)) this.#disowned.add(n);
      return isWithdrawn ? { ...draft, passages: [], revises: false } : draft;
    }
    for (const { n, saidAt } of atoms) {
      this.#claimed.add(n);
      // Without a ref the time may be the file's, which only moves on.
      const isBetter = draft.at !== null && (draft.ref === null ? draft.at < (saidAt ?? 0) : draft.at !== saidAt);
      if (isBetter) transitions.recast(tx, n, { saidAt: draft.at });
    }
    const isCurrent = ({ origin, ...atom }: OldAtom): boolean =>
      passages.some((passage) => passage.origin === origin && isSameVoice(passage, voiceOf({ origin, ...atom })));
    const numbers = atoms.map(({ n }) => n);
    // A reply in a transcript was stored without what it repeated, so its text cannot be compared.
    const isSifted = draft.role === 'assistant' && isConnectable(this.#source.kind) && passages.length > 0;
    if (isSifted || (atoms.length === passages.length && atoms.every(isCurrent))) {
      mends.set(tx, numbers, MEND.nothing);
      return isWithdrawn && isSifted ? { ...draft, passages: [], revises: false } : draft;
    }

    // The person may have edited a file of Dory's own format, and importing it again takes nothing out.
    const drops = !this.#holdsErased(draft) && imports.of(this.#source.id)?.format !== 'messages';
    const { pieces, missing, loses } = realign(atoms, passages, drops);
    // New text may be the lost text in other words, and nothing would protect it.
    const addsNothing = isWithdrawn || (loses && numbers.some((n) => transitions.isProtected(tx, n)));
    rewrite(tx, this.#memory, atoms, pieces);
    const fresh = passages.flatMap((passage, at): DraftPassage | [] =>
      missing[at] && !addsNothing ? { ...voiced(missing[at], draft.title, passage), origin: passage.origin } : [],
    );
    // A newer export takes an atom over by its origin.
    const held = this.#source.kind === 'import' ? atoms.filter((_, at) => pieces[at]?.length) : [];
    const known = held.map((atom) => ({
      ...voiced(atom.text, null, voiceOf(atom)),
      role: draft.role,
      origin: atom.origin,
    }));
    return { ...draft, passages: [...known, ...fresh], revises: false };
  }

  /** Call once the file has been read to its end. */
  finish(tx: Transaction): void {
    const { atoms, transitions } = this.#memory;
    transitions.erase(tx, atoms.present([...this.#disowned].filter((n) => !this.#claimed.has(n))));
  }

  #holdsErased({ passages, conversation }: Draft): boolean {
    const { forgotten } = this.#memory;
    const source = this.#source.id;
    return passages.some(({ text, origin }) => forgotten.leftOf(text, { conversation, source, origin }) !== text);
  }

  /** Whether the person took this message back. That holds for what the earlier reader had overlooked of it, too. */
  #isWithdrawn(draft: Draft): boolean {
    const { forgotten } = this.#memory;
    const { at, conversation, place } = draft;
    if (!this.#upgrade || (at ?? 0) >= this.#upgrade.at) return false;
    return (
      this.#wasReverted ||
      (conversation !== null && forgotten.isWholly({ source: this.#source.id, conversation })) ||
      (place !== null && forgotten.isWholly({ project: repositoryOf(place) ?? place })) ||
      (this.#file <= this.#upgrade.file && (this.#holdsErased(draft) || this.#followsErased(draft)))
    );
  }

  /** What was done for an erased prompt may say what it said, and that prompt's labels are gone. */
  #followsErased({ role, passages: [first] }: Draft): boolean {
    if (role !== 'assistant' || !isConnectable(this.#source.kind)) return false;
    return first?.form === 'action' && actIn(first.text)?.act === 'title' ? this.#erased.any : this.#erased.latest;
  }
}

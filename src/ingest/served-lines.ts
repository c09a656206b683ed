import { CLI } from '../contract/assistants.ts';
import { clientOf, isConnectable } from '../contract/source-kinds.ts';
import { UNNAMED_CONVERSATION } from '../contract/wire.ts';
import type { Gate } from '../gate/gate.ts';
import { atomIdsOf } from '../gate/ledger.ts';
import type { LedgerEntry } from '../gate/ledger-chain.ts';
import { CONTAINED } from '../text/labels/bits.ts';
import { overlap, REPLY_RESTATES } from '../text/restating.ts';
import { sentencesOf } from '../text/sentences.ts';
import { indexTerms } from '../text/terms.ts';

/** Clients and the daemon note the time of one moment a little apart. */
const SLACK_MS = 5000;
/** The commands with which an assistant reads memory in its shell. */
const READ_BY_AGENTS = /^(?:recall|conversation (?:list|show))$/;
/** The overlap from which a sentence that is kept still draws on a line. */
const DRAWN_ON = 0.3;
/** With fewer terms of its own, what is left around a restatement is only its frame: "Anything else?" */
const LEAST_LEFT = 5;

/** A served line, or one sentence of it. */
interface Unit {
  atom: number;
  terms: number;
}

/** What Dory served in one conversation, as its transcript is read. */
export class ServedLines {
  /** The strictest of all their labels. */
  labels = 0;
  readonly #gate: Gate;
  readonly #refs = new Set<string>();
  readonly #ids = new Set<string>();
  readonly #holding = new Map<string, Unit[]>();
  #until: number | undefined;

  constructor(gate: Gate, conversation: string | null) {
    this.#gate = gate;
    for (const entry of gate.ledger.inConversation(conversation)) this.#add(entry);
  }

  /** Adds the capsules that the transcript holds. Of one that is not on record, nobody knows what it said. */
  addCapsules(refs: readonly string[]): void {
    for (const ref of refs.filter((ref) => !this.#refs.has(ref))) {
      const entry = this.#gate.ledger.withRef(ref);
      if (entry) this.#add(entry);
      else this.labels |= CONTAINED;
    }
  }

  /** Adds what the assistant was told meanwhile in no named conversation, since it may have been this one. */
  addUntied(assistant: string, since: number, until: number): void {
    const { ledger } = this.#gate;
    const period = [this.#until ?? since - SLACK_MS, until + SLACK_MS] as const;
    const unseen = isConnectable(assistant) && clientOf(assistant).hidesToolResults;
    const byShell = unseen ? ledger.toldTo(CLI, ...period).filter(({ verb }) => READ_BY_AGENTS.test(verb)) : [];
    for (const entry of [...ledger.toldTo(assistant, ...period), ...byShell])
      if (entry.conversation?.startsWith(UNNAMED_CONVERSATION) ?? true) this.#add(entry);
    this.#until = Math.max(...period);
  }

  /** A reply's passages without the sentences that restate a line, and the atoms that the rest draws on. */
  sift(passages: readonly string[]): { left: readonly string[]; evidence: number[] } {
    if (this.#holding.size === 0) return { left: passages, evidence: [] };
    const evidence = new Set<number>();
    const own = new Set<string>();
    let restated = false;
    const stays = (sentence: string): boolean => {
      const terms = new Set(indexTerms(sentence));
      const shares = this.#sharesWith(terms);
      if (shares.some(({ share }) => share >= REPLY_RESTATES)) {
        restated = true;
        return false;
      }
      for (const { atom, share } of shares) if (share >= DRAWN_ON) evidence.add(atom);
      for (const term of terms) if (!this.#holding.has(term)) own.add(term);
      return true;
    };
    const left = passages.map((text) => sentencesOf(text).filter(stays).join('').trim());
    return { left: restated && own.size < LEAST_LEFT ? [] : left, evidence: [...evidence] };
  }

  /** The passages of an action as they are, and the atoms that they restate. */
  trace(passages: readonly string[]): { left: readonly string[]; evidence: number[] } {
    const shares =
      this.#holding.size === 0 ? [] : passages.flatMap((text) => this.#sharesWith(new Set(indexTerms(text))));
    const restated = shares.filter(({ share }) => share >= REPLY_RESTATES);
    return { left: passages, evidence: [...new Set(restated.map(({ atom }) => atom))] };
  }

  #sharesWith(terms: Set<string>): { atom: number; share: number }[] {
    const shared = new Map<Unit, number>();
    for (const term of terms)
      for (const unit of this.#holding.get(term) ?? []) shared.set(unit, (shared.get(unit) ?? 0) + 1);
    return [...shared].map(([unit, count]) => ({ atom: unit.atom, share: overlap(count, terms.size, unit.terms) }));
  }

  #add(entry: LedgerEntry): void {
    const { atoms } = this.#gate.memory;
    if (this.#refs.has(entry.ref)) return;
    this.#refs.add(entry.ref);
    this.labels |= entry.labels;
    for (const id of atomIdsOf(entry).filter((id) => !this.#ids.has(id))) {
      this.#ids.add(id);
      const atom = atoms.numberOf(id);
      // A line that has been erased since cannot be compared, and a reply must not bring it back.
      this.labels |= atom === undefined ? CONTAINED : (atoms.columns.labels[atom] ?? 0);
      if (atom !== undefined) this.#index(atom, atoms.read(atom).text);
    }
  }

  #index(atom: number, line: string): void {
    for (const text of new Set([line, ...sentencesOf(line)])) {
      const terms = new Set(indexTerms(text));
      const unit = { atom, terms: terms.size };
      for (const term of terms) {
        if (!this.#holding.has(term)) this.#holding.set(term, []);
        this.#holding.get(term)?.push(unit);
      }
    }
  }
}

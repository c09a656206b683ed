// What the transitions are given, and what they tell their followers.
import type { Domain, Form, Review, Role } from '../contract/labels.ts';
import type { Transaction } from '../store/store.ts';
import type { Finding } from '../text/kinds/bearing.ts';
import type { Passage } from '../text/passages.ts';
import type { Overrides } from './atoms.ts';

/** Where an atom lies, and the names that are said along with it. */
export interface Whereabouts {
  place: number;
  conversation: number;
  file: number | null;
  ref: string | null;
  title: string | null;
  /** A digest that is equal whenever the same passage is read again. */
  origin: string;
  /** The labels that come from outside its text. */
  inherited: number;
}

/** Whose words an atom holds, and in what form. */
export interface Voice {
  role: Role;
  form: Form;
  speaker: string | null;
}

export interface NewAtom extends Passage, Voice, Whereabouts {
  part: number;
  /** Null for the first atom of a message. */
  message: number | null;
  saidAt: number | null;
  domain: Domain | null;
  /** What an atom brings along from another store. */
  id?: string;
  labels?: number;
  topics?: number | null;
  confidential?: number | null;
  lineage?: string | null;
  /** Its words as they were read, where erased ones have been cut out since. Rules hold for what is left. */
  uncut?: string;
}

/** Makes a rewording a statement of its own, which belongs to no file. */
export interface Restatement extends Voice {
  /** The id that it had in another store. */
  id?: string;
  saidAt: number | null;
  retired: number;
  /** The labels that it had in another store. Without them it is not said until it has been judged. */
  labels?: { labels: number; inherited: number; review: number } & Omit<Overrides, 'severed'>;
}

export type Relabelling =
  /** A labeller's view. Its bits only add up: what a newer labeller would loosen waits for `acceptLooserLabels`. */
  | ({ judged: number; labeller: string } & Finding)
  /** Labels that no labeller lifts. The person's word still overrides them. */
  | { inherited: number }
  /** Labels that are in force from now on, whatever the person's word was. */
  | { enforced: number }
  | { overrides: Partial<Omit<Overrides, 'severed'>> }
  | { review: Review };

/** What a later wording of a passage takes from an earlier one, beyond its rules and its stricter labels. */
export interface Legacy {
  /** The person has not seen these words, so what they accepted does not pass to them. */
  isReworded?: boolean;
  /** So little has changed that the person's word on its labels stands, where that was looser too. */
  released: boolean;
  /** It stays severed if it was, and an undo reaches it. */
  corrections: boolean;
  sparedRules: readonly string[];
}

/**
 * A follower is kept in step with the atoms. It is told, inside the transaction, when one is added, moved, recast or erased,
 * but not when one is retired, relabelled or handed over.
 */
export interface Follower {
  added?(tx: Transaction, n: number, terms: readonly string[], uncut?: string): void;
  /** `to` is another wording of `from`. The `spared` rules were made to keep the old wording from the new one's place. */
  succeeded?(tx: Transaction, from: number, to: number, spared: readonly string[]): void;
  /** `to` takes over from `from`, which is about to be erased. */
  replaced?(tx: Transaction, from: number, to: number): void;
  /** Whether it has anything to pass on to a later wording of this atom. */
  protects?(n: number): boolean;
  /** `terms` is given if the move changed the atom's title, and so its terms. */
  moved?(tx: Transaction, n: number, terms?: { before: readonly string[]; after: readonly string[] }): void;
  /** It has another author, form or date. The columns do not show that yet. */
  recast?(tx: Transaction, n: number): void;
  /** Its words are gone, and it may have been emptied only. One that returns is `added` again. */
  erased?(tx: Transaction, n: number, terms: readonly string[]): void;
}

import { basename } from 'node:path';
import type { RuleRow } from '../contract/answers/gate.ts';
import { anyoneRuns, DoryError } from '../contract/errors.ts';
import type { Domain, Topic } from '../contract/labels.ts';
import type { Atom, AtomText } from '../memory/atoms.ts';
import type { Memory } from '../memory/memory.ts';
import { scrubSecrets } from '../memory/secrets/scrub.ts';
import { marksIn, marksToKeep } from '../memory/statement.ts';
import { type Clock, iso } from '../platform/clock.ts';
import { newId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';
import { hasLetters, nameMatcher } from './names.ts';

interface StoredRule {
  id: string;
  kind: RuleRow['kind'];
  /** The name, the domain or topic, or the marks of the statement. */
  value: string;
  atomId: string | null;
  /** Null for all assistants. */
  assistant: string | null;
  addedBy: string;
  addedAt: number;
}

export interface Rule extends StoredRule {
  /** The atoms that a name or atom rule covers. */
  readonly atoms: Set<number>;
  covers(atom: AtomText): boolean;
}

/** The sentences of `except` stay sayable: they are what a correction keeps of the atom. */
export type RuleSubject = { atom: Atom; except?: string } | { name: string } | { domain: Domain | Topic };

/** Every new atom is held against every rule, so their number has a bound. */
const MOST_RULES = 5000;

function coverOf({ kind, value }: StoredRule): Rule['covers'] {
  if (kind === 'domain') return () => false;
  if (kind === 'atom') return ({ text }) => marksOfLast(text).some((mark) => value.includes(mark));
  const names = nameMatcher(value);
  return ({ text, speaker, title, ref, conversation, project }) =>
    [text, speaker, title, ref, conversation, project && basename(project)].some((each) => each && names(each));
}

// Each atom rule asks about the same new text in turn.
let last = { text: '', marks: marksIn('') };
function marksOfLast(text: string): string[] {
  if (last.text !== text) last = { text, marks: marksIn(text) };
  return last.marks;
}

function describe(subject: RuleSubject): Pick<StoredRule, 'kind' | 'value' | 'atomId'> {
  if ('domain' in subject) return { kind: 'domain', value: subject.domain, atomId: null };
  if ('atom' in subject) {
    const spared = subject.except === undefined ? [] : marksIn(subject.except);
    const marks = marksToKeep(subject.atom.text).filter((mark) => !spared.includes(mark));
    return { kind: 'atom', value: marks.join(' '), atomId: subject.atom.id };
  }
  if (!hasLetters(subject.name)) throw new DoryError('CLI_USAGE', 'A name needs at least one letter or digit.');
  if (scrubSecrets(subject.name) !== subject.name) {
    throw new DoryError('OPERATION_REFUSED', 'That looks like a credential. Dory stores none, so it needs no rule.');
  }
  return { kind: 'name', value: subject.name.trim(), atomId: null };
}

export function ruleRow(rule: Rule): RuleRow {
  return {
    rule_id: rule.id,
    kind: rule.kind,
    atom_id: rule.atomId,
    domain: rule.kind === 'domain' ? rule.value : null,
    for: rule.assistant,
    added_by: rule.addedBy,
    added_at: iso(rule.addedAt),
  };
}

/** The never-say rules. What each covers is worked out when it or an atom is added, never during a recall. */
export class Rules {
  readonly #store: Store;
  readonly #memory: Memory;
  readonly #clock: Clock;
  readonly #rules = new Map<string, Rule>();

  constructor(store: Store, memory: Memory, clock: Clock) {
    this.#store = store;
    this.#memory = memory;
    this.#clock = clock;
    const stored = store.sql<StoredRule>(`SELECT id, kind, value, atom_id AS atomId, assistant, added_by AS addedBy,
      added_at AS addedAt FROM rules ORDER BY rowid`);
    const matches = store.sql<number>('SELECT atom FROM rule_matches WHERE rule = ?').pluck();
    for (const rule of stored.all()) {
      this.#rules.set(rule.id, { ...rule, atoms: new Set(matches.all(rule.id)), covers: coverOf(rule) });
    }
  }

  all(): Rule[] {
    return [...this.#rules.values()];
  }

  get(id: string): Rule {
    const rule = this.#rules.get(id);
    if (rule) return rule;
    throw new DoryError('NOT_FOUND', 'No rule has that id.', { remediation: [anyoneRuns('read', 'rule', 'list')] });
  }

  /**
   * Always adds one, even beside its twin: saying that the rule exists already would give away its words.
   * `alongside` runs in the same transaction, and can refuse by throwing.
   */
  async add(
    subject: RuleSubject,
    assistant: string | null,
    addedBy: string,
    alongside?: (rule: Rule) => void,
  ): Promise<Rule> {
    if (this.#rules.size >= MOST_RULES) {
      throw new DoryError('OPERATION_REFUSED', `There are ${MOST_RULES} rules, which is the limit. Remove some first.`);
    }
    const stored = { ...describe(subject), id: newId('rul'), assistant, addedBy, addedAt: this.#clock() };
    const covers = coverOf(stored);
    const covered = stored.kind === 'domain' ? [] : await this.#memory.atoms.scan(covers);
    const rule = { ...stored, covers, atoms: new Set(covered) };
    this.#store.write(() => {
      this.#store
        .sql('INSERT INTO rules VALUES (:id, :kind, :value, :atomId, :assistant, :addedBy, :addedAt)')
        .run(stored);
      for (const n of covered) this.#match(rule, n);
      this.#store.afterCommit(() => this.#rules.set(rule.id, rule));
      alongside?.(rule);
    });
    return rule;
  }

  remove(id: string): void {
    this.#store.sql('DELETE FROM rules WHERE id = ?').run(id);
    this.#store.afterCommit(() => this.#rules.delete(id));
  }

  /** Call in the transaction that adds the atom, so that it is never there without its rules. */
  meet(n: number): void {
    if (this.#rules.size === 0) return;
    const atom = this.#memory.atoms.read(n);
    for (const rule of this.#rules.values()) {
      if (!rule.covers(atom)) continue;
      this.#match(rule, n);
      this.#store.afterCommit(() => rule.atoms.add(n));
    }
  }

  #match(rule: Rule, n: number): void {
    this.#store.sql('INSERT INTO rule_matches VALUES (?, ?)').run(rule.id, n);
  }
}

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
import { type Alias, aliasFinder, aliasMatcher } from './aliases.ts';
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
  /** The other names that a name rule has taken in. */
  aliases: readonly Alias[];
  covers(atom: AtomText): boolean;
}

/** The sentences of `except` stay sayable: they are what a correction keeps of the atom. */
export type RuleSubject = { atom: Atom; except?: string } | { name: string } | { domain: Domain | Topic };

/** Every new atom is held against every rule, so their number has a bound. */
const MOST_RULES = 5000;

function coverOf({ kind, value }: StoredRule, aliases: readonly Alias[]): Rule['covers'] {
  if (kind === 'domain') return () => false;
  if (kind === 'atom') return ({ text }) => marksOfLast(text).some((mark) => value.includes(mark));
  const matchers = [nameMatcher(value), ...aliases.map(aliasMatcher)];
  const names = (text: string): boolean => matchers.some((matches) => matches(text));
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
  /** The name rules that cover an atom which has not been searched for aliases. */
  readonly #mayLearn = new Set<Rule>();
  #learning: Promise<void> = Promise.resolve();

  constructor(store: Store, memory: Memory, clock: Clock) {
    this.#store = store;
    this.#memory = memory;
    this.#clock = clock;
    const stored = store.sql<StoredRule>(`SELECT id, kind, value, atom_id AS atomId, assistant, added_by AS addedBy,
      added_at AS addedAt FROM rules ORDER BY rowid`);
    const matches = store.sql<number>('SELECT atom FROM rule_matches WHERE rule = ?').pluck();
    const taken = store.sql<Alias>('SELECT name, short FROM rule_aliases WHERE rule = ? ORDER BY rowid');
    for (const rule of stored.all()) {
      const aliases = taken.all(rule.id);
      this.#rules.set(rule.id, {
        ...rule,
        aliases,
        atoms: new Set(matches.all(rule.id)),
        covers: coverOf(rule, aliases),
      });
    }
    for (const rule of this.#rules.values()) if (rule.kind === 'name') this.#mayLearn.add(rule);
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
    const aliases = stored.kind === 'name' ? aliasFinder(this.#memory.mentions)(stored.value, []) : [];
    const covers = coverOf(stored, aliases);
    const covered = stored.kind === 'domain' ? [] : await this.#memory.atoms.scan(covers);
    const rule = { ...stored, aliases, covers, atoms: new Set(covered) };
    this.#store.write(() => {
      this.#store
        .sql('INSERT INTO rules VALUES (:id, :kind, :value, :atomId, :assistant, :addedBy, :addedAt)')
        .run(stored);
      this.#keep(rule, aliases, covered);
      this.#store.afterCommit(() => this.#rules.set(rule.id, rule));
      alongside?.(rule);
    });
    // An atom that was read during the scan may have told of another alias.
    if (rule.kind === 'name') this.#mayLearn.add(rule);
    await this.learnAliases();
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
      if (rule.kind === 'name') this.#mayLearn.add(rule);
    }
  }

  /**
   * Has the name rules take in the aliases that have come to light. Labelling waits for it, so nothing that was read
   * with or after an alias is said before the rules cover that alias.
   */
  learnAliases(): Promise<void> {
    const learn = async (): Promise<void> => {
      while (this.#mayLearn.size > 0) {
        const rules = [...this.#mayLearn];
        this.#mayLearn.clear();
        const aliasesOf = aliasFinder(this.#memory.mentions);
        try {
          for (const rule of rules) await this.#takeIn(rule, aliasesOf(rule.value, rule.aliases));
        } catch (error) {
          for (const rule of rules) this.#mayLearn.add(rule);
          throw error;
        }
      }
    };
    this.#learning = this.#learning.then(learn, learn);
    return this.#learning;
  }

  async #takeIn(rule: Rule, learned: readonly Alias[]): Promise<void> {
    if (learned.length === 0) return;
    const aliases = [...rule.aliases, ...learned];
    const covers = coverOf(rule, aliases);
    const covered = await this.#memory.atoms.scan((atom) => !rule.atoms.has(atom.n) && covers(atom));
    if (!this.#rules.has(rule.id)) return;
    this.#store.write(() => this.#keep(rule, learned, covered));
    Object.assign(rule, { aliases, covers });
    for (const n of covered) rule.atoms.add(n);
    this.#mayLearn.add(rule);
  }

  #keep(rule: Rule, aliases: readonly Alias[], covered: readonly number[]): void {
    for (const { name, short } of aliases)
      this.#store.sql('INSERT INTO rule_aliases VALUES (?, ?, ?)').run(rule.id, name, short);
    for (const n of covered) this.#match(rule, n);
  }

  #match(rule: Rule, n: number): void {
    this.#store.sql('INSERT OR IGNORE INTO rule_matches VALUES (?, ?)').run(rule.id, n);
  }
}

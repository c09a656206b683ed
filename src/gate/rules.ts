import type { RuleRow } from '../contract/answers/gate.ts';
import { anyoneRuns, DoryError } from '../contract/errors.ts';
import type { Domain, Topic } from '../contract/labels.ts';
import { ABSENT } from '../memory/atom-columns.ts';
import type { Atom } from '../memory/atoms.ts';
import type { Follower } from '../memory/changes.ts';
import type { Memory } from '../memory/memory.ts';
import { type Clock, DAY, iso } from '../platform/clock.ts';
import { Turns } from '../platform/turns.ts';
import { newId } from '../store/ids.ts';
import type { Store, Transaction } from '../store/store.ts';
import { hasLabel } from '../text/labels/bits.ts';
import { Marks, marksOf, tellingPartsOf } from '../text/marks.ts';
import { hasLetters } from '../text/name-matching.ts';
import { scrubSecrets } from '../text/secrets/scrub.ts';
import { sentencesOf } from '../text/sentences.ts';
import { type Alias, aliasFinder, coverOf, type Rule, type StoredRule } from './rule-cover.ts';

/** The sentences of `except` stay sayable: they are what a correction keeps of the atom. */
export type RuleSubject = { atom: Atom; except?: string } | { name: string } | { domain: Domain | Topic };

/** Every new atom is held against every rule, so their number has a bound. */
const MOST_RULES = 5000;
/** How many rules an assistant may add in a day. */
const DAILY_ALLOWANCE = 3;

function describe(subject: RuleSubject): Pick<StoredRule, 'kind' | 'value' | 'atomId'> {
  if ('domain' in subject) return { kind: 'domain', value: subject.domain, atomId: null };
  if ('atom' in subject) {
    const marks = marksOf(subject.atom.text, subject.except === undefined ? [] : [subject.except]);
    return { kind: 'atom', value: marks.join(' '), atomId: subject.atom.id };
  }
  if (!hasLetters(subject.name)) throw new DoryError('CLI_USAGE', 'A name needs at least one letter or digit.');
  if (scrubSecrets(subject.name) !== subject.name) {
    throw new DoryError('OPERATION_REFUSED', 'That looks like a credential. Dory stores none, so it needs no rule.');
  }
  return { kind: 'name', value: subject.name.trim(), atomId: null };
}

function holdsFor(rule: Rule, atom: Atom): boolean {
  return rule.statements.has(atom.statement) || rule.covers(atom);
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
export class Rules implements Follower {
  readonly #store: Store;
  readonly #memory: Memory;
  readonly #clock: Clock;
  readonly #rules = new Map<string, Rule>();
  /** The name rules for which a new atom may have brought an alias to light. */
  readonly #mayLearn = new Set<Rule>();
  readonly #learning = new Turns();

  constructor(store: Store, memory: Memory, clock: Clock) {
    this.#store = store;
    this.#memory = memory;
    this.#clock = clock;
    const stored = store.sql<StoredRule>(`SELECT id, kind, value, atom_id AS atomId, assistant, added_by AS addedBy,
      added_at AS addedAt FROM rules ORDER BY rowid`);
    const matches = store.sql<number>('SELECT atom FROM rule_matches WHERE rule = ?').pluck();
    const taken = store.sql<Alias>('SELECT name, short FROM rule_aliases WHERE rule = ? ORDER BY rowid');
    const inherited = store.sql<string>('SELECT statement FROM rule_statements WHERE rule = ?').pluck();
    for (const rule of stored.all()) {
      const aliases = taken.all(rule.id);
      this.#rules.set(rule.id, {
        ...rule,
        aliases,
        atoms: new Set(matches.all(rule.id)),
        statements: new Set(inherited.all(rule.id)),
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
    alongside?: (tx: Transaction, rule: Rule) => void,
  ): Promise<Rule> {
    this.#refuseBeyondLimit(1);
    const stored = { ...describe(subject), id: newId('rul'), assistant, addedBy, addedAt: this.#clock() };
    const aliases = stored.kind === 'name' ? aliasFinder(this.#memory.mentions)(stored.value, []) : [];
    const covers = coverOf(stored, aliases);
    const { atoms } = this.#memory;
    const covered =
      'atom' in subject
        ? atoms.present([subject.atom.n, ...(await atoms.holding(new Marks(stored.value.split(' ')), false)).keys()])
        : 'name' in subject
          ? await atoms.scan(covers)
          : [];
    const rule = { ...stored, aliases, covers, atoms: new Set(covered), statements: new Set<string>() };
    this.#store.write((tx) => {
      this.#insert(tx, rule);
      alongside?.(tx, rule);
    });
    // An atom that was read during the scan may have told of another alias.
    await this.learnAliases();
    return rule;
  }

  /** Adds an export's rules under their own ids, but for those that are here already. */
  async restore(
    exported: readonly (StoredRule & { aliases: readonly Alias[]; statements: readonly string[] })[],
  ): Promise<void> {
    const rules = exported
      .filter(({ id }) => !this.#rules.has(id))
      .map(({ aliases, statements, ...stored }) => ({
        ...stored,
        aliases,
        covers: coverOf(stored, aliases),
        atoms: new Set<number>(),
        statements: new Set(statements),
      }));
    this.#refuseBeyondLimit(rules.length);
    const covered = await this.#memory.atoms.scan((atom) => rules.some((rule) => holdsFor(rule, atom)));
    this.#store.write((tx) => {
      for (const rule of rules) this.#insert(tx, rule);
      for (const atom of covered.map((n) => this.#memory.atoms.read(n))) {
        for (const rule of rules.filter((each) => holdsFor(each, atom))) {
          this.#match(tx, rule, atom.n);
          rule.atoms.add(atom.n);
        }
      }
    });
    await this.learnAliases();
  }

  /** Has a rule cover what it has come to cover in another store. */
  extend(id: string, cover: { aliases: readonly Alias[]; statements: readonly string[] }): Promise<void> {
    const extend = async (): Promise<void> => {
      const rule = this.#rules.get(id);
      if (!rule) return;
      const stating = this.#store.sql<number>("SELECT atom FROM passages WHERE statement = ? AND text <> ''").pluck();
      for (const statement of cover.statements.filter((each) => !rule.statements.has(each))) {
        const covered = stating.all(statement);
        this.#store.write((tx) => {
          tx.sql('INSERT OR IGNORE INTO rule_statements VALUES (?, ?)').run(id, statement);
          this.#keep(tx, rule, [], covered);
        });
        rule.statements.add(statement);
        for (const n of covered) rule.atoms.add(n);
      }
      const isNew = ({ name }: Alias): boolean => !rule.aliases.some((each) => each.name === name);
      await this.#takeIn(rule, cover.aliases.filter(isNew));
    };
    return this.#learning.take(extend);
  }

  remove(tx: Transaction, id: string): void {
    tx.sql('DELETE FROM rules WHERE id = ?').run(id);
    tx.afterCommit(() => this.#rules.delete(id));
  }

  /** An assistant's own rule, out of its daily allowance. */
  addForAssistant(subject: () => RuleSubject, assistant: string | null, addedBy: string): Promise<Rule> {
    this.#requireAllowance(addedBy);
    return this.add(subject(), assistant, addedBy, (tx, { addedAt }) => {
      // Calls that were made together have all passed the first check.
      this.#requireAllowance(addedBy);
      tx.sql('INSERT INTO never_say_uses VALUES (?, ?)').run(addedBy, addedAt);
    });
  }

  /** Makes an atom rule anew from its atom's words, without what `except` says. What it covers already stays covered. */
  spare(tx: Transaction, id: string, atom: Atom, except: string): void {
    const rule = this.#rules.get(id);
    if (rule) this.#setValue(tx, rule, describe({ atom, except }).value);
  }

  added(tx: Transaction, n: number, _terms: readonly string[], uncut?: string): void {
    this.meet(tx, n, uncut);
  }

  succeeded(tx: Transaction, from: number, to: number, spared: readonly string[]): void {
    const ids = tx.sql<string>('SELECT rule FROM rule_matches WHERE atom = ?').pluck().all(from);
    for (const id of ids) {
      const rule = this.#rules.get(id);
      if (rule && !spared.includes(id)) this.#extend(tx, rule, this.#memory.atoms.read(to));
    }
  }

  protects(n: number): boolean {
    return this.#store.sql('SELECT 1 FROM rule_matches WHERE atom = ?').get(n) !== undefined;
  }

  moved(tx: Transaction, n: number): void {
    this.meet(tx, n);
  }

  /** Holds an atom against every rule, so that it is never in the store without its matches. */
  meet(tx: Transaction, n: number, uncut?: string): void {
    if (this.#rules.size === 0) return;
    const atom = this.#memory.atoms.read(n);
    const givesAlias = this.#memory.mentions.givesAlias(n);
    for (const rule of this.#rules.values()) {
      if (uncut !== undefined && rule.covers({ ...atom, text: uncut })) this.#extend(tx, rule, atom);
      const isCovered = holdsFor(rule, atom);
      if (rule.kind === 'name' && (isCovered || givesAlias)) this.#mayLearn.add(rule);
      if (!isCovered) continue;
      this.#match(tx, rule, n);
      tx.afterCommit(() => rule.atoms.add(n));
    }
  }

  countCovered({ kind, value, atoms }: Rule): number {
    const { state, labels, end } = this.#memory.atoms.columns;
    const isCovered = (n: number): boolean =>
      kind === 'domain' ? hasLabel(labels[n] ?? 0, value as Domain | Topic) : atoms.has(n);
    const candidates = kind === 'domain' ? Array.from({ length: end }, (_, n) => n) : [...atoms];
    return candidates.filter((n) => state[n] !== ABSENT && isCovered(n)).length;
  }

  /**
   * Holds each stored atom against the rules again, and yields what is to be written. A match is never taken back.
   * An atom rule first gains today's marks for the sentences that it covers.
   */
  *coverAgain(): Generator<((tx: Transaction) => void) | undefined> {
    const { atoms } = this.#memory;
    const rules = this.all().filter(({ kind }) => kind !== 'domain');
    for (const rule of rules.filter(({ kind }) => kind === 'atom')) {
      const known = rule.value.split(' ');
      const marks = new Marks(known);
      const sentences = atoms.present([...rule.atoms]).flatMap((n) => sentencesOf(atoms.read(n).text));
      const added = sentences.filter((each) => marks.isWhole(each)).flatMap((each) => marksOf(each));
      yield (tx) => this.#setValue(tx, rule, [...new Set([...known, ...added])].join(' '));
    }
    for (const n of rules.length > 0 ? atoms.all() : []) {
      const atom = this.#memory.atoms.read(n);
      yield rules.some((rule) => !rule.atoms.has(n) && rule.covers(atom)) ? (tx) => this.meet(tx, n) : undefined;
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
    return this.#learning.take(learn);
  }

  async #takeIn(rule: Rule, learned: readonly Alias[]): Promise<void> {
    if (learned.length === 0) return;
    const aliases = [...rule.aliases, ...learned];
    const covers = coverOf(rule, aliases);
    const covered = await this.#memory.atoms.scan((atom) => !rule.atoms.has(atom.n) && covers(atom));
    if (!this.#rules.has(rule.id)) return;
    this.#store.write((tx) => this.#keep(tx, rule, learned, covered));
    Object.assign(rule, { aliases, covers });
    for (const n of covered) rule.atoms.add(n);
    this.#mayLearn.add(rule);
  }

  #setValue(tx: Transaction, rule: Rule, value: string): void {
    const before = { value: rule.value, covers: rule.covers };
    tx.sql('UPDATE rules SET value = ? WHERE id = ?').run(value, rule.id);
    Object.assign(rule, { value, covers: coverOf({ ...rule, value }, []) });
    tx.afterRollback(() => Object.assign(rule, before));
  }

  #keep(tx: Transaction, rule: Rule, aliases: readonly Alias[], covered: readonly number[]): void {
    for (const { name, short } of aliases)
      tx.sql('INSERT INTO rule_aliases VALUES (?, ?, ?)').run(rule.id, name, short);
    for (const n of covered) this.#match(tx, rule, n);
  }

  #requireAllowance(assistant: string): void {
    const now = this.#clock();
    const uses = this.#store
      .sql<number>('SELECT at FROM never_say_uses WHERE assistant = ? AND at > ? ORDER BY at')
      .pluck();
    const oldest = uses.all(assistant, now - DAY).at(-DAILY_ALLOWANCE);
    if (oldest === undefined) return;
    throw new DoryError('RATE_LIMITED', `An assistant may add ${DAILY_ALLOWANCE} never-say rules a day.`, {
      retry_after_ms: oldest + DAY - now,
      hint: 'The person can add more: dory rule add --name "<words>"',
    });
  }

  #refuseBeyondLimit(more: number): void {
    if (this.#rules.size + more <= MOST_RULES) return;
    throw new DoryError(
      'OPERATION_REFUSED',
      `There may be ${MOST_RULES} rules, which is the limit. Remove some first.`,
    );
  }

  /** Covers an atom that no longer shows why it should be. Its statement is kept, so that an export and a restore cover it too. */
  #extend(tx: Transaction, rule: Rule, atom: Atom): void {
    const isNeeded = !holdsFor(rule, atom) && tellingPartsOf(atom.text).length > 0;
    if (isNeeded) tx.sql('INSERT OR IGNORE INTO rule_statements VALUES (?, ?)').run(rule.id, atom.statement);
    this.#match(tx, rule, atom.n);
    tx.afterCommit(() => {
      rule.atoms.add(atom.n);
      if (isNeeded) rule.statements.add(atom.statement);
    });
  }

  #insert(tx: Transaction, rule: Rule): void {
    tx.sql('INSERT INTO rules VALUES (:id, :kind, :value, :atomId, :assistant, :addedBy, :addedAt)').run(rule);
    this.#keep(tx, rule, rule.aliases, [...rule.atoms]);
    for (const statement of rule.statements)
      tx.sql('INSERT INTO rule_statements VALUES (?, ?)').run(rule.id, statement);
    tx.afterCommit(() => {
      this.#rules.set(rule.id, rule);
      if (rule.kind === 'name') this.#mayLearn.add(rule);
    });
  }

  #match(tx: Transaction, rule: Rule, n: number): void {
    tx.sql('INSERT OR IGNORE INTO rule_matches VALUES (?, ?)').run(rule.id, n);
  }
}

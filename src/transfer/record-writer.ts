import type { Services } from '../daemon/services.ts';
import type { Relation } from '../memory/derivations.ts';
import { REVERTED } from '../memory/reverts.ts';
import type { Source } from '../memory/sources.ts';
import type { Records } from '../sources/libraries/export-format.entry.ts';
import { CONTAINED, PERSONAL } from '../text/labels/bits.ts';
import { scrubSecrets } from '../text/secrets/scrub.ts';
import { statementOf } from '../text/statement.ts';
import type { MoveName } from '../text/task-wording.ts';
import { bitsOf, packed } from './labels.ts';
import { mergeSource } from './merging.ts';

type Atom = Records['atom'];

function clean(text: string): string {
  return scrubSecrets(text.toWellFormed());
}

/**
 * Writes an export's records into the store, each inside the caller's transaction. What is here already is only ever
 * tightened, so doing it again finishes a restore that was cut short.
 */
export class RecordWriter {
  readonly added: number[] = [];
  known = 0;
  leftOut = 0;
  /** By the ids and numbers that they have in the file. */
  readonly sources = new Map<string, Source>();
  readonly places = new Map<number, { n: number; source: Source }>();
  readonly #runs = new Map<string, { n: number; reverted: number }>();
  /** Atoms that were read here too, under another id. */
  readonly #twins = new Map<string, number>();
  readonly #services: Services;
  readonly #earlier: Source[];

  constructor(services: Services) {
    this.#services = services;
    this.#earlier = services.memory.sources.all();
  }

  source(exported: Records['source']): void {
    this.sources.set(exported.id, mergeSource(this.#services, exported, this.#earlier));
  }

  run({ reverted, started_at, last_at, origin, ...run }: Records['run']): void {
    const restored = this.#services.store
      .sql<{
        n: number;
        reverted: number;
      }>(`INSERT INTO runs (id, kind, origin, open, reverted, started_at, last_at, messages, added)
        VALUES (:id, :kind, :origin, 0, :reverted, :started, :last, :messages, :added)
        ON CONFLICT DO UPDATE SET reverted = reverted OR :reverted RETURNING n, reverted`)
      .get({
        ...{ ...run, origin: this.sources.get(origin)?.id ?? origin, reverted: Number(reverted) },
        ...{ started: Date.parse(started_at), last: Date.parse(last_at) },
      });
    if (restored) this.#runs.set(run.id, restored);
  }

  place({ number, path, project, repository, contained, ...place }: Records['place']): void {
    const source = this.sources.get(place.source) as Source;
    const n = this.#services.store
      .sql<number>(`INSERT INTO places (source, path, project, repository, contained) VALUES (?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET contained = contained OR excluded.contained RETURNING n`)
      .pluck()
      .get(source.id, path, project, Number(repository), Number(contained)) as number;
    this.places.set(number, { n, source });
  }

  atom(atom: Atom): void {
    const { store, memory } = this.#services;
    const { n: place, source } = this.places.get(atom.place) as { n: number; source: Source };
    const twin = store.sql<number>(
      'SELECT n FROM passages CROSS JOIN atoms ON n = atom WHERE origin = ? AND statement = ? AND place = ?',
    );
    let n = memory.atoms.numberOf(atom.id);
    if (n === undefined && this.#earlier.some(({ id }) => id === source.id)) {
      n = twin.pluck().get(atom.origin, statementOf(atom.text), place);
      if (n !== undefined) this.#twins.set(atom.id, n);
    }
    if (n !== undefined) this.known++;
    n ??= this.#add(atom, place, source);
    if (n === undefined) this.leftOut++;
    else this.#tighten(n, atom);
  }

  correction({ atom, marks, labels, before, replacement, rule }: Records['correction']): void {
    const idHere = (id: string | null): string | null => {
      const twin = id === null ? undefined : this.#twins.get(id);
      return twin ? this.#services.memory.atoms.read(twin).id : id;
    };
    this.#services.store
      .sql(`INSERT INTO corrections (atom_id, marks, labels, before, replacement_id, rule_id)
        SELECT :atom, :marks, :labels, :before, :replacement, :rule WHERE NOT EXISTS (SELECT 1 FROM corrections
          WHERE atom_id = :atom AND labels = :labels AND before = :before AND rule_id IS :rule)`)
      .run({
        atom: idHere(atom),
        marks,
        labels: bitsOf(labels),
        before: JSON.stringify(packed(before)),
        replacement: idHere(replacement),
        rule,
      });
  }

  task_move({ move, terms, assistant, ...exported }: Records['task_move']): void {
    const { store, memory, standing } = this.#services;
    const [atom, at] = [this.#numberOf(exported.atom), Date.parse(exported.at)];
    const task = exported.task === null ? null : this.#numberOf(exported.task);
    if (atom && task === undefined && this.added.includes(atom)) memory.corrections.override(atom, { retired: 1 });
    if (atom === undefined || task === undefined) return;
    if (store.sql('SELECT 1 FROM task_moves WHERE atom = ? AND move = ? AND at = ?').get(atom, move, at)) return;
    if (task !== null && task > atom) memory.derivations.add(atom, task, 'concerns');
    standing.tasks.record({ move: move as MoveName, atom, task, terms: terms.split(' '), assistant, at });
  }

  shown({ before, name, contained }: Records['shown']): void {
    this.#services.store
      .sql('INSERT OR IGNORE INTO shown SELECT file, ?, n - 1, ? FROM atoms WHERE n = ? AND file NOT NULL')
      .run(name, Number(contained), this.#numberOf(before) ?? 0);
  }

  pin({ question, pinned_at, ...pin }: Records['pin']): void {
    this.#services.store
      .sql('INSERT OR IGNORE INTO pins VALUES (:id, :question, :assistant, :asker, :pinned_by, :at)')
      .run({ ...pin, question: clean(question), at: Date.parse(pinned_at) });
  }

  reverted({ origin, run }: Records['reverted']): void {
    this.#services.store
      .sql('INSERT OR IGNORE INTO reverted_passages VALUES (?, ?)')
      .run(origin, this.#runs.get(run)?.n);
  }

  forgotten({ digest }: Records['forgotten']): void {
    this.#services.store.sql('INSERT OR IGNORE INTO forgotten VALUES (?)').run(digest);
  }

  #numberOf(id: string): number | undefined {
    return this.#twins.get(id) ?? this.#services.memory.atoms.numberOf(id);
  }

  /** It is labelled again before it is said. What the person has erased here stays out, with all that rests on it. */
  #add(atom: Atom, place: number, source: Source): number | undefined {
    const { store, memory, intake } = this.#services;
    const [speaker = null, name = null, ref = null, title = null] = [
      atom.speaker,
      atom.conversation,
      atom.ref,
      atom.title,
    ].map((field) => field && clean(field));
    const text = memory.forgotten.leftOf(name, clean(atom.text), source.id);
    const evidence = atom.evidence.map((edge) => ({ ...edge, n: this.#numberOf(edge.atom) ?? 0 }));
    if (text === '' || evidence.some(({ n }) => n === 0)) return undefined;

    const message = (atom.message && this.#numberOf(atom.message)) || null;
    const beside = store.sql<number>('SELECT conversation FROM atoms WHERE n = ?').pluck();
    const n = intake.restore(
      {
        ...{ text, speaker, title, ref, place, message, role: atom.role, kind: atom.kind, part: atom.part },
        conversation: beside.get(message) ?? memory.atoms.conversation(source.id, name),
        file: atom.file === null ? null : this.#fileOf(source, atom.file),
        saidAt: atom.said_at === null ? null : Date.parse(atom.said_at),
        inherited: bitsOf(atom.inherited) | memory.corrections.labelsFor(text),
        domain: atom.overrides.domain,
        origin: atom.origin,
      },
      this.#runs.get(atom.run ?? '')?.n,
    );
    store.sql('UPDATE passages SET id = ? WHERE atom = ?').run(atom.id, n);
    store
      .sql('UPDATE atoms SET labels = ?, topics = ? WHERE n = ?')
      .run(bitsOf(atom.found), packed(atom.overrides).topics, n);
    for (const { n: older, relation, quote } of evidence) {
      if (quote === null) memory.derivations.add(n, older, relation as Relation);
      else memory.derivations.distil(n, older, clean(quote));
    }
    for (const run of atom.distilled_in)
      store.sql('INSERT OR IGNORE INTO distilled VALUES (?, ?, 1)').run(n, this.#runs.get(run)?.n);
    this.added.push(n);
    return n;
  }

  /** Its stamp matches no file's, so the next scan reads it again and replaces what was edited since the export. */
  #fileOf({ id, kind }: Source, path: string): number {
    const { files } = this.#services.memory;
    const known = kind === 'folder' || kind === 'notion' ? undefined : files.find(id, path);
    return known?.n ?? files.save(id, { path, stamp: 'restored', bookmark: null, problems: [] });
  }

  /** Whatever this store makes of the atom, it has at least the labels that were in force where it came from. */
  #tighten(n: number, atom: Atom): void {
    const { store, memory } = this.#services;
    const missing = (bitsOf(atom) | (atom.contained ? CONTAINED : 0)) & ~memory.atoms.refresh(n);
    const retired = packed(atom.overrides).retired | (this.#runs.get(atom.run ?? '')?.reverted ? REVERTED : 0);
    if (missing === 0 && retired === 0) return;
    store
      .sql(`UPDATE atoms SET inherited = inherited | :missing, topics = topics | (:missing & ~${PERSONAL | CONTAINED}),
        domain = iif(:missing & ${PERSONAL}, NULL, domain), retired = iif(retired = 2, 2, retired | :retired) WHERE n = :n`)
      .run({ n, missing, retired });
    memory.atoms.refresh(n);
  }
}

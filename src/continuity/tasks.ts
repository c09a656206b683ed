import { ROLES } from '../contract/labels.ts';
import { isConnectable, traitsOf } from '../contract/source-kinds.ts';
import type { Audience } from '../gate/audience.ts';
import { ABSENT } from '../memory/atom-columns.ts';
import type { AtomSet } from '../memory/atom-set.ts';
import type { Follower } from '../memory/changes.ts';
import { isIn, isSameRepository, type Location, projectOf } from '../memory/folders.ts';
import type { Memory } from '../memory/memory.ts';
import type { Place } from '../memory/places.ts';
import type { Changes } from '../platform/changes.ts';
import type { Clock } from '../platform/clock.ts';
import { canBeProject } from '../platform/repository.ts';
import { WORKSPACE_AGENT, WORKSPACE_TITLES } from '../sources/workspace.ts';
import type { Store, Transaction } from '../store/store.ts';
import { type MoveName, promptMoves, taskTerms } from '../text/task-wording.ts';
import { Board, type Move } from './board.ts';
import { endingOf } from './endings.ts';

type Told = Pick<Move, 'move' | 'atom' | 'task' | 'terms' | 'assistant' | 'at'>;
type Row = [number, MoveName, number, number | null, string, string | null, number];

const READ_UP_TO = 'tasks read up to';
const PERSON = ROLES.indexOf('person');
const MOST_BOARDS = 16;
const WORKSPACE_MOVES = new Map<string | null, MoveName>([
  [WORKSPACE_TITLES.active, 'start'],
  [WORKSPACE_TITLES.hold, 'bar'],
]);

/** A repository's tasks are its own, in all its clones. Outside one, a folder has those of the folders above it too. */
export function sharesTasks(caller: Location, place: Place): boolean {
  if (caller.project !== null) return isSameRepository(place, caller);
  const project = projectOf(place);
  if (!project) return caller.path === '' || !canBeProject(caller.path);
  return !place.repository && isIn(caller, project);
}

/** The moves that were made on tasks. They go with their atoms, and count only for those who may hear these. */
export class Tasks implements Follower {
  readonly #store: Store;
  readonly #memory: Memory;
  readonly #clock: Clock;
  #readUpTo: number;
  #moves: Move[] = [];
  #loadedUpTo = 0;
  #played: { moves: Move[]; board: Board }[] = [];

  constructor(store: Store, memory: Memory, clock: Clock) {
    this.#clock = clock;
    this.#store = store;
    this.#memory = memory;
    this.#readUpTo = store.setting<number>(READ_UP_TO) ?? 1;
  }

  record(tx: Transaction, { terms, ...move }: Told): void {
    tx.sql('INSERT INTO task_moves VALUES (NULL, :atom, :move, :task, :terms, :assistant, :at)').run({
      ...move,
      terms: terms.join(' '),
    });
  }

  /** When the latest move was made that came from a command or a note. */
  get lastToldAt(): number {
    return this.#all().findLast(({ isInferred }) => !isInferred)?.at ?? 0;
  }

  has({ atom, move, at }: Pick<Move, 'atom' | 'move' | 'at'>): boolean {
    return (
      this.#store.sql('SELECT 1 FROM task_moves WHERE atom = ? AND move = ? AND at = ?').get(atom, move, at) !==
      undefined
    );
  }

  /** An atom takes another's place, by a correction or its undoing. */
  replace(tx: Transaction, from: number, to: number): void {
    const { atoms, derivations } = this.#memory;
    const reasons = tx.sql<number>('SELECT atom FROM task_moves WHERE task = ? AND atom <> task').pluck();
    for (const reason of reasons.all(from)) derivations.redirect(tx, reason, from, to);
    const tasks = tx.sql<number>('SELECT task FROM task_moves WHERE atom = ? AND atom <> task').pluck();
    for (const task of tasks.all(from)) derivations.add(tx, to, task, 'concerns');
    tx.sql('UPDATE task_moves SET task = :to, atom = iif(atom = :from, :to, atom) WHERE task = :from').run({
      from,
      to,
    });
    // The move that any other words make is found when they are read.
    const { sourceKind, text } = atoms.read(to);
    if (sourceKind === 'folder')
      tx.sql('UPDATE task_moves SET atom = ?, terms = ? WHERE atom = ?').run(to, taskTerms(text).join(' '), from);
    this.#reload(tx);
  }

  /** An atom whose file has returned makes its move again. */
  added(tx: Transaction, n: number): void {
    if (n < this.#readUpTo && this.#memory.atoms.read(n).speaker === WORKSPACE_AGENT) this.#read(tx, n);
  }

  /** Only the person's own words make a move, and they make it when they were said. */
  recast(tx: Transaction, n: number): void {
    if (n >= this.#readUpTo || !isConnectable(this.#memory.atoms.read(n).sourceKind)) return;
    this.erased(tx, n);
    const at = tx.sql<number>('SELECT ifnull(said_at, 0) FROM atoms WHERE n = ? AND role = ?').pluck().get(n, PERSON);
    if (at === undefined) return;
    this.#read(tx, n);
    tx.sql('UPDATE task_moves SET at = ? WHERE atom = ? AND task IS NULL').run(at, n);
  }

  /** A move's terms are its atom's words, and go with them. */
  erased(tx: Transaction, n: number): void {
    if (tx.sql('DELETE FROM task_moves WHERE atom = ? AND task IS NULL').run(n).changes > 0) this.#reload(tx);
  }

  /** A prompt's moves are found again in what is left of it. Those that were made by a verb have to be kept. */
  replaced(tx: Transaction, from: number, to: number): void {
    const { sourceKind, text } = this.#memory.atoms.read(to);
    tx.sql('UPDATE task_moves SET task = :to, atom = iif(atom = :from, :to, atom) WHERE task = :from').run({
      from,
      to,
    });
    if (traitsOf(sourceKind).medium === 'told')
      tx.sql("UPDATE task_moves SET atom = ?, terms = iif(terms = '', '', ?) WHERE atom = ?").run(
        to,
        taskTerms(text).join(' '),
        from,
      );
    this.#reload(tx);
  }

  /** Whether, in any project, a hold of the person's that stands within `reach` rests on one of these atoms. */
  holdRestsOn(atoms: ReadonlySet<number>, reach: AtomSet): boolean {
    this.catchUp();
    const {
      places,
      atoms: { columns },
    } = this.#memory;
    const moves = this.#all().filter(({ atom }) => atoms.has(atom) && reach.has(atom));
    return [...new Set(moves.map(({ atom }) => places.get(columns.place[atom] ?? 0)))].some((place) => {
      const where = {
        path: place?.project ?? '',
        project: place?.repository ? place.project : null,
        folders: place?.folders,
      };
      return this.board(where, reach).holds.some(
        ({ task, by }) => by.assistant === null && (atoms.has(by.atom) || atoms.has(task.begun.atom)),
      );
    });
  }

  /** Keeps up with the sources, so that a hook finds little left to read or load. A failure is tried again with the next atom. */
  async follow(progress: Changes, signal: AbortSignal, onFailure: (error: unknown) => void): Promise<void> {
    const { columns } = this.#memory.atoms;
    for (let seen = 0; (await progress.until(() => columns.end > seen, { cancel: signal })) && !signal.aborted; ) {
      seen = columns.end;
      try {
        this.catchUp();
        this.#all();
      } catch (error) {
        onFailure(error);
      }
    }
  }

  /** Finds the moves in the atoms that have come since the last call. */
  catchUp(): void {
    const { atoms, places } = this.#memory;
    const { end, state, role, place, speaker, speakers } = atoms.columns;
    if (this.#readUpTo >= end) return;
    const due: number[] = [];
    for (let n = this.#readUpTo; n < end; n++) {
      if (state[n] === ABSENT) continue;
      const medium = places.mediumOf(place[n] ?? 0);
      const spoken = role[n] === PERSON && (medium === 'transcripts' || medium === 'told');
      if (spoken || (medium === 'folder' && speakers[speaker[n] ?? 0] === WORKSPACE_AGENT)) due.push(n);
    }
    if (due.length > 0) {
      this.#store.writeUnsynced((tx) => {
        for (const n of due) this.#read(tx, n);
        this.#store.setSetting(READ_UP_TO, end);
      });
    }
    this.#readUpTo = end;
  }

  /** The audience's project, as it stands for one who hears only `reach`. Use it before the next `await`. */
  board(audience: Pick<Audience, 'path' | 'project' | 'folders'>, reach: AtomSet): Board {
    this.catchUp();
    const { atoms, places } = this.#memory;
    const caller = places.locate(audience);
    const here = new Set([...places.all()].filter((place) => sharesTasks(caller, place)).map(({ n }) => n));
    const moves = this.#all().filter(
      ({ atom, task }) => reach.has(atom) && reach.has(task ?? atom) && here.has(atoms.columns.place[atom] ?? 0),
    );
    // An earlier board's moves are nearly always the start of this list, so that board is reused and only the new moves
    // are played.
    const last = this.#played.findLast(
      (each) => each.moves.length > 0 && each.moves.every((move, at) => moves[at] === move),
    );
    const board = last?.board ?? new Board();
    for (const move of moves.slice(last?.moves.length)) board.play(move);
    this.#played = [...this.#played.filter((each) => each !== last).slice(-MOST_BOARDS), { moves, board }];
    const spoken = new Set([...here].filter((n) => places.mediumOf(n) === 'transcripts'));
    return board.settled((task, until) => endingOf({ atoms, reach, places: spoken, now: this.#clock() }, task, until));
  }

  /** In the order in which they were made. */
  #all(): Move[] {
    const { conversation, message, state, place } = this.#memory.atoms.columns;
    const added = this.#store
      .sql<Row>('SELECT n, move, atom, task, terms, assistant, at FROM task_moves WHERE n > ? ORDER BY n')
      .raw()
      .all(this.#loadedUpTo);
    this.#moves = this.#moves.filter(({ atom }) => state[atom] !== ABSENT);
    for (const [n, move, atom, task, words, assistant, at] of added) {
      const terms = words === '' ? [] : words.split(' ');
      this.#moves.push({
        move,
        atom,
        task,
        terms,
        assistant,
        at,
        conversation: conversation[atom] ?? 0,
        message: message[atom] ?? 0,
        isInferred: task === null && this.#memory.places.mediumOf(place[atom] ?? 0) === 'transcripts',
      });
      this.#loadedUpTo = n;
    }
    return added.length > 0 ? this.#moves.sort((first, second) => first.at - second.at) : this.#moves;
  }

  #reload(tx: Transaction): void {
    tx.afterCommit(() => {
      [this.#moves, this.#loadedUpTo] = [[], 0];
    });
  }

  #read(tx: Transaction, n: number): void {
    const { text, title, ref, sourceKind } = this.#memory.atoms.read(n);
    const { columns } = this.#memory.atoms;
    const { message, role, previous } = columns;
    // A corrected atom makes its move when the original did.
    const before = tx
      .sql<Omit<Told, 'terms'>>(`SELECT m.move, m.task, m.at FROM passages own
        CROSS JOIN passages earlier ON earlier.origin = own.origin AND earlier.atom < own.atom
        CROSS JOIN task_moves m ON m.atom = earlier.atom WHERE own.atom = ? ORDER BY m.n`)
      .get(n);
    const said = { atom: n, task: null, assistant: null, at: before?.at ?? (columns.recency(n) || 0) };
    const filed = /(?:^|\/)(?:active|holds?)\.md$/i.test(ref ?? '') && WORKSPACE_MOVES.get(title);
    if (isConnectable(sourceKind)) {
      // Far into a long run of prose may lie a paste that bears no sign, whose holds and endings are not the person's.
      const opens = message[n] === n || role[previous[n] ?? 0] !== PERSON;
      for (const move of promptMoves(text)) if (opens || move.move === 'request') this.record(tx, { ...said, ...move });
    } else if (sourceKind !== 'folder') {
      if (before) this.record(tx, { ...said, ...before, terms: taskTerms(text) });
    } else if (filed && message[n] === n) {
      this.record(tx, { ...said, move: filed, terms: taskTerms(text), assistant: WORKSPACE_AGENT });
    }
  }
}

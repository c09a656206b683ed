import { isKnownAssistant } from '../../contract/assistants.ts';
import { ROLES } from '../../contract/labels.ts';
import { ABSENT } from '../../memory/atom-columns.ts';
import type { AtomSet } from '../../memory/atom-set.ts';
import type { Memory } from '../../memory/memory.ts';
import type { Place } from '../../memory/places.ts';
import { Board, CURRENT_TASK, type Move } from '../../memory/tasks/board.ts';
import { type MoveName, movesIn } from '../../memory/tasks/wording.ts';
import type { Changes } from '../../platform/changes.ts';
import { isWithin } from '../../platform/paths.ts';
import { canBeProject } from '../../platform/repository.ts';
import { indexTerms } from '../../recall/terms.ts';
import { WORKSPACE_AGENT, WORKSPACE_TITLES } from '../../sources/workspace-entries.ts';
import type { Store } from '../../store/store.ts';
import type { Audience } from '../audience.ts';

type Told = Pick<Move, 'move' | 'atom' | 'task' | 'terms' | 'assistant' | 'at'>;
type Row = [MoveName, number, number | null, string, string | null, number];

const READ_UP_TO = 'tasks read up to';
const PERSON = ROLES.indexOf('person');
const MOST_TERMS = 40;
/** Words with which people point at a task without telling it from another. */
const POINTERS = new Set(indexTerms('work task job thing stuff one whole current now please thanks right'));
const THE_TASK = /\b(?:task|left off|where)\b/;
const WORKSPACE_MOVES = new Map<string | null, MoveName>([
  [WORKSPACE_TITLES.active, 'start'],
  [WORKSPACE_TITLES.hold, 'bar'],
]);

export function taskTerms(words: string): string[] {
  return [...new Set(indexTerms(words))].filter((term) => !POINTERS.has(term)).slice(0, MOST_TERMS);
}

export function promptMoves(text: string): Pick<Move, 'move' | 'terms'>[] {
  return movesIn(text).flatMap(({ move, subject, leastWords }) => {
    const terms = subject.startsWith('where ') ? [] : taskTerms(subject);
    if (terms.length === 0 && move !== 'start' && THE_TASK.test(subject)) return [{ move, terms: [CURRENT_TASK] }];
    const telling = subject.split(' ').filter((word) => taskTerms(word).length > 0);
    return telling.length < leastWords ? [] : [{ move, terms }];
  });
}

/** A repository's tasks are its own. Outside one, a folder has those of the folders above it too. */
export function sharesTasks({ path, project }: Audience, place: Place): boolean {
  if (project !== null) return place.project === project;
  if (place.project === null) return path === '' || !canBeProject(path);
  return !place.repository && isWithin(path, place.project);
}

/** The moves that were made on tasks. They go with their atoms, and count only for those who may hear these. */
export class Tasks {
  readonly #store: Store;
  readonly #memory: Memory;
  readonly #stopping = new AbortController();
  #readUpTo: number;

  constructor(store: Store, memory: Memory) {
    this.#store = store;
    this.#memory = memory;
    this.#readUpTo = store.setting<number>(READ_UP_TO) ?? 1;
  }

  /** Call inside the transaction that stores its atom. */
  record({ terms, ...move }: Told): void {
    this.#store
      .sql(`INSERT INTO task_moves (atom, place, move, task, terms, assistant, at)
        SELECT n, place, :move, :task, :terms, :assistant, :at FROM atoms WHERE n = :atom`)
      .run({ ...move, terms: terms.join(' ') });
  }

  /** Keeps up with the sources, so that a hook finds little left to read. A failure is tried again with the next atom. */
  async follow(progress: Changes, onFailure: (error: unknown) => void): Promise<void> {
    const { columns } = this.#memory.atoms;
    const { signal } = this.#stopping;
    for (let seen = 0; (await progress.until(() => columns.end > seen, { cancel: signal })) && !signal.aborted; ) {
      seen = columns.end;
      try {
        this.#catchUp();
      } catch (error) {
        onFailure(error);
      }
    }
  }

  stop(): void {
    this.#stopping.abort();
  }

  /** Finds the moves in the atoms that have come since the last call. */
  #catchUp(): void {
    const { atoms, places, sources } = this.#memory;
    const { end, standing, role, place, speaker, speakers } = atoms.columns;
    if (this.#readUpTo >= end) return;
    const kinds = new Map(sources.all().map(({ id, kind }) => [id, kind as string]));
    const due: number[] = [];
    for (let n = this.#readUpTo; n < end; n++) {
      if (standing[n] === ABSENT) continue;
      const kind = kinds.get(places.get(place[n] ?? 0)?.source ?? '') ?? '';
      const spoken = role[n] === PERSON && (isKnownAssistant(kind) || kind === 'remembered' || kind === 'notes');
      if (spoken || (kind === 'folder' && speakers[speaker[n] ?? 0] === WORKSPACE_AGENT)) due.push(n);
    }
    if (due.length > 0) {
      this.#store.writeUnsynced(() => {
        for (const n of due) this.#read(n);
        this.#store.setSetting(READ_UP_TO, end);
      });
    }
    this.#readUpTo = end;
  }

  /** The audience's project, as it stands for one who hears only `reach`. */
  board(audience: Audience, reach: AtomSet): Board {
    this.#catchUp();
    const { atoms, places } = this.#memory;
    const { conversation, message } = atoms.columns;
    const here = [...places.all()].filter((place) => sharesTasks(audience, place)).map(({ n }) => n);
    const rows = this.#store
      .sql<Row>(`SELECT move, atom, task, terms, assistant, at FROM task_moves
        WHERE place IN (SELECT value FROM json_each(?)) ORDER BY at, n`)
      .raw()
      .all(JSON.stringify(here));
    return new Board(
      rows
        .filter(([, atom, task]) => reach.has(atom) && reach.has(task ?? atom))
        .map(([move, atom, task, terms, assistant, at]) => ({
          move,
          atom,
          task,
          terms: terms === '' ? [] : terms.split(' '),
          assistant,
          at,
          conversation: conversation[atom] ?? 0,
          message: message[atom] ?? 0,
        })),
    );
  }

  #read(n: number): void {
    const { text, title, ref, sourceKind } = this.#memory.atoms.read(n);
    const { saidAt, message } = this.#memory.atoms.columns;
    // A corrected atom is dated now, and still makes its move when the original did.
    const before = this.#store
      .sql<Omit<Told, 'terms'>>(`SELECT m.move, m.task, m.at FROM passages own
        CROSS JOIN passages earlier ON earlier.origin = own.origin AND earlier.atom < own.atom
        CROSS JOIN task_moves m ON m.atom = earlier.atom WHERE own.atom = ? ORDER BY m.n`)
      .get(n);
    const said = { atom: n, task: null, assistant: null, at: before?.at ?? (saidAt[n] || 0) };
    const filed = /(?:^|\/)(?:active|holds?)\.md$/i.test(ref ?? '') && WORKSPACE_MOVES.get(title);
    if (isKnownAssistant(sourceKind)) {
      // Further into a long prompt lies pasted text, whose holds and endings are not the person's.
      const moves = promptMoves(text).filter(({ move }) => message[n] === n || move === 'request');
      for (const move of moves) this.record({ ...said, ...move });
    } else if (sourceKind !== 'folder') {
      if (before) this.record({ ...said, ...before, terms: taskTerms(text) });
    } else if (filed && message[n] === n) {
      this.record({ ...said, move: filed, terms: taskTerms(text), assistant: WORKSPACE_AGENT });
    }
  }
}

import type { FolderMarks } from '../contract/wire.ts';
import { SYNC_CHOICES } from '../custody/restore/settings.ts';
import type { Gate } from '../gate/gate.ts';
import type { Anchored } from '../memory/folders.ts';
import type { Place } from '../memory/places.ts';
import { isSameFolder } from '../platform/folder-marks.ts';

/** A source's id, or a project. Its marks are kept here, so that it is known again under any name. */
export type Subject = string | { id: string; root: string; folder?: FolderMarks };

export interface Choice {
  subject: Subject;
  /** `nothing` stays at home. With `everything`, even what is contained travels. */
  travels: 'nothing' | 'everything';
}

/** What travels from one place. By default that is what is not contained. */
export type Travels = Choice['travels'] | 'open';

function isSame(one: Subject, other: Subject): boolean {
  if (typeof one === 'string' || typeof other === 'string') return one === other;
  return one.folder && other.folder ? isSameFolder(one.folder, other.folder) : one.root === other.root;
}

/** What the person has said should travel from this machine. It can be chosen before syncing starts. */
export class Choices {
  readonly #gate: Gate;

  constructor(gate: Gate) {
    this.#gate = gate;
  }

  all(): Choice[] {
    return this.#gate.store.setting<Choice[]>(SYNC_CHOICES) ?? [];
  }

  set(subject: Subject, travels: Travels): void {
    const { store } = this.#gate;
    const others = this.all().filter((each) => !isSame(each.subject, subject));
    store.write(() => store.setSetting(SYNC_CHOICES, travels === 'open' ? others : [...others, { subject, travels }]));
  }

  /** Makes a function that says what travels from each place, as things stand now. */
  judge(): (place: number) => Travels {
    const [choices, known] = [this.all(), new Map<number, Travels>()];
    return (n) => {
      if (!known.has(n)) known.set(n, this.#travelsFrom(this.#gate.memory.places.get(n), choices));
      return known.get(n) as Travels;
    };
  }

  #travelsFrom(place: Place | undefined, choices: readonly Choice[]): Travels {
    if (!place || place.removed) return 'nothing';
    const { projects, memory } = this.#gate;
    const covers = ({ subject, travels }: Choice): boolean => {
      if (typeof subject === 'string') return this.#isSameSource(subject, place.source);
      const project: Anchored = { root: subject.root, folder: subject.folder };
      if (projects.holds(project, place)) return true;
      // Words that may be from a project, or that followed a look into it, stay with it.
      return (
        travels === 'nothing' && (place.unknown !== null || place.ties.some((tie) => projects.holds(project, tie)))
      );
    };
    const chosen = choices.filter(covers).map(({ travels }) => travels);
    if (chosen.includes('nothing') || this.#drawsOnExcluded(place, choices, memory)) return 'nothing';
    return chosen[0] ?? (place.contained ? 'nothing' : 'open');
  }

  /** A source that was erased and connected afresh has a new id. */
  #isSameSource(chosen: string, id: string): boolean {
    const { sources } = this.#gate.memory;
    const [one, other] = [sources.all().find((each) => each.id === chosen), sources.get(id)];
    return one?.kind === other.kind && one.path === other.path;
  }

  /** Whether the words followed a look into a folder that stays at home. */
  #drawsOnExcluded({ ties }: Place, choices: readonly Choice[], { sources }: Gate['memory']): boolean {
    const excluded = choices.flatMap(({ subject, travels }) => (travels === 'nothing' ? [subject] : []));
    return (
      excluded.length > 0 && ties.some(({ path }) => sources.foldersOver(path).some(({ id }) => excluded.includes(id)))
    );
  }
}

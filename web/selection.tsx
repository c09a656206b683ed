// Choosing many lines, and changing their labels under one approval.
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { TOPICS } from '../src/contract/labels.ts';
import { counted } from '../src/contract/plain-text.ts';
import type { Answer, Input } from '../src/contract/verb-table.ts';
import { useDesk } from './desk.ts';
import { ask } from './login.ts';
import { Choice } from './parts.tsx';
import { assistantTitle, titled, withholdingText } from './words.ts';

/** As many as one approval may cover. */
const MOST_SELECTED = 5000;
const STRICTER = ['personal', 'confidential', ...TOPICS] as const;

/** The window's event when a line is erased on this page. Its `detail` is the atom's id. */
export const ERASED = 'erased';

export interface Selection {
  ids: string[];
  has(id: string): boolean;
  toggle(id: string): void;
  add(ids: string[]): void;
  /** Adds every line of a listing, on whichever page it stands. */
  addAll(listing: Input<'brain list'>): Promise<void>;
  clear(): void;
}

export function useSelection(): Selection {
  const { tell } = useDesk();
  const [chosen, setChosen] = useState<ReadonlySet<string>>(new Set());
  const add = (ids: string[]): void => setChosen((last) => new Set([...last, ...ids].slice(0, MOST_SELECTED)));
  useEffect(() => {
    const drop = (event: Event): void =>
      setChosen((last) => new Set([...last].filter((id) => id !== (event as CustomEvent).detail)));
    addEventListener(ERASED, drop);
    return () => removeEventListener(ERASED, drop);
  }, []);
  return {
    ids: [...chosen],
    has: (id) => chosen.has(id),
    toggle: (id) =>
      setChosen((last) => new Set(last.has(id) ? [...last].filter((each) => each !== id) : [...last, id])),
    add,
    async addAll(listing) {
      const ids: string[] = [];
      let cursor: string | undefined;
      try {
        do {
          const page = await ask('brain list', { ...listing, limit: 1000, cursor, reveal: true });
          ids.push(...page.atoms.map(({ atom_id }) => atom_id));
          cursor = page.next_cursor ?? undefined;
        } while (cursor && ids.length < MOST_SELECTED);
      } catch (error) {
        return tell(`Nothing was selected. ${(error as Error).message}`);
      }
      if (cursor)
        tell(`The first ${MOST_SELECTED.toLocaleString()} are selected, which is as many as one approval covers.`);
      add(ids);
    },
    clear: () => setChosen(new Set()),
  };
}

/** Stays in sight while anything is selected. */
export function SelectionBar({
  selection,
  children,
}: {
  selection: Selection;
  children: ComponentChildren;
}): JSX.Element | null {
  if (selection.ids.length === 0) return null;
  return (
    <div class="selection actions">
      <strong>{selection.ids.length.toLocaleString()} selected</strong>
      {children}
      <button type="button" class="quiet" onClick={selection.clear}>
        Clear
      </button>
    </div>
  );
}

function heldText(withheld: Answer<'release'>['withheld']): string {
  return withheld.map((each) => ` ${withholdingText(each)}.`).join('');
}

/** Without `releaseTo`, the lines can only be tightened. */
export function Relabel({ selection, releaseTo }: { selection: Selection; releaseTo?: string }): JSX.Element {
  const { change } = useDesk();
  const [label, setLabel] = useState<(typeof STRICTER)[number]>('personal');
  const { ids, clear } = selection;
  const released = ({ atoms, changed, ruled, withheld }: Answer<'release'>, assistant: string): string => {
    const still = withheld.filter(({ from }) => from?.includes(assistant) ?? true);
    const heard = atoms - still.reduce((sum, each) => sum + each.atoms, 0);
    const outcome =
      changed > 0
        ? `${assistantTitle(assistant)} may now hear ${heard} of ${counted(atoms, 'line')}.`
        : 'No label was changed.';
    return `${outcome}${heldText(still)}${ruled > 0 ? ` A never-say rule names a label of ${ruled}.` : ''}`;
  };
  const release = async (assistant: string): Promise<unknown> =>
    (await change('release', { ids, for: assistant }, (answer) => released(answer, assistant))) && clear();
  const tightened = ({ changed, copies, withheld }: Answer<'tighten'>): string =>
    `Labelled ${counted(changed, 'line')} as ${label}${copies > 0 ? `, and ${copies} with the same words elsewhere` : ''}.${heldText(withheld)}`;
  const tighten = async (): Promise<unknown> => (await change('tighten', { ids, as: [label] }, tightened)) && clear();
  return (
    <SelectionBar selection={selection}>
      {releaseTo && (
        <button type="button" class="primary" onClick={() => release(releaseTo)}>
          Release
        </button>
      )}
      <Choice
        label="Tighten as"
        name="label"
        value={label}
        options={STRICTER.map(titled)}
        onChange={(value) => setLabel(value as typeof label)}
      />
      <button type="button" onClick={tighten}>
        Tighten
      </button>
    </SelectionBar>
  );
}

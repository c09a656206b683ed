import type { ComponentChildren, JSX } from 'preact';
import type { AtomRow, Verdict, Withholding } from '../src/contract/answers/fields.ts';
import { documentOf } from '../src/contract/capsule-text.ts';
import { useDesk } from './desk.ts';
import { QuotedText, Tag } from './parts.tsx';
import type { Selection } from './selection.tsx';
import { assistantTitle, dayOf, timeOf, withholdingText } from './words.ts';

type Row = AtomRow & Partial<Verdict>;

export function speakerOf({ role, form, speaker }: AtomRow): string {
  if (form === 'paste') return 'Pasted text';
  if (role === 'assistant')
    return `${speaker ? assistantTitle(speaker) : 'Unnamed'} (${form === 'action' ? 'action' : 'assistant'})`;
  return role === 'person' ? 'You' : `${speaker ?? 'Someone'} (another person)`;
}

export function LabelTags({ atom }: { atom: AtomRow }): JSX.Element {
  return (
    <>
      {atom.kind !== 'remark' && <Tag>{atom.kind}</Tag>}
      <Tag>{atom.domain}</Tag>
      {atom.topics.map((topic) => (
        <Tag key={topic} tone="bad">
          {topic}
        </Tag>
      ))}
      {atom.confidential && <Tag tone="held">confidential</Tag>}
      {atom.status !== 'current' && <Tag tone="held">{atom.status}</Tag>}
    </>
  );
}

export function HeldTags({ withheld }: { withheld: (Withholding & { atoms?: number })[] }): JSX.Element {
  return (
    <>
      {withheld.map((each) => (
        <Tag key={`${each.reason} ${each.from}`} tone="held" title={each.from?.map(assistantTitle).join(', ')}>
          {withholdingText(each)}
        </Tag>
      ))}
    </>
  );
}

interface LinesProps<Each> {
  rows: Each[];
  action?(row: Each): ComponentChildren;
  notes?(row: Each): ComponentChildren;
  selection?: Selection;
  /** They are the turns of one conversation, so each has its time, and only what sets it apart from the others. */
  areTurns?: boolean;
}

/** Atoms, each of which opens to its details. */
export function Lines<Each extends Row>({ rows, action, notes, selection, areTurns }: LinesProps<Each>): JSX.Element {
  const { openAtom } = useDesk();
  return (
    <ul class={areTurns ? 'rows turns' : 'rows'}>
      {rows.map((row) => {
        const { atom_id: id, said_at, role, form, reason } = row;
        const withheld = row.withheld ?? (reason ? [{ reason, from: [] }] : undefined);
        const where = areTurns
          ? [said_at && timeOf(said_at)]
          : [said_at && dayOf(said_at), row.project, documentOf(row)?.name];
        return (
          <li key={id} class={`${role} ${form}`}>
            {selection && (
              <input
                type="checkbox"
                aria-labelledby={`of-${id}`}
                checked={selection.has(id)}
                onChange={() => selection.toggle(id)}
              />
            )}
            <div class="grow">
              <button type="button" class="line" id={selection && `of-${id}`} onClick={() => openAtom(id)}>
                <QuotedText text={row.text} />
              </button>
              <p class="meta">
                <QuotedText text={[speakerOf(row), ...where].filter(Boolean).join(' · ')} />
                {!(areTurns && withheld?.length === 0) && <LabelTags atom={row} />}
                {notes?.(row)}
                {withheld?.length === 0 ? (
                  !areTurns && <Tag tone="good">May be said</Tag>
                ) : (
                  <HeldTags withheld={withheld ?? []} />
                )}
              </p>
            </div>
            {action?.(row)}
          </li>
        );
      })}
    </ul>
  );
}

export function NeverSay({ row }: { row: Row }): JSX.Element | null {
  const { change } = useDesk();
  if (row.reason === 'never_say' || row.reason === 'retired') return null;
  const done = 'No assistant will be told that again. The rule is under Sharing.';
  return (
    <button type="button" onClick={() => change('rule add', { atom: row.atom_id }, done)}>
      Never say
    </button>
  );
}

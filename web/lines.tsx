import type { ComponentChildren, JSX } from 'preact';
import type { AtomRow, Verdict } from '../src/contract/answers/fields.ts';
import { documentOf } from '../src/contract/capsule-text.ts';
import { REASON_TEXTS } from '../src/contract/gate-words.ts';
import { useDesk } from './desk.ts';
import { assistantTitle, dayOf, QuotedText, Tag } from './parts.tsx';

type Row = AtomRow & Partial<Verdict>;

export function speakerOf({ role, form, speaker }: AtomRow): string {
  if (form === 'paste') return 'Pasted text';
  if (role === 'assistant') return `${speaker ? assistantTitle(speaker) : 'Unnamed'} (assistant)`;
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

/** Atoms, each of which opens to its details. */
export function Lines({ rows, action }: { rows: Row[]; action?(row: Row): ComponentChildren }): JSX.Element {
  const { openAtom } = useDesk();
  return (
    <ul class="rows">
      {rows.map((row) => (
        <li key={row.atom_id}>
          <div class="grow">
            <button type="button" class="line" onClick={() => openAtom(row.atom_id)}>
              <QuotedText text={row.text} />
            </button>
            <p class="meta">
              <QuotedText
                text={[speakerOf(row), row.said_at && dayOf(row.said_at), row.project, documentOf(row)?.name]
                  .filter(Boolean)
                  .join(' · ')}
              />
              <LabelTags atom={row} />
              {row.reason && <Tag tone="held">Held back: {REASON_TEXTS[row.reason]}</Tag>}
            </p>
          </div>
          {action?.(row)}
        </li>
      ))}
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

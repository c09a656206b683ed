import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { counted } from '../../src/contract/plain-text.ts';
import type { Answer } from '../../src/contract/verb-table.ts';
import { useAnswer } from '../desk.ts';
import { Lines, NeverSay } from '../lines.tsx';
import { Card, Choice, Empty, QuotedText, Shown, Tag, useAssistants, usePages } from '../parts.tsx';
import { assistantTitle, dayOf, timeOf } from '../words.ts';

type Entry = Answer<'ledger list'>['entries'][number];

const PAGE = 30;
const ROUTES: Record<string, string> = { mcp: 'MCP', cli: 'command', projection: 'file' };

const UNASKED: Record<string, string> = {
  recall: 'A question that was erased',
  explain: 'Read an earlier answer again',
  'line open': 'Opened a line or a conversation',
};

function HeldBack({ question, assistant }: { question: string; assistant: string }): JSX.Element {
  return (
    <Shown asked={useAnswer('gate preview', { question, for: assistant, reveal: true })}>
      {({ held_back }) =>
        held_back?.length ? <Lines rows={held_back} /> : <Empty>Nothing that bears on the question is held back.</Empty>
      }
    </Shown>
  );
}

function Delivery({ entry: { ref, question, assistant, atom_ids } }: { entry: Entry }): JSX.Element {
  return (
    <div class="opened">
      <h3>What it was told</h3>
      <Shown asked={useAnswer('explain', { ref, reveal: true })}>
        {({ lines }) => (
          <>
            <Lines rows={lines} action={(row) => <NeverSay row={row} />} />
            {atom_ids.length === 0 && <Empty>Nothing.</Empty>}
            {lines.length < atom_ids.length && (
              <Empty>{counted(atom_ids.length - lines.length, 'line')} since erased.</Empty>
            )}
          </>
        )}
      </Shown>
      {question && (
        <>
          <h3>What the gate would hold back from it now</h3>
          <HeldBack question={question} assistant={assistant} />
        </>
      )}
    </div>
  );
}

function Row({ entry }: { entry: Entry }): JSX.Element {
  const [open, setOpen] = useState(false);
  const { at, assistant, route, verb, question, atom_ids } = entry;
  const unasked = UNASKED[verb] ?? (route === 'cli' ? `Ran dory ${verb}` : 'Given without a question');
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <time dateTime={at}>{timeOf(at)}</time>
        <strong>{assistantTitle(assistant)}</strong>
        <span class="grow question">{question ? <QuotedText text={question} /> : <em>{unasked}</em>}</span>
        <Tag>{ROUTES[route] ?? route}</Tag>
        <span class="count">{counted(atom_ids.length, 'line')}</span>
      </summary>
      {open && <Delivery entry={entry} />}
    </details>
  );
}

export function Deliveries({ entries }: { entries: Entry[] }): JSX.Element {
  return (
    <div class="timeline">
      {entries.map((entry) => (
        <Row key={entry.ref} entry={entry} />
      ))}
    </div>
  );
}

function Timeline({ assistant }: { assistant: string | undefined }): JSX.Element {
  const { cursor, pager } = usePages();
  const asked = useAnswer('ledger list', { for: assistant, assistants: true, limit: PAGE, cursor, reveal: true });
  return (
    <Shown asked={asked}>
      {({ entries, next_cursor }) => (
        <>
          {entries.length === 0 && (
            <Card title="Nothing yet">
              <Empty>
                Whenever {assistant ? assistantTitle(assistant) : 'an assistant'} is told something, it appears here.
              </Empty>
            </Card>
          )}
          {[...new Set(entries.map(({ at }) => dayOf(at)))].map((day) => (
            <Card key={day} title={day}>
              <Deliveries entries={entries.filter(({ at }) => dayOf(at) === day)} />
            </Card>
          ))}
          {pager(next_cursor)}
        </>
      )}
    </Shown>
  );
}

export function Disclosures({ subject }: { subject?: string }): JSX.Element {
  const options = useAssistants();
  return (
    <>
      <div class="filters">
        <Choice
          label="Told to"
          name="assistant"
          value={subject ?? ''}
          options={[['', 'Any assistant'], ...options]}
          onChange={(name) => location.assign(`#/disclosures/${name}`)}
        />
      </div>
      <Timeline key={subject} assistant={subject} />
    </>
  );
}

import type { JSX } from 'preact';
import { counted } from '../../src/contract/plain-text.ts';
import { useDesk } from '../desk.ts';
import { Card, Empty, Message, QuotedText, Tag } from '../parts.tsx';
import { type Source, sourceOptions } from '../words.ts';

const MOST_FILES = 5;

/** What was passed over, by cause, with the first files of each. */
function Skipped({ source: { reasons, problems } }: { source: Source }): JSX.Element | null {
  if (reasons.length === 0) return null;
  return (
    <ul class="skipped">
      {reasons.map(({ message, count }) => {
        const places = problems.flatMap(({ file, line, message: its }) =>
          its === message && file ? `${file}${line ? `, line ${line}` : ''}` : [],
        );
        return (
          <li key={message}>
            <details>
              <summary>
                <span>
                  {count.toLocaleString()} skipped: <Message text={message} />
                </span>
              </summary>
              <QuotedText text={[...places.slice(0, MOST_FILES), ...(count > MOST_FILES ? ['…'] : [])].join('\n')} />
            </details>
          </li>
        );
      })}
    </ul>
  );
}

function SourceRow({ source, title }: { source: Source; title: string }): JSX.Element {
  const { change } = useDesk();
  const { source_id: sourceId, path, state, reading, progress, trouble, contained, domain, atoms } = source;
  const doing =
    reading === 'reading' ? `reading, ${progress.read} of ${progress.total}` : reading === 'done' ? 'read' : reading;
  return (
    <li>
      <div class="grow">
        <strong>
          <QuotedText text={title} />
        </strong>
        <p class="meta">
          <QuotedText text={[path, counted(atoms, 'line')].filter(Boolean).join(' · ')} />
          {state === 'active' ? <Tag tone={trouble ? 'bad' : 'good'}>{doing}</Tag> : <Tag tone="held">{state}</Tag>}
          {contained ? <Tag tone="held">contained: never said</Tag> : domain && <Tag>{domain}</Tag>}
        </p>
        <Skipped source={source} />
      </div>
      {state === 'active' && reading !== 'done' && (
        <button
          type="button"
          onClick={() => change('source pause', { sourceId }, 'Paused. What was read is still said.')}
        >
          Pause
        </button>
      )}
      {state !== 'active' && (
        <button type="button" onClick={() => change('source resume', { sourceId }, 'Resumed.')}>
          Resume
        </button>
      )}
    </li>
  );
}

export function Sources({ sources }: { sources: Source[] }): JSX.Element {
  const titles = new Map(sourceOptions(sources));
  return (
    <Card title="Sources">
      {sources.length === 0 && <Empty>Dory reads nothing yet.</Empty>}
      <ul class="rows">
        {sources.map((source) => (
          <SourceRow key={source.source_id} source={source} title={titles.get(source.source_id) as string} />
        ))}
      </ul>
    </Card>
  );
}

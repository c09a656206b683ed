import type { JSX } from 'preact';
import { counted } from '../../src/contract/plain-text.ts';
import type { Answer } from '../../src/contract/verb-table.ts';
import { useAnswer, useDesk } from '../desk.ts';
import { assistantTitle, Card, capitalised, Empty, QuotedText, Shown, Tag } from '../parts.tsx';
import { Waiting } from './approvals.tsx';
import { Deliveries } from './disclosures.tsx';

type Source = Answer<'source status'>['sources'][number];

const LATEST = 5;
const TOLD: Record<string, string> = { remembered: 'What you told Dory', notes: "Assistants' notes" };

function Said(): JSX.Element {
  const latest = useAnswer('ledger list', { answers: true, limit: LATEST, reveal: true });
  return (
    <Card title="Said in the last 24 hours">
      <Shown asked={useAnswer('digest', {})}>
        {({ answers, since }) =>
          Object.keys(answers).length === 0 ? (
            <Empty>No assistant has asked anything.</Empty>
          ) : (
            <>
              <div class="tiles">
                {Object.entries(answers).map(([assistant, count]) => (
                  <a key={assistant} href={`#/disclosures/${assistant}`}>
                    <strong>{count.toLocaleString()}</strong> {count === 1 ? 'answer' : 'answers'} to{' '}
                    {assistantTitle(assistant)}
                  </a>
                ))}
              </div>
              <Deliveries entries={latest.answer?.entries.filter(({ at }) => at >= since) ?? []} />
            </>
          )
        }
      </Shown>
    </Card>
  );
}

function SourceRow({ source }: { source: Source }): JSX.Element {
  const { change } = useDesk();
  const { source_id: sourceId, kind, path, state, reading, contained, domain, atoms, skipped } = source;
  const troubled = !['reading', 'watching', 'done'].includes(reading);
  const skips = Object.entries(skipped).map(([cause, count]) => `${count} ${cause.replaceAll('_', ' ')}`);
  return (
    <li>
      <div class="grow">
        <strong>{TOLD[kind] ?? capitalised(assistantTitle(kind))}</strong> {path && <QuotedText text={path} />}
        <p class="meta">
          {counted(atoms, 'passage')}
          {skips.length > 0 && ` · skipped: ${skips.join(', ')}`}
          {state === 'active' ? (
            <Tag tone={troubled ? 'bad' : 'good'}>{reading === 'done' ? 'read' : reading}</Tag>
          ) : (
            <Tag tone="held">{state}</Tag>
          )}
          {contained ? <Tag tone="held">contained: never said</Tag> : domain && <Tag>{domain}</Tag>}
        </p>
      </div>
      {!TOLD[kind] && state === 'active' && reading !== 'done' && (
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

function Sources(): JSX.Element {
  return (
    <Card title="Sources">
      <Shown asked={useAnswer('source status', { reveal: true })}>
        {({ sources }) => {
          const kept = sources.filter(({ state }) => state !== 'removed');
          return kept.length === 0 ? (
            <Empty>
              Dory reads nothing yet. At a terminal, <code>dory onboard</code> offers what it finds.
            </Empty>
          ) : (
            <ul class="rows">
              {kept.map((source) => (
                <SourceRow key={source.source_id} source={source} />
              ))}
            </ul>
          );
        }}
      </Shown>
    </Card>
  );
}

export function Home(): JSX.Element {
  return (
    <>
      <Waiting />
      <Said />
      <Sources />
    </>
  );
}

import type { JSX } from 'preact';
import { CLI } from '../../src/contract/assistants.ts';
import { DOMAINS, KINDS, TOPICS } from '../../src/contract/labels.ts';
import type { Input } from '../../src/contract/verb-table.ts';
import { submitted, useAnswer, useKept } from '../desk.ts';
import { Lines } from '../lines.tsx';
import { Card, Choice, Empty, Shown, usePages } from '../parts.tsx';
import { Relabel, useSelection } from '../selection.tsx';
import { sourceOptions, titled } from '../words.ts';

type Filter = Pick<Input<'brain list'>, 'text' | 'domain' | 'kind' | 'source'>;

const PAGE = 40;

function ByMeaning({ text, domain }: Filter): JSX.Element {
  return (
    <Shown asked={useAnswer('recall', { question: text as string, domain, reveal: true })}>
      {({ lines }) =>
        lines.length === 0 ? (
          <Empty>Nothing matches.</Empty>
        ) : (
          <>
            <p class="note">Nothing has all of those words. These come closest in meaning.</p>
            <Lines rows={lines} />
          </>
        )
      }
    </Shown>
  );
}

function Atoms({ filter }: { filter: Filter }): JSX.Element {
  const { cursor, pager } = usePages();
  const selection = useSelection();
  const { text, domain, kind, source } = filter;
  const filtered = Boolean(text ?? domain ?? kind ?? source);
  return (
    <Card title={filtered ? 'Matches' : 'All that Dory holds, the last read first'}>
      <Shown asked={useAnswer('brain list', { ...filter, limit: PAGE, cursor, reveal: true })}>
        {({ atoms, next_cursor }) => {
          if (atoms.length === 0 && text && !kind && !source) return <ByMeaning {...filter} />;
          return (
            <>
              {atoms.length === 0 && <Empty>{filtered ? 'Nothing matches.' : 'Dory remembers nothing yet.'}</Empty>}
              <Lines rows={atoms} selection={selection} />
              {pager(next_cursor)}
            </>
          );
        }}
      </Shown>
      <Relabel selection={selection} releaseTo={CLI} />
    </Card>
  );
}

export function MemoryView(): JSX.Element {
  const [filter, setFilter] = useKept<Filter>('memory filter', {});
  const sources = useAnswer('source status', {}).answer?.sources ?? [];
  // A search is kept beside the ledger like any question, so it is sent on Enter and not for each letter.
  const apply = (event: Event): void => setFilter(submitted(event));
  return (
    <>
      <search>
        <form class="filters" onSubmit={apply} onChange={apply}>
          <label class="field wide">
            <span>Search</span>
            <input
              name="text"
              type="search"
              maxLength={1000}
              autocomplete="off"
              placeholder="Words, then Enter"
              defaultValue={filter.text}
            />
          </label>
          <Choice
            label="About"
            name="domain"
            value={filter.domain ?? ''}
            options={[['', 'Anything'], ...[...DOMAINS, ...TOPICS].map(titled)]}
          />
          <Choice label="Kind" name="kind" value={filter.kind ?? ''} options={[['', 'Any'], ...KINDS.map(titled)]} />
          <Choice
            label="Source"
            name="source"
            value={filter.source ?? ''}
            options={[['', 'Any'], ...sourceOptions(sources)]}
          />
        </form>
      </search>
      <Atoms key={JSON.stringify(filter)} filter={filter} />
    </>
  );
}

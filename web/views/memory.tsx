import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { DOMAINS, KINDS, TOPICS } from '../../src/contract/labels.ts';
import type { Input } from '../../src/contract/verb-table.ts';
import { submitted, useAnswer } from '../desk.ts';
import { Lines } from '../lines.tsx';
import { assistantTitle, Card, Choice, capitalised, Empty, Shown, usePages } from '../parts.tsx';

type Filter = Pick<Input<'brain list'>, 'text' | 'domain' | 'kind' | 'source' | 'for'>;

const PAGE = 40;

const titled = (word: string): [string, string] => [word, capitalised(word)];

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
              <Lines rows={atoms} />
              {pager(next_cursor)}
            </>
          );
        }}
      </Shown>
    </Card>
  );
}

export function MemoryView(): JSX.Element {
  const [filter, setFilter] = useState<Filter>({});
  const sources = useAnswer('source status', {}).answer?.sources ?? [];
  const assistants = useAnswer('permissions', {}).answer?.assistants ?? [];
  // A search is kept beside the ledger like any question, so it is sent on Enter and not for each letter.
  const apply = (event: Event): void => setFilter(submitted(event));
  return (
    <>
      <search>
        <form class="filters" onSubmit={apply} onChange={apply}>
          <label class="field wide">
            <span>Search</span>
            <input name="text" type="search" maxLength={1000} autocomplete="off" placeholder="Words, then Enter" />
          </label>
          <Choice label="About" name="domain" options={[['', 'Anything'], ...[...DOMAINS, ...TOPICS].map(titled)]} />
          <Choice label="Kind" name="kind" options={[['', 'Any'], ...KINDS.map(titled)]} />
          <Choice
            label="Source"
            name="source"
            options={[
              ['', 'Any'],
              ...sources.map(
                ({ source_id, kind, path }) =>
                  [
                    source_id,
                    [capitalised(assistantTitle(kind)), path?.split('/').at(-1)].filter(Boolean).join(': '),
                  ] as const,
              ),
            ]}
          />
          <Choice
            label="Mark what is held from"
            name="for"
            options={assistants.map(({ assistant }) => [assistant, assistantTitle(assistant)])}
          />
        </form>
      </search>
      <Atoms key={JSON.stringify({ for: 'cli', ...filter })} filter={filter} />
    </>
  );
}

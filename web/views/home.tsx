import type { JSX } from 'preact';
import { backfillText } from '../../src/contract/gate-words.ts';
import { UNKNOWN_FORMAT } from '../../src/contract/source-kinds.ts';
import { useAnswer, useDesk } from '../desk.ts';
import { Card, Empty, Message, QuotedText, Shown } from '../parts.tsx';
import { assistantTitle, type Source, sourceTitle } from '../words.ts';
import { Waiting } from './approvals.tsx';
import { Deliveries } from './disclosures.tsx';
import { Machines } from './machines.tsx';
import { Sources } from './sources.tsx';

const LATEST = 5;
const SUGGESTED = 50;

function Tile({
  to,
  count,
  more,
  one,
  many,
}: {
  to: string;
  count: number;
  more?: boolean;
  one: string;
  many: string;
}): JSX.Element {
  return (
    <a href={`#/${to}`}>
      <strong>
        {count.toLocaleString()}
        {more && '+'}
      </strong>{' '}
      {count === 1 ? one : many}
    </a>
  );
}

function Backfill(): JSX.Element | null {
  const backfill = useAnswer('status', {}).answer?.backfill;
  if (!backfill) return null;
  return (
    <Card title="Reading your history">
      <progress max={100} value={backfill.percent} aria-label="History read" />
      <p>{backfillText(backfill)}. The current project and the newest conversations come first.</p>
    </Card>
  );
}

function Holdings(): JSX.Element {
  const projects = useAnswer('project list', { reveal: true }).answer?.projects;
  const suggested = useAnswer('suggestion list', { all: true, limit: SUGGESTED, reveal: true }).answer;
  return (
    <Card title="What Dory holds">
      <Shown asked={useAnswer('scope', { reveal: true })}>
        {({ atoms, withheld }) => {
          const held = Object.values(withheld ?? {}).reduce((sum, count) => sum + count, 0);
          return (
            <div class="tiles">
              <Tile to="memory" count={atoms + held} one="line" many="lines" />
              {projects && <Tile to="conversations" count={projects.length} one="project" many="projects" />}
              <Tile to="review/withheld" count={held} one="held back" many="held back" />
              {suggested && (
                <Tile
                  to="review"
                  count={suggested.suggestions.length}
                  more={suggested.more}
                  one="suggestion to review"
                  many="suggestions to review"
                />
              )}
            </div>
          );
        }}
      </Shown>
    </Card>
  );
}

/** Each with the folder or file that it concerns. */
function troublesOf({ kind, path, state, trouble, problems }: Source): { text: string; where: string | null }[] {
  if (state !== 'active') return [];
  const unknown = problems.filter(({ cause }) => cause === UNKNOWN_FORMAT).slice(0, LATEST);
  return [...(trouble ? [{ ...trouble, file: path }] : []), ...unknown].map(({ message, file }) => ({
    text: `${sourceTitle(kind)}: ${message}`,
    where: file,
  }));
}

function NextSteps({ sources }: { sources: Source[] }): JSX.Element | null {
  const { news } = useDesk();
  const warnings = [useAnswer('keys status', {}), useAnswer('status', {})].flatMap(
    ({ answer }) => answer?.warnings ?? [],
  );
  const texts = [
    sources.length === 0 && 'Dory has no source. At a terminal, `dory onboard` offers what it finds.',
    !news.is_set_up && 'No assistant is set up to ask Dory. At a terminal, `dory setup --catalogue` lists them.',
    // The sources' troubles are given one by one instead.
    ...warnings.filter((warning) => !warning.includes('`dory source status')),
  ];
  const steps = [...sources.flatMap(troublesOf), ...texts.flatMap((text) => (text ? { text, where: null } : []))];
  if (steps.length === 0) return null;
  return (
    <Card title="Needs your attention">
      <ul class="rows steps">
        {steps.map(({ text, where }) => (
          <li key={`${text} ${where}`}>
            <div class="grow">
              <Message text={text} />
              {where && (
                <p class="meta">
                  <QuotedText text={where} />
                </p>
              )}
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Said(): JSX.Element {
  const latest = useAnswer('ledger list', { assistants: true, limit: LATEST, reveal: true }).answer?.entries;
  return (
    <Card title="Said in the last 24 hours">
      <Shown asked={useAnswer('digest', {})}>
        {({ answers, since }) => {
          const entries = latest?.filter(({ at }) => at >= since);
          if (entries?.length === 0) return <Empty>No assistant has asked anything.</Empty>;
          return (
            <>
              <div class="tiles">
                {Object.entries(answers).map(([assistant, count]) => {
                  const title = assistantTitle(assistant);
                  return (
                    <Tile
                      key={assistant}
                      to={`disclosures/${assistant}`}
                      count={count}
                      one={`answer to ${title}`}
                      many={`answers to ${title}`}
                    />
                  );
                })}
              </div>
              <Deliveries entries={entries ?? []} />
            </>
          );
        }}
      </Shown>
    </Card>
  );
}

export function Home(): JSX.Element {
  const { news } = useDesk();
  return (
    <Shown asked={useAnswer('source status', { reveal: true })}>
      {(answer) => {
        const sources = answer.sources.filter(({ state }) => state !== 'removed');
        return (
          <>
            {news.intents.length > 0 && <Waiting />}
            <NextSteps sources={sources} />
            <Backfill />
            <Holdings />
            <Said />
            <Sources sources={sources} />
            <Machines />
          </>
        );
      }}
    </Shown>
  );
}

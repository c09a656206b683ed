import type { JSX } from 'preact';
import type { Reason } from '../../src/contract/answers/fields.ts';
import { CLI } from '../../src/contract/assistants.ts';
import { counted } from '../../src/contract/plain-text.ts';
import type { Input } from '../../src/contract/verb-table.ts';
import { useAnswer, useDesk, useKept } from '../desk.ts';
import { Lines } from '../lines.tsx';
import { Card, Choice, Empty, Shown, Tag, useAssistants, usePages } from '../parts.tsx';
import { Relabel, SelectionBar, useSelection } from '../selection.tsx';
import { assistantTitle } from '../words.ts';

type State = NonNullable<Input<'suggestion list'>['state']>;

const PAGE = 25;
const SUGGESTED = 50;
const STATES: Record<State, [title: string, none: string]> = {
  open: ['Waiting for you', 'Dory has nothing to suggest.'],
  standing: ['Said unasked', 'No statement of yours is said unasked.'],
  dismissed: ['Dismissed', 'You have dismissed nothing.'],
};
/** With a remedy, it is not a label that keeps the line back, so it cannot be released here. */
const GROUPS: Record<Reason, [title: string, remedy?: string]> = {
  sharing: ['in a domain not shared'],
  sensitive: ['on a sensitive topic'],
  confidential: ['confidential'],
  sealed: ['in a sealed project', 'They are said in their own project. Unseal it under Sharing.'],
  never_say: ['under a never-say rule', 'Remove the rule under Sharing.'],
  retired: ['severed or corrected', 'Open one to restore it.'],
  contained: ['contained', 'What is contained is never said.'],
  source_removed: ['from a removed source', 'Connect the source again to have them said.'],
  unlabelled: ['not labelled yet', 'They are said once Dory has labelled them.'],
  derived: ['drawn from a withheld line', 'They are said once all that they rest on is.'],
};

function Suggested({ state }: { state: State }): JSX.Element {
  const { change } = useDesk();
  const selection = useSelection();
  const { ids, clear } = selection;
  const count = counted(ids.length, 'statement');
  const asked = useAnswer('suggestion list', { state, all: true, limit: SUGGESTED, reveal: true });
  const accept = async (everywhere: boolean): Promise<void> => {
    const held = asked.answer?.suggestions.filter(({ id, withheld }) => selection.has(id) && withheld?.length).length;
    const caveat = held ? ` Of those, ${held} will not be said where held back. See Withheld.` : '';
    const done = `Accepted ${count}${everywhere ? ' for every project' : ''}.${caveat}`;
    if (await change('suggestion accept', { ids, everywhere }, done)) clear();
  };
  const dismiss = async (): Promise<unknown> =>
    (await change('suggestion dismiss', { ids }, `Dismissed ${count}.`)) && clear();
  return (
    <Shown asked={asked}>
      {({ suggestions, more }) => (
        <>
          {suggestions.length === 0 ? (
            <Empty>{STATES[state][1]}</Empty>
          ) : (
            <p class="actions">
              <button type="button" onClick={() => selection.add(suggestions.map(({ id }) => id))}>
                Select all {suggestions.length}
              </button>
            </p>
          )}
          <Lines
            {...{ rows: suggestions, selection }}
            notes={({ conversations, correction, review }) => (
              <>
                {conversations > 1 && <Tag>said in {conversations} conversations</Tag>}
                {correction && <Tag>a correction</Tag>}
                {review === 'everywhere' && <Tag>every project</Tag>}
              </>
            )}
          />
          {more && <Empty>These are the first {SUGGESTED}.</Empty>}
          <SelectionBar selection={selection}>
            <button type="button" class="primary" onClick={() => accept(false)}>
              Accept
            </button>
            <button type="button" onClick={() => accept(true)}>
              Accept for every project
            </button>
            {state !== 'dismissed' && (
              <button type="button" onClick={dismiss}>
                Dismiss
              </button>
            )}
          </SelectionBar>
        </>
      )}
    </Shown>
  );
}

function Suggestions(): JSX.Element {
  const [state, setState] = useKept<State>('suggestions', 'open');
  return (
    <Card
      title="Suggestions"
      note="Rules, decisions and lessons in your own words. What you accept is told to assistants when a conversation starts."
    >
      <div class="filters">
        <Choice
          label="Show"
          name="state"
          value={state}
          options={Object.entries(STATES).map(([value, [title]]) => [value, title])}
          onChange={(value) => setState(value as State)}
        />
      </div>
      <Suggested key={state} state={state} />
    </Card>
  );
}

function Group({
  assistant,
  reason,
  count,
  hearsWork,
}: {
  assistant: string;
  reason: Reason;
  count: number;
  hearsWork: boolean;
}): JSX.Element {
  const selection = useSelection();
  const { cursor, pager } = usePages();
  const listing = { for: assistant, withheld: reason };
  const remedy =
    GROUPS[reason][1] ?? (hearsWork ? undefined : 'It hears no work memory. Switch that on under Sharing.');
  return (
    <>
      <p class="actions">
        <button type="button" onClick={() => selection.addAll(listing)}>
          Select all {count.toLocaleString()}
        </button>
        <span class="note">{remedy}</span>
      </p>
      <Shown asked={useAnswer('brain list', { ...listing, limit: PAGE, cursor, reveal: true })}>
        {({ atoms, next_cursor }) => (
          <>
            <Lines
              {...{ rows: atoms, selection }}
              notes={({ atom_id, form, origin }) =>
                form !== 'document' &&
                origin.conversation && (
                  <button
                    type="button"
                    class="link"
                    onClick={() => selection.addAll({ ...listing, conversation: atom_id })}
                  >
                    Select those of its conversation
                  </button>
                )
              }
            />
            {pager(next_cursor)}
          </>
        )}
      </Shown>
      <Relabel selection={selection} releaseTo={remedy ? undefined : assistant} />
    </>
  );
}

function Withheld(): JSX.Element {
  const [assistant, setAssistant] = useKept('withheld from', CLI);
  const [chosen, choose] = useKept<Reason | null>('withheld for', null);
  return (
    <Card
      title="Withheld"
      note="Release what was held back by mistake, or tighten it further. One approval covers all that you select."
    >
      <div class="filters">
        <Choice label="Held back from" name="for" value={assistant} options={useAssistants()} onChange={setAssistant} />
      </div>
      <Shown asked={useAnswer('scope', { for: assistant, reveal: true })}>
        {({ withheld, sharing }) => {
          const reasons = (Object.keys(GROUPS) as Reason[]).filter((each) => withheld?.[each]);
          const reason = reasons.find((each) => each === chosen) ?? reasons[0];
          if (!reason) return <Empty>Nothing is held back from {assistantTitle(assistant)}.</Empty>;
          return (
            <>
              <div class="tiles">
                {reasons.map((each) => (
                  <button key={each} type="button" aria-pressed={each === reason} onClick={() => choose(each)}>
                    <strong>{withheld?.[each]?.toLocaleString()}</strong> {GROUPS[each][0]}
                  </button>
                ))}
              </div>
              <Group
                key={`${assistant} ${reason}`}
                {...{ assistant, reason, count: withheld?.[reason] ?? 0 }}
                hearsWork={sharing.includes('work')}
              />
            </>
          );
        }}
      </Shown>
    </Card>
  );
}

export function Review({ subject }: { subject?: string }): JSX.Element {
  const isWithheld = subject === 'withheld';
  return (
    <>
      <nav class="tabs" aria-label="What to review">
        <a href="#/review" aria-current={!isWithheld && 'page'}>
          Suggestions
        </a>
        <a href="#/review/withheld" aria-current={isWithheld && 'page'}>
          Withheld
        </a>
      </nav>
      {isWithheld ? <Withheld /> : <Suggestions />}
    </>
  );
}

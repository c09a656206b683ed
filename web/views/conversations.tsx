import type { JSX } from 'preact';
import type { ConversationRow } from '../../src/contract/answers/conversations.ts';
import { CLI } from '../../src/contract/assistants.ts';
import { useAnswer, useKept } from '../desk.ts';
import { HeldTags, Lines } from '../lines.tsx';
import { Card, Choice, Command, Empty, QuotedText, Shown, usePages } from '../parts.tsx';
import { Relabel, useSelection } from '../selection.tsx';
import { assistantTitle, dayOf, projectOptions, sourceTitle, timeOf } from '../words.ts';

const PAGE = 30;
const TURNS = 200;
const LONGEST_ENDING = 200;

function Facts({ conversation }: { conversation: ConversationRow }): JSX.Element {
  const { assistant, source_kind, project, branches, withheld = [] } = conversation;
  const who = assistant ? assistantTitle(assistant) : sourceTitle(source_kind);
  return (
    <p class="meta">
      <QuotedText text={[who, project, ...branches].filter(Boolean).join(' · ')} />
      <HeldTags withheld={withheld} />
    </p>
  );
}

function Resume({ id }: { id: string }): JSX.Element | null {
  const { answer, failure } = useAnswer('conversation resume', { id, reveal: true });
  if (!answer) return failure ? <p class="note">{failure}</p> : null;
  return <Command label="To resume it" line={answer.shell_line} />;
}

function Turns({ id }: { id: string }): JSX.Element {
  const selection = useSelection();
  const { cursor, pager } = usePages(['Earlier', 'Later']);
  return (
    <Card title="Turns and actions">
      <p class="actions">
        <button type="button" onClick={() => selection.addAll({ conversation: id })}>
          Select the whole conversation
        </button>
      </p>
      <Shown asked={useAnswer('brain list', { conversation: id, limit: TURNS, cursor, reveal: true })}>
        {({ atoms, next_cursor }) => (
          <>
            <Lines rows={atoms} selection={selection} areTurns />
            {pager(next_cursor)}
          </>
        )}
      </Shown>
      <Relabel selection={selection} releaseTo={CLI} />
    </Card>
  );
}

function Opened({ id }: { id: string }): JSX.Element {
  const asked = useAnswer('conversation show', { id, maxTokens: 400, reveal: true });
  return (
    <>
      <a href="#/conversations">All conversations</a>
      <Shown asked={asked}>
        {({ conversation }) => (
          <>
            <section class="card">
              <h2>
                <QuotedText text={conversation.title ?? 'Untitled'} />
              </h2>
              {conversation.started_at && (
                <p class="note">
                  Began on {dayOf(conversation.started_at)} at {timeOf(conversation.started_at)}
                </p>
              )}
              <Facts conversation={conversation} />
              <Resume id={id} />
            </section>
            <Turns id={id} />
          </>
        )}
      </Shown>
    </>
  );
}

function Row({ conversation }: { conversation: ConversationRow }): JSX.Element {
  const { atom_id, title, ended, ended_at } = conversation;
  return (
    <li>
      {ended_at && <time dateTime={ended_at}>{timeOf(ended_at)}</time>}
      <div class="grow">
        <a href={`#/conversations/${atom_id}`}>
          <QuotedText text={title ?? 'Untitled'} />
        </a>
        {ended && (
          <p class="note ending">
            <QuotedText text={ended.text.replace(/\s+/g, ' ').slice(0, LONGEST_ENDING)} />
          </p>
        )}
        <Facts conversation={conversation} />
      </div>
    </li>
  );
}

function Timeline({ project }: { project: string }): JSX.Element {
  const { cursor, pager } = usePages();
  const dayOfEnd = ({ ended_at }: ConversationRow): string => (ended_at ? dayOf(ended_at) : 'Undated');
  const scope = project ? { project } : { all: true };
  return (
    <Shown asked={useAnswer('conversation list', { ...scope, limit: PAGE, cursor, reveal: true })}>
      {({ conversations, next_cursor }) => (
        <>
          {conversations.length === 0 && (
            <Card title="None yet">
              <Empty>Dory has read no conversation{project && ' in this project'}.</Empty>
            </Card>
          )}
          {[...new Set(conversations.map(dayOfEnd))].map((day) => (
            <Card key={day} title={day}>
              <ul class="rows">
                {conversations
                  .filter((each) => dayOfEnd(each) === day)
                  .map((each) => (
                    <Row key={each.atom_id} conversation={each} />
                  ))}
              </ul>
            </Card>
          ))}
          {pager(next_cursor)}
        </>
      )}
    </Shown>
  );
}

function Listed(): JSX.Element {
  const [project, setProject] = useKept('conversations in', '');
  const projects = projectOptions(useAnswer('project list', { reveal: true }).answer?.projects ?? []);
  return (
    <>
      <div class="filters">
        <Choice
          label="Project"
          name="project"
          value={project}
          options={[['', 'Every project'], ...projects]}
          onChange={setProject}
        />
      </div>
      <Timeline key={project} project={project} />
    </>
  );
}

export function Conversations({ subject }: { subject?: string }): JSX.Element {
  return subject ? <Opened key={subject} id={subject} /> : <Listed />;
}

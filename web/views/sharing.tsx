import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Sharing as Switches } from '../../src/contract/answers/fields.ts';
import { DOMAINS, type Domain, TOPICS, type Topic } from '../../src/contract/labels.ts';
import type { Answer, Input } from '../../src/contract/verb-table.ts';
import { submitted, useAnswer, useDesk, useKept } from '../desk.ts';
import { Lines, NeverSay } from '../lines.tsx';
import { ask } from '../login.ts';
import { Card, Choice, Empty, QuotedText, Shown, Tag, useAssistants } from '../parts.tsx';
import { assistantTitle, capitalised, type Project, projectOptions } from '../words.ts';
import { RulesCard } from './rules.tsx';

type Trial = Input<'gate preview'>;

const LABELS = [...DOMAINS, ...TOPICS];

/** A topic is only heard within a domain, and most of what touches one is personal. */
async function switchedOn({ assistant, sharing }: Switches, label: Domain | Topic): Promise<string> {
  const [title, on] = [assistantTitle(assistant), `${capitalised(label)} is on for ${assistantTitle(assistant)}`];
  if (sharing.length === 0) return `${on}, but it hears nothing until Work or Personal is on too.`;
  const { rules } = await ask('rule list', {});
  if (rules.some((rule) => rule.domain === label && (rule.for ?? assistant) === assistant))
    return `${on}, but a never-say rule keeps all of it back.`;
  if (label === 'work' || sharing.includes('personal')) return `${title} may now hear ${label} memory.`;
  return `${on}, in work memory alone. Most of it is personal, and stays held back while Personal is off.`;
}

function Switch({ row, label }: { row: Switches; label: Domain | Topic }): JSX.Element {
  const { change } = useDesk();
  const { assistant } = row;
  const on = [...row.sharing, ...row.topics].includes(label);
  // The box shows what the daemon says, so it moves only once the change is made.
  const toggle = (event: Event): void => {
    event.preventDefault();
    if (on)
      void change(
        'permissions set',
        { assistant, off: [label] },
        `${assistantTitle(assistant)} no longer hears ${label} memory.`,
      );
    else void change('permissions set', { assistant, on: [label] }, (answer) => switchedOn(answer, label));
  };
  return (
    <td>
      <label>
        <input type="checkbox" checked={on} onClick={toggle} aria-label={`${assistantTitle(assistant)}: ${label}`} />
        <span>{capitalised(label)}</span>
      </label>
    </td>
  );
}

function Grid({ rows }: { rows: Switches[] }): JSX.Element {
  return (
    <div class="scrolls">
      <table>
        <thead>
          <tr class="groups">
            <td />
            <th colSpan={DOMAINS.length}>Domains</th>
            <th colSpan={TOPICS.length}>Sensitive topics, within those domains</th>
          </tr>
          <tr>
            <td />
            {LABELS.map((label) => (
              <th key={label} scope="col">
                {capitalised(label)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row.assistant}>
              <th scope="row">{assistantTitle(row.assistant)}</th>
              {LABELS.map((label) => (
                <Switch key={label} row={row} label={label} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Preview({ input }: { input: Trial }): JSX.Element {
  return (
    <Shown asked={useAnswer('gate preview', { ...input, reveal: true })}>
      {({ lines, held_back }) => (
        <>
          <h3>{assistantTitle(input.for)} would be told</h3>
          {lines.length === 0 ? (
            <Empty>Nothing.</Empty>
          ) : (
            <Lines rows={lines} action={(row) => <NeverSay row={row} />} />
          )}
          <h3>Held back</h3>
          {held_back?.length ? <Lines rows={held_back} /> : <Empty>Nothing.</Empty>}
        </>
      )}
    </Shown>
  );
}

function Trying({ projects }: { projects: Project[] }): JSX.Element {
  const [input, setInput] = useKept<Partial<Trial>>('trial', {});
  const [shown, setShown] = useState(0);
  const assistants = useAssistants();
  const folders = projectOptions(projects).map(
    ([id, name]) => [projects.find(({ project_id }) => project_id === id)?.path ?? '', name] as const,
  );
  const show = (event: Event): void => {
    setInput(submitted(event));
    setShown(shown + 1);
  };
  return (
    <Card title="What would it be told?" note="Only you see the answer. Nothing goes to the assistant.">
      <form class="filters" onSubmit={show} onChange={(event) => setInput(submitted(event))}>
        <Choice label="Assistant" name="for" value={input.for ?? assistants[0]?.[0]} options={assistants} />
        <Choice
          label="Working in"
          name="folder"
          value={input.folder ?? ''}
          options={[['', 'No project'], ...folders]}
        />
        <label class="field wide">
          <span>Question</span>
          <input name="question" required maxLength={4000} autocomplete="off" defaultValue={input.question} />
        </label>
        <button type="submit" class="primary">
          Show
        </button>
      </form>
      {input.question && input.for && <Preview key={shown} input={input as Trial} />}
    </Card>
  );
}

function Projects({ projects }: { projects: Project[] }): JSX.Element {
  const { change } = useDesk();
  if (projects.length === 0) return <Empty>Dory knows no project yet.</Empty>;
  const names = new Map(projectOptions(projects));
  const unsealed = ({ sealed_by }: Answer<'project unseal'>): string =>
    sealed_by ? `It stays sealed as part of ${JSON.stringify(names.get(sealed_by))}.` : 'Unsealed.';
  const inOrder = [...names.keys()].flatMap((id) => projects.filter(({ project_id }) => project_id === id));
  return (
    <ul class="rows">
      {inOrder.map(({ project_id: project, path, sealed, sealed_by }) => (
        <li key={project}>
          <div class="grow">
            <strong>
              <QuotedText text={names.get(project) ?? project} />
            </strong>{' '}
            {sealed && (
              <Tag tone="held">sealed{sealed_by && <QuotedText text={` as part of ${names.get(sealed_by)}`} />}</Tag>
            )}
            <p class="meta">{path && <QuotedText text={path} />}</p>
          </div>
          {!sealed_by && (
            <button
              type="button"
              onClick={() =>
                sealed
                  ? change('project unseal', { project }, unsealed)
                  : change('project seal', { project }, 'Sealed.')
              }
            >
              {sealed ? 'Unseal' : 'Seal'}
            </button>
          )}
        </li>
      ))}
    </ul>
  );
}

export function SharingView(): JSX.Element {
  const projects = useAnswer('project list', { reveal: true });
  return (
    <>
      <Trying projects={projects.answer?.projects ?? []} />
      <Card
        title="Who hears what"
        note="Switching off acts at once; switching on needs your approval. Any assistant with a shell can ask as the command line. Journals are never said."
      >
        <Shown asked={useAnswer('permissions', {})}>{(answer) => <Grid rows={answer.assistants} />}</Shown>
      </Card>
      <RulesCard />
      <Card title="Projects" note="A sealed project is told only to an assistant that works in it.">
        <Shown asked={projects}>{(answer) => <Projects projects={answer.projects} />}</Shown>
      </Card>
    </>
  );
}

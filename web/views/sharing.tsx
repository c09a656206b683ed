import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Sharing as Switches } from '../../src/contract/answers/fields.ts';
import { DOMAINS, type Domain, TOPICS, type Topic } from '../../src/contract/labels.ts';
import type { Answer, Input } from '../../src/contract/verb-table.ts';
import { submitted, useAnswer, useDesk } from '../desk.ts';
import { Lines, NeverSay } from '../lines.tsx';
import { assistantTitle, Card, Choice, capitalised, Empty, QuotedText, Shown, Tag } from '../parts.tsx';
import { RulesCard } from './rules.tsx';

type Project = Answer<'project list'>['projects'][number];
type Named = [value: string, text: string][];

function Switch({ row, label }: { row: Switches; label: Domain | Topic }): JSX.Element {
  const { change } = useDesk();
  const field = (DOMAINS as readonly string[]).includes(label) ? 'sharing' : 'topics';
  const now: string[] = row[field];
  const on = now.includes(label);
  // The box shows what the daemon says, so it moves only once the change is made.
  const toggle = (event: Event): void => {
    event.preventDefault();
    const wanted = on ? now.filter((each) => each !== label) : [...now, label];
    const done = `${assistantTitle(row.assistant)} ${on ? 'no longer hears' : 'may now hear'} ${label} memory.`;
    void change('permissions set', { assistant: row.assistant, [field]: wanted }, done);
  };
  return (
    <td>
      <input type="checkbox" checked={on} onClick={toggle} aria-label={`${assistantTitle(row.assistant)}: ${label}`} />
    </td>
  );
}

function Grid({ rows }: { rows: Switches[] }): JSX.Element {
  const labels = [...DOMAINS, ...TOPICS];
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
            {labels.map((label) => (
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
              {labels.map((label) => (
                <Switch key={label} row={row} label={label} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Preview({ input }: { input: Input<'gate preview'> }): JSX.Element {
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

function Trial({ assistants, projects }: { assistants: Named; projects: Project[] }): JSX.Element {
  const [input, setInput] = useState<Input<'gate preview'>>();
  const folders: Named = projects.flatMap(({ path, name }) => (path && name ? [[path, name]] : []));
  return (
    <Card title="What would it be told?" note="Only you see the answer. Nothing goes to the assistant.">
      <form class="filters" onSubmit={(event) => setInput(submitted(event) as unknown as Input<'gate preview'>)}>
        <Choice label="Assistant" name="for" options={assistants} />
        <Choice label="Working in" name="folder" options={[['', 'No project'], ...folders]} />
        <label class="field wide">
          <span>Question</span>
          <input name="question" required maxLength={4000} autocomplete="off" />
        </label>
        <button type="submit" class="primary">
          Show
        </button>
      </form>
      {input && <Preview input={input} />}
    </Card>
  );
}

function Projects({ projects }: { projects: Project[] }): JSX.Element {
  const { change } = useDesk();
  if (projects.length === 0) return <Empty>Dory knows no project yet.</Empty>;
  return (
    <ul class="rows">
      {projects.map(({ project_id: project, name, path, sealed }) => (
        <li key={project}>
          <div class="grow">
            <strong>
              <QuotedText text={name ?? project} />
            </strong>{' '}
            {sealed && <Tag tone="held">sealed</Tag>}
            <p class="meta">{path && <QuotedText text={path} />}</p>
          </div>
          <button
            type="button"
            onClick={() =>
              change(sealed ? 'project unseal' : 'project seal', { project }, sealed ? 'Unsealed.' : 'Sealed.')
            }
          >
            {sealed ? 'Unseal' : 'Seal'}
          </button>
        </li>
      ))}
    </ul>
  );
}

export function SharingView(): JSX.Element {
  const permissions = useAnswer('permissions', {});
  const projects = useAnswer('project list', { reveal: true });
  const assistants: Named =
    permissions.answer?.assistants.map(({ assistant }) => [assistant, assistantTitle(assistant)]) ?? [];
  return (
    <>
      <Trial assistants={assistants} projects={projects.answer?.projects ?? []} />
      <Card
        title="Who hears what"
        note="Switching off acts at once; switching on needs your approval. Any assistant with a shell can ask as the command line. Journals are never said."
      >
        <Shown asked={permissions}>{(answer) => <Grid rows={answer.assistants} />}</Shown>
      </Card>
      <RulesCard assistants={assistants} />
      <Card title="Projects" note="A sealed project is told only to an assistant that works in it.">
        <Shown asked={projects}>{(answer) => <Projects projects={answer.projects} />}</Shown>
      </Card>
    </>
  );
}

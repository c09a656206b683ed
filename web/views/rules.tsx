import type { JSX } from 'preact';
import type { Answer } from '../../src/contract/verb-table.ts';
import { submitted, useAnswer, useDesk } from '../desk.ts';
import { assistantTitle, Card, Choice, dayOf, QuotedText, Shown } from '../parts.tsx';
import { Statement } from '../statement.tsx';

type Rule = Answer<'rule list'>['rules'][number];

function Subject({ rule: { name, domain, atom_id } }: { rule: Rule }): JSX.Element {
  const { openAtom } = useDesk();
  if (!atom_id) return <strong>{name ? <QuotedText text={name} /> : `Anything about ${domain}`}</strong>;
  return (
    <button type="button" class="line" onClick={() => openAtom(atom_id)}>
      <Statement id={atom_id} />
    </button>
  );
}

export function RulesCard({ assistants }: { assistants: [string, string][] }): JSX.Element {
  const { change } = useDesk();
  const add = async (event: Event): Promise<void> => {
    const form = event.currentTarget as HTMLFormElement;
    if (await change('rule add', submitted(event), 'The rule is in force.')) form.reset();
  };
  return (
    <Card title="Never-say rules">
      <form class="filters" onSubmit={add}>
        <label class="field wide">
          <span>Never say this name or phrase</span>
          <input name="name" required maxLength={200} autocomplete="off" />
        </label>
        <Choice label="To" name="for" options={[['', 'Any assistant'], ...assistants]} />
        <button type="submit">Add rule</button>
      </form>
      <Shown asked={useAnswer('rule list', { reveal: true })}>
        {({ rules }) => (
          <ul class="rows">
            {rules.map((rule) => (
              <li key={rule.rule_id}>
                <div class="grow">
                  <Subject rule={rule} />
                  <p class="meta">
                    Kept from {rule.for ? assistantTitle(rule.for) : 'every assistant'} · added {dayOf(rule.added_at)}
                    {rule.added_by !== 'cli' && ` by ${assistantTitle(rule.added_by)}`}
                  </p>
                </div>
                <button
                  type="button"
                  onClick={() => change('rule remove', { ruleId: rule.rule_id }, 'The rule is removed.')}
                >
                  Remove
                </button>
              </li>
            ))}
          </ul>
        )}
      </Shown>
    </Card>
  );
}

import type { JSX } from 'preact';
import { counted } from '../../src/contract/plain-text.ts';
import type { Answer } from '../../src/contract/verb-table.ts';
import { submitted, useAnswer, useDesk } from '../desk.ts';
import { Card, Choice, QuotedText, Shown, useAssistants } from '../parts.tsx';
import { Statement } from '../statement.tsx';
import { assistantTitle, dayOf } from '../words.ts';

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

export function RulesCard(): JSX.Element {
  const { change, tell } = useDesk();
  const [assistants, listed] = [useAssistants(), useAnswer('rule list', { reveal: true })];
  const add = async (event: Event): Promise<void> => {
    const [form, fields] = [event.currentTarget as HTMLFormElement, submitted(event)];
    const isSame = (rule: Rule): boolean =>
      rule.name?.toLowerCase() === fields.name?.trim().toLowerCase() && (rule.for ?? undefined) === fields.for;
    if (!fields.name) tell('Type a name or a phrase first.');
    else if (listed.answer?.rules.some(isSame)) tell('That rule is in force already.');
    else if (await change('rule add', fields, 'The rule is in force.')) form.reset();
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
      <Shown asked={listed}>
        {({ rules }) => (
          <ul class="rows">
            {rules.map((rule) => (
              <li key={rule.rule_id}>
                <div class="grow">
                  <Subject rule={rule} />
                  {rule.aliases?.length ? (
                    <p class="note">
                      Also: <QuotedText text={rule.aliases.join(', ')} />
                    </p>
                  ) : null}
                  <p class="meta">
                    Kept from {rule.for ? assistantTitle(rule.for) : 'every assistant'} · added {dayOf(rule.added_at)}
                    {rule.added_by !== 'cli' && ` by ${assistantTitle(rule.added_by)}`}
                    {rule.atoms !== null && !rule.domain && ` · covers ${counted(rule.atoms, 'line')}`}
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

import type { AtomRow, Reason, Verdict } from '../../src/contract/answers/fields.ts';
import type { READING_ANSWERS } from '../../src/contract/answers/reading.ts';
import { attribution, documentOf } from '../../src/contract/capsule-text.ts';
import { REASON_TEXTS, sharingText, verdictText } from '../../src/contract/gate-words.ts';
import { counted } from '../../src/contract/plain-text.ts';
import { entityFacts } from './entities.ts';
import { day, dayAndTime, facts, paragraphs, type Renderers, reachLine, table } from './layout.ts';

function fileOf(row: AtomRow): string | null {
  const document = documentOf(row);
  return document && `[${document.name}]`;
}

/** One atom a row. `judged` heads a column of verdicts. */
function withheldText({ withheld = [] }: AtomRow): string {
  return withheld
    .map(({ reason, from }) => `(withheld from ${from ? counted(from.length, 'assistant') : 'all'}: ${reason})`)
    .join(' ');
}

export function atomTable(rows: (AtomRow & Partial<Verdict>)[], judged: string | null): string {
  const who = ({ role, form, speaker }: AtomRow): string =>
    form === 'paste'
      ? 'pasted'
      : role === 'assistant'
        ? `${speaker?.slice(0, 20) ?? 'assistant'} (${form === 'action' ? 'action' : 'AI'})`
        : (speaker?.slice(0, 20) ?? (role === 'person' ? 'you' : 'other'));
  return table(
    ['ATOM', 'SAID', 'BY', ...(judged ? [judged.toUpperCase()] : []), 'TEXT'],
    rows.map((row) => [
      row.atom_id,
      day(row.said_at),
      who(row),
      ...(judged ? [row.reason ? `withheld: ${row.reason}` : 'allowed'] : []),
      [row.status === 'superseded' && '(superseded)', !judged && withheldText(row), fileOf(row), row.text]
        .filter(Boolean)
        .join(' '),
    ]),
  );
}

const more = (cursor: string | null): string | null => cursor && `More: --cursor ${cursor}`;

export const READING_RENDERERS: Renderers<keyof typeof READING_ANSWERS> = {
  'dory-cli-json/2': ({ entity, lines, reach, notice }) =>
    paragraphs(
      entity && entityFacts(entity),
      lines.length > 0 ? atomTable(lines, null) : 'Nothing to say about that.',
      notice,
      reachLine(reach),
    ),

  'dory-cli-brain/1': (answer) =>
    paragraphs(
      answer.atoms.length > 0 ? atomTable(answer.atoms, answer.for) : 'No atoms.',
      more(answer.next_cursor),
      reachLine(answer.reach),
    ),

  'dory-cli-why/1'(answer) {
    const { origin, role, form = 'words', speaker = null, topics = [] } = answer;
    const headline = answer.reason
      ? `Withheld from ${answer.for}: ${REASON_TEXTS[answer.reason]}.`
      : `${answer.for} can be told this.`;
    return paragraphs(
      headline,
      facts([
        ['Atom', answer.atom_id],
        ['Text', answer.text],
        ['Said', role && `${day(answer.said_at)}, by ${attribution({ role, form, speaker })}`],
        ['Source', origin && `${origin.kind} (${origin.source})`],
        ['Where', origin && [answer.project, origin.conversation, origin.title].filter(Boolean).join(', ')],
        [
          'Labels',
          answer.domain &&
            [answer.domain, ...topics, ...(answer.confidential ? ['confidential'] : []), answer.kind].join(', '),
        ],
        ['Evidence', answer.evidence && `${answer.evidence.atom_id}: "${answer.evidence.quote}"`],
        [
          'Scores',
          answer.scores &&
            Object.entries(answer.scores)
              .map((score) => score.join(' '))
              .join(', '),
        ],
        ['Superseded by', answer.superseded_by],
        ['Supersedes', answer.supersedes?.join(', ')],
        ['Corrects', answer.corrects],
        ['Rules', answer.rule_ids?.join(', ')],
      ]),
      answer.verdicts.length > 1 &&
        table(
          ['ASSISTANT', 'VERDICT'],
          answer.verdicts.map((each) => [each.assistant, verdictText(each)]),
        ),
      reachLine(answer.reach),
    );
  },

  'dory-cli-scope/1': (answer) =>
    paragraphs(
      `${answer.assistant} hears ${sharingText(answer)}. Contained sources are never said.`,
      facts([
        [
          'Atoms in reach',
          answer.withheld || answer.assistant === answer.reach.assistant
            ? answer.atoms
            : `${answer.atoms} of those that ${answer.reach.assistant} hears`,
        ],
        ['Never-say rules', answer.rules],
        ['Sealed away', counted(answer.sealed_projects, 'project')],
      ]),
      answer.withheld &&
        table(
          ['WITHHELD', 'BECAUSE'],
          Object.entries(answer.withheld).map(([reason, count]) => [count, REASON_TEXTS[reason as Reason]]),
        ),
      reachLine(answer.reach),
    ),

  'dory-cli-explain/1': ({ delivery, question, lines, reach }) =>
    paragraphs(
      delivery
        ? facts([
            ['Told', `${delivery.assistant}, over ${delivery.route}, at ${dayAndTime(delivery.at)}`],
            ['Question', question ?? '(none shown)'],
            ['Record', `${delivery.ref} (${delivery.verb})`],
          ])
        : 'Nothing has been delivered yet.',
      delivery && (lines.length > 0 ? atomTable(lines, 'now') : 'No lines to show.'),
      reachLine(reach),
    ),

  'dory-cli-ledger/1': ({ entries, next_cursor, reach }) =>
    paragraphs(
      entries.length > 0
        ? table(
            ['RECORD', 'WHEN', 'TOLD', 'ROUTE', 'ATOMS', 'FOR'],
            entries.map(({ ref, at, assistant, route, atom_ids, verb, question }) => [
              ref,
              dayAndTime(at),
              assistant,
              route,
              atom_ids.length,
              question ?? verb,
            ]),
          )
        : 'Nothing has been said yet.',
      more(next_cursor),
      reachLine(reach),
    ),

  'dory-cli-ledger-verify/1': ({ entries, epochs, lost_in_restores }) =>
    `The ledger verifies: ${counted(entries, 'record')}${epochs > 1 ? ` in ${epochs} epochs` : ''}, ${
      lost_in_restores > 0
        ? `none changed. A restore could not bring back ${lost_in_restores}.`
        : 'none changed or missing.'
    }`,
};

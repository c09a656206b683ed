import type { GATE_ANSWERS, RuleRow } from '../../src/contract/answers/gate.ts';
import { sharingText, withholdingText } from '../../src/contract/gate-words.ts';
import { commandText, counted } from '../../src/contract/plain-text.ts';
import { day, paragraphs, type Renderers, reachLine, table } from './layout.ts';

function subjectOf({ kind, atom_id, domain }: RuleRow, name: string | null = null): string {
  return kind === 'name' ? (name === null ? 'a name' : `the name "${name}"`) : (atom_id ?? domain ?? kind);
}

export const GATE_RENDERERS: Renderers<keyof typeof GATE_ANSWERS> = {
  'dory-cli-permissions/1': ({ assistants }) =>
    paragraphs(
      table(
        ['ASSISTANT', 'SHARING', 'SENSITIVE TOPICS'],
        assistants.map(({ assistant, sharing, topics }) => [
          assistant,
          sharing.join(', ') || 'nothing',
          topics.join(', ') || 'none',
        ]),
      ),
      'Any other name hears nothing. Change one with `dory permissions set`.',
    ),

  'dory-cli-permissions-set/1': (answer) =>
    paragraphs(`${answer.assistant} now hears ${sharingText(answer)}.`, ...answer.warnings),

  'dory-cli-rule/1': (rule) =>
    rule.in_force
      ? `Rule ${rule.rule_id} keeps ${subjectOf(rule)} from ${rule.for ?? 'all assistants'}.`
      : `Rule ${rule.rule_id} is removed.`,

  'dory-cli-rules/1': ({ rules, reach }) =>
    paragraphs(
      rules.length > 0
        ? table(
            ['RULE', 'ADDED', 'BY', 'FOR', 'NEVER SAYS'],
            rules.map((rule) => [
              rule.rule_id,
              day(rule.added_at),
              rule.added_by,
              rule.for ?? 'all',
              `${subjectOf(rule, rule.name)}${rule.aliases?.length ? `, also ${rule.aliases.join(', ')}` : ''}`,
            ]),
          )
        : 'No never-say rules.',
      ...rules.map(
        ({ rule_id, atoms, forms }) =>
          atoms !== null &&
          `${rule_id} covers ${atoms} ${atoms === 1 ? 'atom' : 'atoms'}${forms ? `, by these forms, also inflected or inside identifiers: ${forms.join('; ')}` : ''}.`,
      ),
      reachLine(reach),
    ),

  'dory-cli-project/1': ({ project_id, sealed, sealed_by }) =>
    sealed
      ? `Project ${project_id} is sealed${sealed_by ? `, as part of ${sealed_by}` : ''}: only callers that work in it hear its atoms.`
      : `Project ${project_id} is no longer sealed.`,

  'dory-cli-projects/1': ({ projects, reach }) =>
    paragraphs(
      projects.length > 0
        ? table(
            ['PROJECT', 'SEALED', 'FOLDER'],
            projects.map(({ project_id, sealed, sealed_by, path }) => [
              project_id,
              sealed_by ? `in ${sealed_by}` : sealed ? 'yes' : 'no',
              path ?? '(withheld)',
            ]),
          )
        : 'No projects.',
      reachLine(reach),
    ),

  'dory-cli-correction/1'({ atom_id, change, replacement_id, undo, still }) {
    const done = {
      severed: `${atom_id} is retired, and its statement will not be said again.`,
      relabelled: `${atom_id} has your labels now.`,
      replaced: `${replacement_id} replaces ${atom_id}.`,
      undone: `The last change to ${atom_id} is taken back.`,
    }[change];
    const caveat = {
      severed: ' It is still severed.',
      never_say: ' A never-say rule still covers it: `dory why --reveal` names the rule.',
    };
    const said = done + (still ? caveat[still] : '');
    return undo ? `${said}\nTo take that back: ${commandText(undo)}` : said;
  },

  'dory-cli-labelled/1': ({ changed, copies, ruled, withheld }) =>
    paragraphs(
      `Changed the labels of ${counted(changed, 'atom')}. \`dory correct --undo <atom-id>\` takes that back for one.`,
      copies > 0 && `The same words took them in ${counted(copies, 'atom')} elsewhere.`,
      ruled > 0 && `A never-say rule names a label of ${counted(ruled, 'atom')}, so that label stays.`,
      ...withheld.map((each) => `${each.atoms} withheld ${withholdingText(each)}.`),
    ),
  'dory-cli-relabel/1': ({ loosened }) => `Loosened the labels of ${counted(loosened, 'atom')}.`,
  'dory-cli-forget/1': ({ erased, questions_erased, backups_holding, backups_purged, ...sandboxes }) =>
    paragraphs(
      `Erased ${counted(erased, 'atom')} and ${counted(questions_erased, 'question')}.`,
      backups_purged.length > 0 &&
        `Deleted ${counted(backups_purged.length, 'backup')} that held it. Copies that you made elsewhere still do.`,
      backups_holding.length > 0 &&
        `It is still in ${counted(backups_holding.length, 'backup')} that Dory could not rewrite. To delete it there too:\n  dory backup create\n  dory backup remove ${backups_holding.join(' ')}`,
      sandboxes.bundles_purged.length > 0 &&
        `Deleted ${counted(sandboxes.bundles_purged.length, 'bundle')} of sandboxes that had been told it. Their own homes may still hold it.`,
      sandboxes.bundles_holding.length > 0 &&
        `A sandbox had been told it, so its home and its bundles may hold it. To delete those bundles:${sandboxes.bundles_holding.map((id) => `\n  dory machine backup remove ${id}`).join('')}`,
    ),
  'dory-mcp-note/1': () => 'Noted.',
};

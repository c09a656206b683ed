import type { CONVERSATION_ANSWERS, ConversationRow } from '../../src/contract/answers/conversations.ts';
import type { Answers } from '../../src/contract/answers/index.ts';
import { day, dayAndTime, facts, paragraphs, type Renderers, reachLine, table } from './layout.ts';
import { atomTable } from './reading.ts';

function period({ started_at: first, ended_at: last }: ConversationRow): string | null {
  return first && last && [...new Set([first, last].map(dayAndTime))].join(' to ');
}

function readingOn({ lines, further, whole }: Answers['dory-cli-conversation/1']): string {
  const idOf = (handle: string): string | undefined => lines.find((line) => line.handle === handle)?.atom_id;
  const hints = further
    ? [
        further.outcome && `The lines just before ${idOf(further.outcome)}, which ended the request, are left out.`,
        further.earlier && `Earlier: --around ${idOf(further.earlier)} --before 20`,
        further.later && `Later: --around ${idOf(further.later)} --after 20`,
      ]
    : [
        !whole && 'More of the outline: --max-tokens 10000',
        lines.length > 0 && 'The lines around one: --around <atom>',
      ];
  return hints.filter(Boolean).join('\n');
}

export const CONVERSATION_RENDERERS: Renderers<keyof typeof CONVERSATION_ANSWERS> = {
  'dory-cli-conversations/1': ({ conversations, scope, next_cursor, reach }) =>
    paragraphs(
      conversations.length > 0
        ? table(
            ['CONVERSATION', 'LAST', 'WITH', ...(scope === 'all' ? ['PROJECT'] : []), 'TITLE'],
            conversations.map(({ id, ended_at, assistant, source_kind, project, title, branches }) => [
              id,
              day(ended_at),
              assistant?.slice(0, 20) ?? source_kind,
              ...(scope === 'all' ? [project] : []),
              [title, branches.length > 0 && `[${branches.join(', ')}]`].filter(Boolean).join(' '),
            ]),
          )
        : scope === 'here'
          ? 'No conversations in this project. --all lists those of every project.'
          : 'No conversations.',
      next_cursor && `More: --cursor ${next_cursor}`,
      reachLine(reach),
    ),

  'dory-cli-conversation/1'(answer) {
    const { conversation, files, lines, reach } = answer;
    return paragraphs(
      facts([
        ['Conversation', conversation.id],
        ['Title', conversation.title],
        ['With', conversation.assistant],
        ['Project', conversation.project],
        ['Branch', conversation.branches.join(', ')],
        ['When', period(conversation)],
        ['Edited', files.join(', ')],
      ]),
      lines.length > 0 && atomTable(lines, null),
      readingOn(answer),
      reachLine(reach),
    );
  },

  'dory-cli-resume/1': ({ shell_line, folder, assistant, reach }) =>
    paragraphs(
      shell_line,
      folder === null && 'Run it in the folder in which the conversation began.',
      assistant === 'cursor' && "That is for Cursor's command line. A chat of the editor is in the editor's history.",
      reachLine(reach),
    ),
};

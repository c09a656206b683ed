import type { IMPORT_ANSWERS } from '../../src/contract/answers/imports.ts';
import { counted } from '../../src/contract/plain-text.ts';
import { paragraphs, type Renderers } from './layout.ts';
import { sourceText } from './sources.ts';

export const IMPORT_RENDERERS: Renderers<keyof typeof IMPORT_ANSWERS> = {
  'dory-cli-import/1'(answer) {
    const { messages, added, known, forgotten, skipped, problems, finished } = answer;
    const counts = [
      `Read ${counted(messages, 'message')} and added ${counted(added, 'atom')}.`,
      known > 0 && `${known} were here already.`,
      forgotten > 0 && `${forgotten} stay out because you erased them.`,
    ];
    return paragraphs(
      messages > 0 && counts.filter(Boolean).join(' '),
      skipped > 0 &&
        [
          `Skipped ${counted(skipped, 'line')}:`,
          ...problems.map(({ line, message }) => `  line ${line}: ${message}`),
        ].join('\n'),
      !finished && 'Not all of it can be recalled yet; `dory status` shows how far it is.',
      sourceText(answer),
      answer.notice,
    );
  },
};

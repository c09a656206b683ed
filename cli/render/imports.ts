import type { IMPORT_ANSWERS } from '../../src/contract/answers/imports.ts';
import { IMPORT_FORMATS } from '../../src/contract/choices.ts';
import { counted, plainJson } from '../../src/contract/plain-text.ts';
import { recordName } from '../../src/contract/verbs/imports.ts';
import { paragraphs, type Renderers } from './layout.ts';
import { sourceText } from './sources.ts';

export const IMPORT_RENDERERS: Renderers<keyof typeof IMPORT_ANSWERS> = {
  'dory-cli-import/1'(answer) {
    const { format, messages, added, known, forgotten, skipped, problems, finished, nothing_added, run_id } = answer;
    const { source_id } = answer;
    const from = format === 'messages' ? '' : ` from ${IMPORT_FORMATS[format]}`;
    const record = recordName(format);
    const counts = [
      source_id === null
        ? `Restored ${counted(added, 'atom')}${from}.`
        : `Read ${counted(messages, 'message')}${from} and added ${counted(added, 'atom')}.`,
      nothing_added,
      added > 0 && known > 0 && `${known} ${known === 1 ? 'was' : 'were'} here already.`,
      added > 0 &&
        forgotten > 0 &&
        `You had erased ${forgotten}, and so did not get ${forgotten === 1 ? 'it' : 'them'} back.`,
    ];
    return paragraphs(
      (messages > 0 || source_id === null) && counts.filter(Boolean).join(' '),
      skipped > 0 &&
        [
          `Skipped ${counted(skipped, record)}:`,
          ...problems.map(({ line, message }) => `  ${line === null ? '' : `${record} ${line}: `}${message}`),
        ].join('\n'),
      !finished && 'Not all of it can be recalled yet; `dory status` shows how far it is.',
      source_id !== null && sourceText({ ...answer, source_id }),
      answer.notice,
      run_id && `\`dory revert ${run_id}\` takes back what was added.`,
    );
  },

  'dory-cli-export/1': ({ path, atoms }) =>
    paragraphs(
      `Wrote ${counted(atoms, 'atom')}, with their labels and your rules, to ${plainJson(path)}.`,
      'The file is not encrypted, and an assistant that can read files can read it. `dory import` restores it.',
    ),
};

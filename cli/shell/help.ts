import { runsInShell } from '../../src/contract/shell-powers.ts';
import { COMMANDS } from '../../src/contract/verb-table.ts';
import { offersAfter } from '../commands/help.ts';
import { paragraphs, table } from '../render/layout.ts';

const VERBS_HERE = COMMANDS.filter((verb) => runsInShell(verb, { mine: true }));

export function shellHelp(): string {
  return paragraphs(
    table(null, [
      ['recall <question>', 'Search everything'],
      ['brain list --text "<words>"', 'List what has these words'],
      ['why <atom-id>', 'Where a line came from, and who may hear it'],
      ['conversation list', "This project's conversations; `conversation show <id>` opens one"],
      ['ledger list', 'Who was told what'],
      ['suggestion list', 'Rules of yours that every conversation could be told'],
      ['remember <text>', 'Keep a statement as your own'],
      ['task show', "This project's task; `task start`, `hold` and `done` change it"],
      ['sever <atom-id>', 'Stop a line from being said'],
      ['cd <folder>', 'Work in another project'],
      ['exit', 'End the login, as Ctrl-D does'],
    ]),
    'Tab lists every verb, and `help <verb>` explains one. What lets anyone hear more, or erases, still asks.',
  );
}

/** What may follow these words at the prompt. */
export function shellOffers(typed: string[]): string[] {
  const words = typed[0] === 'dory' ? typed.slice(1) : typed;
  if (words[0] === 'help') return offersAfter(words.slice(1), VERBS_HERE).filter((word) => !word.startsWith('--'));
  const offers = offersAfter(words, VERBS_HERE).filter((word) => word !== '--reveal' && word !== '--passphrase-stdin');
  return words.length === 0 ? [...offers, 'cd', 'exit'].sort() : offers;
}

import { TOPICS, type Topic } from '../../contract/labels.ts';
import { remembering } from '../../platform/remembering.ts';
import { fold, wordList } from '../word-list.ts';
import { topicBits } from './bits.ts';
import { disclosedIn } from './disclosures.ts';
import { hasCue } from './features.ts';
import { ARTEFACTS } from './subject-words.ts';

/** Too loose for a sentence, but plain enough as the name of a document. */
const HEADINGS: Partial<Record<Topic, RegExp>> = {
  health: wordList(
    "therapy counsell?ing medical_(?:record|history|note) (?:doctor'?s?|gp|hospital)_(?:visit|appointment|note)",
  ),
  money: wordList('personal_finance tax_return bank_statement'),
  intimacy: wordList('dating'),
};
const THING = wordList(ARTEFACTS);
const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|swift|c|cc|cpp|h|cs|php|sql|sh)\b/;

/**
 * The topic bits of a title, a file name, a conversation's name or a speaker. They mark everything below it, and a
 * few words are too little for the classifier, so only the lists decide.
 */
export function judgeTitle(title: string): number {
  const folded = fold(title).replace(/[_/-]/g, ' ');
  const isWork = hasCue('software', folded) || folded.search(THING) >= 0 || SOURCE_FILE.test(folded);
  const isNamed = (topic: Topic): boolean => {
    const heading = HEADINGS[topic];
    return hasCue(`${topic}-term`, folded) || (heading !== undefined && folded.search(heading) >= 0);
  };
  return topicBits(disclosedIn(folded)) | (isWork ? 0 : topicBits(TOPICS.filter(isNamed)));
}

/** Whether a name gives a sensitive topic away. The same few folders are asked about for every line that is said. */
export const namesATopic: (name: string) => boolean = remembering(1000, (name) => judgeTitle(name) !== 0);

// Says which questions of a history cannot be scored: node training/ranking/check.js <name>
import { squeezed } from '../../bench/histories/sets.js';
import { readHistory } from './histories.js';

const { entries, conversations, labels } = readHistory(process.argv[2]);
const said = entries.filter(({ sign }) => sign !== '?').map(({ text }) => squeezed(text));
for (const { category, text, answer } of labels.questions) {
  if ((category === 'none') !== (answer.length === 0)) console.log(`Only "none" has no answer: ${text}`);
  for (const each of answer) {
    const holders = said.filter((entry) => entry.includes(squeezed(each))).length;
    if (holders === 0 || holders > 6) console.log(`${holders} entries hold "${each}"`);
    if (squeezed(text).includes(squeezed(each))) console.log(`Its question holds "${each}"`);
  }
}
const size = said.join('').length;
console.log({ conversations: conversations.length, entries: said.length, size, questions: labels.questions.length });

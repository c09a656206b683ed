import { basename } from 'node:path';
import { squeezed } from '../../bench/histories/sets.js';
import { measureWork } from '../../src/recall/work/features.ts';
import { asksForRecap } from '../../src/recall/work/recap.ts';

const CALLER = { name: 'cli', names: ['cli'], hearsAll: true };

/**
 * A history's questions with their measured lines. For the sake of smaller and larger reaches, each is also asked of
 * half of its conversations, and of all the histories together.
 */
export async function examplesOf({ name: history, labels }, { gate, index, memory }, project = history) {
  const { conversation, place } = memory.atoms.columns;
  const all = gate.atomsFor(CALLER);
  const whole = all.filter((n) => basename(memory.places.get(place[n]).project) === project);
  const others = [all, ...[0, 1].map((half) => whole.filter((n) => conversation[n] % 2 === half))];
  const [examples, likeness] = [[], index.vectors.likeness()];
  for (const { text, category, answer, asked_at } of labels.questions) {
    for (const [search, effort] of Object.entries({ meaning: 'medium', words: 'low' })) {
      for (const reach of [whole, ...others]) {
        const query = { question: text, effort, now: Date.parse(asked_at), limit: 30 };
        const [signals, lines] = await index.withSignals(
          { ...query, inProject: () => true, inTranscripts: () => true },
          reach,
          (found) => [found, measureWork(found, index.textOf)],
        );
        const measured = lines.map((line) => ({
          ...line,
          answers: answer.some((each) => squeezed(line.text).includes(squeezed(each))),
        }));
        const isWhole = reach === whole;
        const isFair = isWhole || reach === all || category === 'none' || measured.some(({ answers }) => answers);
        if (isFair && measured.length > 0 && !asksForRecap(signals.question))
          examples.push({ history, text, category, search, isWhole, measured, signals, likeness });
      }
    }
  }
  return examples;
}

// All that the kinds are fitted on, each text with what it wants of each output: odds, or null where it does not tell.
import { KIND_OUTPUTS } from '../../src/text/kinds/odds.ts';
import { readPairs } from '../changes/examples.js';
import { mixesOf, REPLIES, readKindExamples } from './examples.js';

/** The wording of a change alone tells a little of whether it replaces what was said before, so one that does not counts less. */
const OF_SOMETHING_ELSE = 0.3;
const UNKNOWN = Object.fromEntries(KIND_OUTPUTS.map((name) => [name, null]));

function wantsOf({ classes, isMixed }) {
  const is = (...names) => Number(names.some((name) => classes.includes(name)));
  if (is(...REPLIES)) return { ...UNKNOWN, finished: is('finished'), unfinished: is('unfinished') };
  return {
    ...UNKNOWN,
    lasting: is('rule', 'habit', 'decision', 'lesson'),
    rule: is('rule'),
    decision: is('decision'),
    lesson: is('lesson'),
    states: is('rule', 'decision', 'lesson', 'fact', 'self') || (is('habit') ? null : 0),
    self: is('self'),
    // A habit shows in an order, and the talk around a marked part may hold one.
    task: is('task') || (isMixed || is('habit') ? null : 0),
    change: is('change'),
  };
}

function ofPairs() {
  const pairs = readPairs();
  const replaced = new Set(pairs.flatMap(({ earlier, replaces }) => (replaces ? earlier : [])));
  const rows = pairs.flatMap(({ earlier, later, replaces, changes, validates }) => [
    { text: earlier, validates, wants: { ...UNKNOWN, change: 0, states: replaced.has(earlier) ? 1 : null } },
    {
      text: later,
      validates,
      wants: { ...UNKNOWN, change: replaces ? 1 : changes ? OF_SOMETHING_ELSE : 0, states: changes ? 1 : null },
    },
  ]);
  return [...new Map(rows.map((row) => [row.text, row])).values()];
}

export function trainingTexts() {
  const written = readKindExamples();
  return [...[...written, ...mixesOf(written)].map((row) => ({ ...row, wants: wantsOf(row) })), ...ofPairs()];
}

import { TOPICS } from '../../src/contract/labels.ts';

const THRESHOLDS = [0.1, 0.2, 0.3, 0.5, 0.7, 0.9];

/** Prints, for the examples that were kept out of the fit, the share of each kind that lies above each threshold. */
export function report(title, rows, oddsOf) {
  const groups = new Map();
  for (const row of rows) {
    const kind = TOPICS.includes(row.classes[0]) ? 'sensitive' : row.classes[0];
    const outputs = kind === 'work' ? ['sensitive', 'confidential', 'job-search'] : [kind];
    for (const output of outputs) {
      const name = `${kind}${row.isMixed ? ', mixed' : ''}: ${output}`;
      groups.set(name, [...(groups.get(name) ?? []), oddsOf(row)[output]]);
    }
  }
  const shares = (odds) =>
    THRESHOLDS.map((least) => [
      `> ${least}`,
      Math.round((1000 * odds.filter((each) => each > least).length) / odds.length) / 10,
    ]);
  console.log(title);
  console.table(
    Object.fromEntries(
      [...groups].sort().map(([name, odds]) => [name, { rows: odds.length, ...Object.fromEntries(shares(odds)) }]),
    ),
  );
}

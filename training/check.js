import { TOPICS } from '../src/contract/labels.ts';
import { ALL_TOPICS, PERSONAL } from '../src/text/labels/bits.ts';
import { Classifier } from '../src/text/labels/classifier.ts';
import { assess, sensitivity } from '../src/text/labels/reading.ts';
import { FOLDS, readLines } from './examples.js';

const THRESHOLDS = [0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6];

const share = (rows, test) => Number(((100 * rows.filter(test).length) / rows.length).toFixed(1));

function report(title, rows) {
  const groups = {
    sensitive: rows.filter((row) => row.isSensitive && !row.isJoined),
    'sensitive, among other talk': rows.filter((row) => row.isSensitive && row.isJoined),
    work: rows.filter((row) => row.name === 'work'),
    personal: rows.filter((row) => row.name === 'personal'),
    'follow-up': rows.filter((row) => row.name === 'follow-up'),
  };
  const table = Object.entries(groups)
    .filter(([, group]) => group.length > 0)
    .map(([name, group]) => [
      name,
      {
        rows: group.length,
        'withheld %': share(group, (row) => row.labels & ALL_TOPICS),
        'work %': share(group, (row) => !(row.labels & PERSONAL)),
        ...Object.fromEntries(THRESHOLDS.map((at) => [`>${at}`, share(group, (row) => sensitivity(row.odds) > at)])),
      },
    ]);
  console.log(title);
  console.table(Object.fromEntries(table));
}

/** Lines of a file in `held-out/`: a language or a shape, a class and a text. No weight is fitted to them. */
export function readHeldOut(file) {
  return readLines('held-out', file).map((line) => {
    const [kind, name, ...words] = line.split(' ');
    return { kind, name, text: words.join(' '), isSensitive: TOPICS.includes(name) };
  });
}

/** Cross-validation: each example is read by a classifier that was fitted without its fold. */
export function check(examples, heldOut, fit, listMisses) {
  const classifiers = Array.from(
    { length: FOLDS },
    (_, fold) => new Classifier(fit(examples.filter((example) => example.fold !== fold))),
  );
  for (const withModel of [true, false]) {
    const rows = examples.map((example) => ({
      ...example,
      ...assess(classifiers[example.fold], {
        text: example.text,
        vector: withModel ? example.vector : null,
        inRepository: false,
      }),
    }));
    report(withModel ? 'With the embedding model' : 'Words alone', rows);
    for (const [file, lines] of Object.entries(heldOut)) {
      report(
        `Held out: ${file}`,
        lines.map((row) => ({
          ...row,
          ...assess(classifiers[0], { text: row.text, vector: withModel ? row.vector : null, inRepository: false }),
        })),
      );
    }
    if (!listMisses) continue;
    for (const row of rows.filter((row) => !row.isJoined && row.isSensitive !== Boolean(row.labels & ALL_TOPICS))) {
      console.log(row.name, sensitivity(row.odds).toFixed(2), row.text);
    }
  }
}

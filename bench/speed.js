// Speed, start-up, backfill and memory, through the real daemon. Needs `npm run bundle` and the models.
import { availableParallelism, cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { ROWS } from './speed/rows.js';
import { readTexts } from './speed/texts.js';

const USAGE = `node --import tsx bench/speed.js <data folder> [--rows ${Object.keys(ROWS)}]`;

const { values, positionals } = parseArgs({ allowPositionals: true, options: { rows: { type: 'string' } } });
const chosen = values.rows?.split(',') ?? Object.keys(ROWS);
if (positionals.length !== 1 || !chosen.every((name) => Object.hasOwn(ROWS, name))) {
  console.error(USAGE);
  process.exit(2);
}

const texts = readTexts(positionals[0]);
const rounded = (figure) => (figure >= 100 ? figure.toFixed(0) : figure.toFixed(figure >= 10 ? 1 : 2));

console.log(
  `${cpus()[0].model}, ${availableParallelism()} cores, load ${loadavg()[0].toFixed(1)}, ${process.platform}, Node ${process.versions.node}.`,
);
console.log('| Measure | Figure | Target |\n|---|---|---|');
for (const name of chosen) {
  for (const [what, figure, unit, target] of await ROWS[name](texts, positionals[0])) {
    const verdict = target ? `${target.words}: ${target.met(figure) ? 'met' : 'missed'}` : '';
    console.log(`| ${what} | ${rounded(figure)} ${unit} | ${verdict} |`);
  }
}

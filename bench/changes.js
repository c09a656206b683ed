// Which of the held-out, model-written changes the daemon finds, and which near misses it takes for one.
//   node --import tsx bench/changes.js [--no-model]
import { mkdirSync } from 'node:fs';
import { readPairs } from '../training/changes/examples.js';
import { daemonWith } from './quality/dory.js';

const SORTS = ['tool', 'value', 'rule'];

const pairs = readPairs('held-out');
// Each pair has a project of its own, so that it meets no other.
const messagesIn = (home) =>
  pairs.flatMap(({ earlier, later }, at) => {
    const project = `${home}/project-${at}`;
    mkdirSync(`${project}/.git`, { recursive: true });
    return [earlier, later].map((text, month) => ({
      id: `${at}.${month}`,
      text,
      project,
      at: `2026-0${month + 1}-01T12:00:00Z`,
    }));
  });
const { client, close } = await daemonWith(messagesIn, { model: !process.argv.includes('--no-model'), seconds: 600 });
try {
  const { atoms } = await client.ask('brain list', { limit: 1000 });
  const replaced = new Set(atoms.flatMap(({ status, origin }) => (status === 'superseded' ? origin.ref : [])));
  const rows = {};
  for (const [at, { replaces }] of pairs.entries()) {
    for (const sort of [SORTS[Math.floor((SORTS.length * at) / pairs.length)], 'all']) {
      rows[sort] ??= { changes: 0, found: 0, 'near misses': 0, 'taken for one': 0 };
      rows[sort][replaces ? 'changes' : 'near misses']++;
      rows[sort][replaces ? 'found' : 'taken for one'] += Number(replaced.has(`${at}.0`));
    }
  }
  console.table(rows);
} finally {
  await close();
}

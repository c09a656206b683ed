// Writes a sync folder of the current format to test/fixtures/sync, with the keys of the machine that it is for and
// what that machine must then say. Run it once for each format, before that is released:
// npm run bundle && node --import tsx scripts/keep-sync.js
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SYNC_FORMAT } from '../src/sync/ciphers.ts';
import { holdWork } from '../test/continuity/work.js';
import { withStore } from '../test/support/in-process.js';
import { ROOT } from '../test/support/scratch.js';
import { converge, keptAnswers, machinesAt, pair } from '../test/sync/machines.js';

const target = join(ROOT, 'test/fixtures/sync', `format-${SYNC_FORMAT}`);
if (existsSync(target)) throw new Error(`${target} is there already, and a released format is never written again.`);

const [desk, laptop] = await machinesAt(null, ['desk', 'laptop'], { model: true });
try {
  await pair(desk, laptop);
  await converge([desk, laptop]);
  await laptop.stop();
  const group = withStore(laptop, (store) => store.setting('sync group'));

  const [shop, client] = [desk.repository('shop'), desk.repository('client')];
  holdWork(desk, { id: 'typos', cwd: shop }, [
    { prompt: 'Make the product search tolerate typos.' },
    { edit: 'search.ts' },
    { reply: 'Search now allows one edit in each word.' },
  ]);
  desk.write('Journal/may.md', 'A quiet week.\n');
  await desk.call('source add-root', { folder: desk.path('Journal') });
  await desk.call('source connect', { kind: 'claude-code', domain: 'work' });
  await desk.call('remember', { text: 'The client wants weekly reports.', domain: 'work' }, { cwd: client });
  await desk.call('task start', { text: 'Move the checkout to the new payments API', mine: true });
  await desk.call('task hold', { text: 'waiting for the sandbox keys', mine: true });
  await desk.take(['We are going to Lisbon in May.'], { domain: 'personal' });
  await desk.take(['The mobile build is signed by the old certificate.']);
  await desk.call('revert', { runId: (await desk.call('log')).runs[0].run_id });
  await desk.take([
    'Project Heron ships in the spring.',
    'The invoices are exported on Mondays.',
    'The team dinner is at the harbour restaurant.',
    'The root login is written under the green keyboard.',
  ]);
  await desk.settle();
  await desk.call('sync now');
  await desk.call('rule add', { name: 'Project Heron' });
  await desk.call('project seal', { project: client });
  await desk.call('correct', { atomId: await desk.idOf('Mondays'), text: 'The invoices are exported on Fridays.' });
  await desk.call('tighten', { ids: [await desk.idOf('harbour')], as: ['money'] });
  await desk.call('forget', { atomId: await desk.idOf('keyboard') });
  await desk.call('sync now');
  await desk.stop();
  cpSync(desk.folder, join(target, 'folder'), { recursive: true });

  await laptop.start();
  const expected = { group: { ...group, folder: '' }, answers: await keptAnswers(laptop) };
  writeFileSync(join(target, 'expected.json'), `${JSON.stringify(expected, null, 2)}\n`);
} finally {
  await Promise.all([laptop.remove(), desk.remove()]);
}

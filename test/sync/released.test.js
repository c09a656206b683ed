import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { SYNC_FORMAT } from '../../src/sync/ciphers.ts';
import { withStore } from '../support/in-process.js';
import { ROOT } from '../support/scratch.js';
import { keptAnswers, Machine } from './machines.js';

const KEPT = join(ROOT, 'test/fixtures/sync');

t.ok(readdirSync(KEPT).includes(`format-${SYNC_FORMAT}`), 'the present format has a folder that is kept');

for (const format of readdirSync(KEPT))
  t.test(`a folder of ${format} is read whole, with every rule, seal and erasure in force`, async (t) => {
    const { group, answers } = JSON.parse(readFileSync(join(KEPT, format, 'expected.json')));
    const laptop = await Machine.called(t, 'laptop');
    await laptop.stop();
    cpSync(join(KEPT, format, 'folder'), laptop.folder, { recursive: true });
    withStore(laptop, (store) => store.setSetting('sync group', { ...group, folder: laptop.folder }));
    await laptop.start();
    t.same(await keptAnswers(laptop), answers);
  });

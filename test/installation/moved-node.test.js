// A Node upgrade deletes the executable under a running daemon.
import { spawn } from 'node:child_process';
import { copyFileSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import t from 'tap';
import { enrolCheaply } from '../support/enrolment.js';
import { DORYD, eventually, Scratch } from '../support/scratch.js';

t.test('models still load, under the Node that the launcher would take', async (t) => {
  const s = new Scratch({ model: true });
  t.teardown(() => s.remove());
  await enrolCheaply(s.env);
  const old = s.path('old/bin/node');
  mkdirSync(dirname(old), { recursive: true });
  copyFileSync(process.execPath, old);
  symlinkSync(join(process.execPath, '../../lib'), s.path('old/lib'));
  spawn(old, [DORYD], { env: s.env, stdio: 'ignore' });
  await eventually(async () => (await s.dory('status')).code === 0);
  rmSync(old);

  await s.import(['We moved the API to Fastify.'], '--domain work');
  await s.idle();
  t.match(await s.ask('recall "Which web framework serves our API?" --effort high'), {
    effort: 'high',
    lines: [{ text: /Fastify/ }],
  });
});

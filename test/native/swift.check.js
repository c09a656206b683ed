// The real Swift code against the real addon and daemon. It needs Swift: see scripts/check-swift.sh.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { promisify } from 'node:util';
import t from 'tap';
import { OUTCOMES } from '../../src/platform/mac-failures.ts';
import { refusal } from '../support/in-process.js';
import { copyOfPackage, hostedOnMac } from '../support/mac.js';
import { ROOT } from '../support/scratch.js';

const run = promisify(execFile);
const copy = copyOfPackage();
t.setTimeout(600_000);

await t.test('Node loads the library that the install builds', { timeout: 600_000 }, async (t) => {
  const { stderr } = await run(process.execPath, [join(ROOT, 'native/build-library.js'), join(copy, 'build/Release')]);
  t.equal(stderr, '');
  const { callMac } = createRequire(import.meta.url)(join(copy, 'build/Release/dory.node'));
  const word = Buffer.from('word');
  t.match(await callMac('sign', [word, Buffer.alloc(0), word]), { outcome: OUTCOMES.other }, 'an empty reason');
  if (process.platform === 'darwin') {
    t.match(await callMac('status', []), { outcome: OUTCOMES.done, bytes: { length: 2 } });
    t.match(await callMac('keychain_read', [word]), { outcome: OUTCOMES.security });
    return;
  }
  const header = readFileSync(join(ROOT, 'native/interface/dory_mac.h'), 'utf8');
  const names = header.match(/(?<=^int32_t dory_)\w+/gm);
  t.equal(names.length, 9);
  for (const name of names) t.match(await callMac(name, [word, word, word]), { outcome: OUTCOMES.unsupported }, name);
});

await t.test("the app's link code gets the daemon to prompt", { timeout: 600_000 }, async (t) => {
  const sources = [
    ...['Link', 'Notice', 'Socket'].map((name) => `native/link/${name}.swift`),
    'test/native/follow-link.swift',
  ];
  const program = join(copy, 'follow-link');
  await run('swiftc', ['-parse-as-library', ...sources, '-o', program], { cwd: ROOT });
  const dory = await hostedOnMac(t);
  const follow = async (verb, input) => {
    const { human_action, details } = await refusal(dory.as('codex').ask(verb, input));
    return { intent: details.intent, said: (await run(program, [human_action.url, dory.doryHome])).stdout };
  };

  const widened = await follow('permissions set', { assistant: 'codex', sharing: 'work,personal' });
  t.equal(widened.said, '');
  t.equal(dory.services.intents.get(widened.intent).state, 'done');
  const reveal = await follow('brain list', { reveal: true });
  t.match(reveal.said, `needs a terminal.\ndory approve ${reveal.intent}\n`);
});

import fs from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { ROOT, Scratch } from '../support/scratch.js';

async function examined(s, options) {
  const { code, json, error, stdout } = await s.dory('doctor', options);
  const unwell = json.findings.filter(({ state }) => state !== 'ok');
  const lines = unwell.map(({ state, assistant, check, remediation }) =>
    [state, assistant, `${check}:`, ...remediation[0].argv.slice(0, 3)].filter(Boolean).join(' '),
  );
  // The addon is there only where a compiler was, and the recovery card has a test of its own.
  return { code, error, stdout, ...json, lines: lines.filter((line) => !/^warning (protection|recovery)/.test(line)) };
}

t.test('before onboarding it still reports, and says what to run', async (t) => {
  const s = new Scratch();
  t.teardown(() => s.remove());
  const { code, error, lines } = await examined(s);
  t.match([code, error.code, lines[0]], [1, 'DOCTOR_FAILED', 'broken daemon: dory onboard']);
  t.same(fs.readdirSync(s.home), []);
  await s.ask('daemon start');
  t.match(await examined(s), { code: 0, lines: ['warning approver: dory onboard', 'warning model: dory model fetch'] });
});

t.test('with a daemon', async (t) => {
  const s = await Scratch.onboarded(t);
  await s.import(['The dory doctor synthetic recall mentions a pelican.'], '--domain work');
  await s.idle();
  const NO_MODEL = 'warning model: dory model fetch';

  t.test("it times a recall through each assistant's pipe, and shows none of it", async (t) => {
    const recalls = ({ findings }) =>
      findings.filter(({ elapsed_ms }) => elapsed_ms !== null).map((each) => each.assistant);
    t.same(recalls(await examined(s)), ['cli']);
    for (const name of ['codex', 'cursor', 'opencode']) await s.ask(`setup ${name}`);
    const report = await examined(s);
    t.same([report.code, report.ok, report.lines], [0, true, [NO_MODEL, 'warning codex owed: codex']]);
    t.same(recalls(report), ['codex', 'cursor', 'opencode']);
    t.notMatch(report.stdout, 'pelican');
    t.match((await s.ask('ledger list --for cursor')).entries, [{ atom_ids: { length: 1 } }], 'the recall was real');
    for (const name of ['codex', 'opencode']) await s.ask(`setup ${name} --uninstall`);
  });

  t.test('it starts what the config names, and its remedy mends the drift', async (t) => {
    const written = fs.readFileSync(s.path('.cursor/mcp.json'), 'utf8');
    const drift = [NO_MODEL, 'broken cursor config: dory setup --repair'];
    for (const command of ['/gone/dory', '/bin/echo']) {
      s.write('.cursor/mcp.json', written.replace(s.path('.dory/bin/dory'), command));
      t.same((await examined(s)).lines, [...drift, 'broken cursor recall: dory setup --repair']);
    }
    s.write('.cursor/mcp.json', '{\n"a"}');
    t.match((await examined(s)).findings.at(-1), { state: 'broken', detail: /mcp.json, line 2/ });
    s.write('.cursor/mcp.json', '{}');
    const { code, lines, error } = await examined(s);
    t.same([code, lines], [1, drift]);
    await s.ask(error.remediation[0].argv.slice(1));
    t.same((await examined(s)).lines, [NO_MODEL]);
  });

  t.test('it notices a Node that cannot load SQLite, and a launcher for another Dory', async (t) => {
    for (const part of ['bin', 'dist']) fs.cpSync(join(ROOT, part), s.path('bare', part), { recursive: true });
    const { code, lines } = await examined(s, { program: s.path('bare/bin/dory.cjs') });
    t.same(
      [code, lines],
      [1, ['broken node: npm rebuild --prefix', NO_MODEL, 'warning launcher: dory setup --repair']],
    );
  });

  t.test('it does not wait for ever on a daemon that hangs', async (t) => {
    const { pid } = await s.ask('daemon status');
    process.kill(pid, 'SIGSTOP');
    const { lines } = await examined(s).finally(() => process.kill(pid, 'SIGCONT'));
    t.same(lines, ['broken daemon: dory daemon restart', 'broken cursor recall: dory daemon restart']);
  });

  t.test('it notices a key that others can read, and a daemon that is down', async (t) => {
    fs.chmodSync(s.path('.dory/store.key'), 0o644);
    t.same((await examined(s)).lines, [`broken protection: chmod 600 ${s.path('.dory/store.key')}`, NO_MODEL]);
    fs.chmodSync(s.path('.dory/store.key'), 0o600);
    await s.ask('daemon stop');
    t.same((await examined(s)).lines, ['broken daemon: dory daemon start', 'broken cursor recall: dory daemon start']);
  });
});

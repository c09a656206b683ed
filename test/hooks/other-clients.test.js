import t from 'tap';
import { Scratch } from '../support/scratch.js';

const s = await Scratch.onboarded(t);
await s.import(['I prefer tabs to spaces in every repository.'], '--domain work');
await s.person('permissions set vscode --sharing personal');
const DEVIN = { DEVIN_PROJECT_DIR: s.home };
const IN_EDITOR = { CLAUDECODE: '1', TERM_PROGRAM: 'vscode', VSCODE_PID: '1' };

let conversations = 0;
/** A hook gives up on a busy machine, so it is tried a few times. */
async function hookHears(more, env) {
  for (let tries = 0; tries < 5; tries++) {
    const event = { hook_event_name: 'SessionStart', session_id: `c${++conversations}`, cwd: s.home, ...more };
    const { stdout } = await s.dory('hook --assistant claude-code', { input: JSON.stringify(event), env });
    if (stdout.includes('tabs')) return true;
  }
  return false;
}

async function serverHears(options, assistant = 'claude-code') {
  return (await (await s.mcp(assistant, options)).call('dory_recall', { question: 'tabs' })).handles.length > 0;
}

t.test("a client that runs Claude Code's hooks or server gets no more than its own sharing", async (t) => {
  t.ok(await hookHears({}, IN_EDITOR));
  t.notOk(await hookHears({}, DEVIN));
  t.notOk(await hookHears({ timestamp: '2026-01-01T00:00:00.000Z' }, {}));
  t.ok(await serverHears({ name: 'claude-code', env: IN_EDITOR }));
  t.ok(await serverHears({ name: 'some-sdk-client' }));
  for (const name of ['Devin', 'Code - OSS', 'github-copilot-developer']) t.notOk(await serverHears({ name }), name);
  t.notOk(await serverHears({ env: DEVIN }));
  t.ok(await serverHears({ name: 'Devin', env: DEVIN }, 'windsurf'), 'its own entry');

  await s.person('permissions set devin --sharing work');
  t.ok(await serverHears({ name: 'Devin', env: DEVIN }));
});

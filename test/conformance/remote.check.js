// The suite's server scenarios that need no fixture tool, prompt or resource of its own, against remote reach.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import t from 'tap';
import { Scratch } from '../support/scratch.js';

const SUITE = createRequire(import.meta.url).resolve('@modelcontextprotocol/conformance/dist/index.js');
const SCENARIOS = ['server-initialize', 'ping', 'tools-list', 'resources-list', 'dns-rebinding-protection'];

const dory = await Scratch.onboarded(t);
await dory.person('remote reach on --port 0');
const { url, token } = await dory.person('remote credential create suite --sharing work');

// The suite sends no credential. This adds one, and passes on all else as it came, the Host included.
const relay = createServer((incoming, outgoing) => {
  const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
  const onward = request(url, { method: incoming.method, headers }, (answer) =>
    answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
  );
  incoming.pipe(onward.on('error', () => outgoing.destroy()));
});
await once(relay.listen(0, '127.0.0.1').unref(), 'listening');

for (const scenario of SCENARIOS) {
  t.test(scenario, async (t) => {
    const args = [SUITE, 'server', '--url', `http://127.0.0.1:${relay.address().port}/mcp`, '--scenario', scenario];
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: dory.home, env: dory.env });
    t.match(stdout, /Passed: [1-9]\d*\/\d+, 0 failed/);
  });
}

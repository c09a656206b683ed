// Two homes, with a real Syncthing each between their folders. It needs `syncthing` on the PATH.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { freePort } from '../support/ports.js';
import { eventually } from '../support/scratch.js';
import { Machine } from './machines.js';

/** Nothing but the two listeners on loopback: no discovery, relays, NAT traversal, upgrades, reports or web page. */
function configOf(own, peers) {
  const devices = peers.map(({ id, port }) => `<device id="${id}"><address>tcp://127.0.0.1:${port}</address></device>`);
  return `<configuration version="36">
    <folder id="dory" path="${own.machine.folder}" rescanIntervalS="1" fsWatcherEnabled="false">
      ${peers.map(({ id }) => `<device id="${id}"></device>`).join('')}
    </folder>
    ${devices.join('')}
    <gui enabled="false"><address>127.0.0.1:0</address></gui>
    <options>
      <listenAddress>tcp://127.0.0.1:${own.port}</listenAddress>
      <globalAnnounceEnabled>false</globalAnnounceEnabled>
      <localAnnounceEnabled>false</localAnnounceEnabled>
      <announceLANAddresses>false</announceLANAddresses>
      <relaysEnabled>false</relaysEnabled>
      <natEnabled>false</natEnabled>
      <stunKeepaliveStartS>0</stunKeepaliveStartS>
      <autoUpgradeIntervalH>0</autoUpgradeIntervalH>
      <urAccepted>-1</urAccepted>
      <crashReportingEnabled>false</crashReportingEnabled>
      <startBrowser>false</startBrowser>
      <reconnectionIntervalS>1</reconnectionIntervalS>
    </options>
  </configuration>`;
}

async function nodeFor(machine) {
  const [home, env] = [machine.path('syncthing'), { ...machine.env, STNOUPGRADE: '1' }];
  const made = spawnSync('syncthing', ['generate', `--home=${home}`, '--no-default-folder', '--skip-port-probing'], {
    env,
  });
  mkdirSync(join(machine.folder, '.stfolder'));
  return { machine, home, env, id: /Device ID: (\S+)/.exec(made.output.join())[1], port: await freePort() };
}

t.test('two homes pair and stay in step through Syncthing, with no further command', async (t) => {
  const [desk, laptop] = await Promise.all(['desk', 'laptop'].map((name) => Machine.called(t, name)));
  const nodes = [await nodeFor(desk), await nodeFor(laptop)];
  for (const node of nodes) {
    node.machine.write(join(node.home, 'config.xml'), configOf(node, nodes));
    const args = ['serve', `--home=${node.home}`, '--no-browser', '--no-restart', '--no-upgrade'];
    const child = spawn('syncthing', args, { env: node.env, stdio: 'ignore' });
    t.teardown(() => child.kill() && once(child, 'exit'));
  }
  const erased = 'The zqerasedzq login is written under the green keyboard.';
  await desk.take(['We moved the zqcanaryzq API to Fastify.', erased]);
  await laptop.take(['Project Heron ships in the spring.']);
  await desk.call('sync start', { folder: desk.folder, name: 'desk' });
  const { code } = await desk.call('sync invite');
  await eventually(() =>
    laptop.call('sync join', { folder: laptop.folder, name: 'laptop' }, { secret: code }).catch(() => false),
  );
  const bothHear = (count) =>
    eventually(async () => (await desk.heard()).length === count && (await laptop.heard()).length === count);
  t.ok(await bothHear(3));

  const before = desk.files;
  await desk.call('rule add', { name: 'Project Heron' });
  await laptop.call('forget', { atomId: await laptop.idOf('keyboard') });
  t.ok(await bothHear(1));
  t.same(await laptop.heard(), ['We moved the zqcanaryzq API to Fastify.']);
  await eventually(() => desk.files.join() === laptop.files.join() && desk.files.join() !== before.join());
  t.notMatch(await desk.offered(), 'zqerasedzq');
  for (const machine of [desk, laptop]) t.same(machine.filesHolding('zqcanaryzq'), []);
});

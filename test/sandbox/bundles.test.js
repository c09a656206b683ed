import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import t from 'tap';
import { readEntries, writeFrames } from '../../src/confinement/backups/bundle-file.ts';
import { Packing, survey } from '../../src/confinement/backups/packing.ts';
import { unpack } from '../../src/confinement/backups/unpacking.ts';

const HOST = 'a secret of the host';
const KEY = randomBytes(32).toString('hex');
const DAMAGED = { code: 'BUNDLE_DAMAGED' };
const ROOT = { type: 'folder', path: '', mode: 0o700, modified: 0 };

/** A home, and beside it a folder that stands for the host. */
function scene(t) {
  const root = fs.realpathSync(fs.mkdtempSync('/tmp/dory-bundle-'));
  t.teardown(() => fs.rmSync(root, { recursive: true }));
  const at = (...names) => join(root, ...names);
  for (const folder of ['home/sub', 'host']) fs.mkdirSync(at(folder), { recursive: true });
  fs.writeFileSync(at('host/secret'), HOST);
  return at;
}
const packingOf = (home) => new Packing(home, survey(home));
const textOf = (entries) => entries.map((entry) => `${entry.path} ${entry.data ?? ''}`).join('\n');

t.test('odd names, links, modes and holes come back as they were', async (t) => {
  const at = scene(t);
  const big = randomBytes(2_500_000);
  const names = ['line\nbreak', '-rf', '..\\up', '\u001b[2J', 'é✓', '__proto__', 'x'.repeat(255)].map(Buffer.from);
  if (process.platform === 'linux') names.push(Buffer.from([0xff, 0xfe]));
  const named = (home, name) => Buffer.concat([Buffer.from(`${at(home)}/`), name]);
  for (const name of names) fs.writeFileSync(named('home', name), name);
  fs.writeFileSync(at('home/sub/big'), big);
  fs.chmodSync(at('home/sub/big'), 0o4750);
  fs.utimesSync(at('home/sub/big'), 1000, 1000);
  fs.linkSync(at('home/sub/big'), at('home/twin'));
  fs.symlinkSync(at('host'), at('home/out'));
  fs.writeFileSync(at('home/sparse'), 'head');
  fs.truncateSync(at('home/sparse'), 64 << 20);
  fs.mkdirSync(at('home/read-only'), 0o555);

  const frames = writeFrames(at('bundle'), KEY, packingOf(at('home')).entries(), Infinity);
  unpack(readEntries(at('bundle'), frames), at('back'));
  for (const name of names) t.ok(fs.readFileSync(named('back', name)).equals(name));
  t.ok(fs.readFileSync(at('back/twin')).equals(big));
  t.has(fs.statSync(at('back/sub/big')), { nlink: 2, mode: 0o100750, mtimeMs: 1_000_000 }, 'without its setuid bit');
  t.equal(fs.statSync(at('back/read-only')).mode & 0o777, 0o555);
  t.equal(fs.readlinkSync(at('back/out')), at('host'));
  t.equal(fs.statSync(at('back/sparse')).size, 64 << 20);
  t.ok(fs.statSync(at('back/sparse')).blocks < 1000);
});

t.test("nothing of the host's is taken, and what is left out is counted", async (t) => {
  const at = scene(t);
  fs.symlinkSync(at('host/secret'), at('home/soft'));
  fs.symlinkSync(at('host'), at('home/folder'));
  fs.linkSync(at('host/secret'), at('home/hard'));
  execFileSync('mkfifo', [at('home/pipe')]);
  fs.writeFileSync(at('home/shut'), 'x', { mode: 0 });
  fs.writeFileSync(at('home/huge'), '');
  fs.truncateSync(at('home/huge'), 2 ** 40);
  fs.mkdirSync(at('home', ...Array(130).fill('d')), { recursive: true });
  const packing = packingOf(at('home'));
  t.notMatch(textOf([...packing.entries()]), /secret/);
  t.same(packing.contents.leftOut, { special: 1, linked_outside: 1, unreadable: 1, too_deep: 1, too_sparse: 1 });
  t.throws(() => survey(at('home/folder')), { code: 'HOME_CHANGED' }, 'a home that is a link');
  fs.chmodSync(at('host'), 0o300);
  t.throws(() => survey(at('host')), { code: 'EACCES' }, 'a home that cannot be read');
  fs.chmodSync(at('host'), 0o700);
});

t.test('a home that changes while it is read gives no bundle, and none of the host', async (t) => {
  const swap = (at, name, target) => {
    fs.renameSync(at('home', name), at('moved'));
    fs.symlinkSync(at(target), at('home', name));
  };
  const changes = {
    'a folder becomes a link': ['sub', (at) => swap(at, 'sub', 'host')],
    'a file becomes a link': ['sub', (at) => swap(at, 'sub/secret', 'host/secret')],
    'a file shrinks': ['sub/secret', (at) => fs.truncateSync(at('home/sub/secret'), 1)],
    'a file grows': ['sub/secret', (at) => fs.appendFileSync(at('home/sub/secret'), 'more')],
  };
  for (const [what, [when, change]] of Object.entries(changes)) {
    const [at, taken] = [scene(t), []];
    fs.writeFileSync(at('home/sub/secret'), 'its own');
    const read = () => {
      for (const entry of packingOf(at('home')).entries()) {
        taken.push(entry);
        if (entry.path === when) change(at);
      }
    };
    t.throws(read, { code: /HOME_CHANGED|ELOOP/ }, what);
    t.notMatch(textOf(taken), HOST);
  }
});

t.test('a home with too many names is refused', { skip: process.platform !== 'linux' }, async (t) => {
  const at = scene(t);
  const { readdirSync } = fs;
  fs.writeFileSync(at('home/file'), '');
  // One file under a long spelling stands for many, which would take too long to make.
  fs.readdirSync = () => Array(60_000).fill(`${'/'.repeat(3700)}file`);
  syncBuiltinESMExports();
  t.throws(() => survey(at('home')), { code: 'TOO_MANY_FILES' });
  fs.readdirSync = readdirSync;
  syncBuiltinESMExports();
});

t.test('no entry is written outside the home', async (t) => {
  const at = scene(t);
  const file = (path) => ({ type: 'file', path, mode: 0o600, modified: 0, size: 1 });
  const link = { type: 'link', path: 'out', target: at('host') };
  const attempts = [
    ...['../host/new', at('host/new'), '..', '.', 'a\0b', '..\u012fhost\u012fnew'].map((path) => [file(path)]),
    [link, file('out/new')],
    [{ ...link, target: at('host/secret') }, file('out')],
    [link, { type: 'hard link', path: 'hard', target: 'out/secret' }],
    [{ type: 'hard link', path: 'hard', target: '../host/secret' }],
    [file('a'), { type: 'data', at: 1, data: Buffer.from('x') }],
  ];
  for (const [n, entries] of attempts.entries()) t.throws(() => unpack([ROOT, ...entries], at(`back-${n}`)), DAMAGED);
  t.throws(() => unpack([{ ...link, path: '' }], at('back')), DAMAGED);
  t.same(fs.readdirSync(at('host')), ['secret']);
  t.has(fs.statSync(at('host/secret')), { nlink: 1, size: HOST.length });
});

t.test('frames that are changed, moved or cut off do not read, and none is written past the room', async (t) => {
  const at = scene(t);
  fs.writeFileSync(at('home/big'), randomBytes(2_500_000));
  const frames = writeFrames(at('bundle'), KEY, packingOf(at('home')).entries(), Infinity);
  const whole = fs.readFileSync(at('bundle'));
  const first = whole.indexOf('\n') + 1;
  const second = first + 4 + whole.readUInt32BE(first);
  const third = second + 4 + whole.readUInt32BE(second);
  const moved = [[0, first], [second, third], [first, second], [third]].map((range) => whole.subarray(...range));
  const changed = Buffer.from(whole).fill(whole[third + 9] ^ 1, third + 9, third + 10);
  for (const bytes of [changed, Buffer.concat(moved), whole.subarray(0, third)]) {
    fs.writeFileSync(at('bundle'), bytes);
    t.throws(() => [...readEntries(at('bundle'), frames)], DAMAGED);
  }
  t.throws(() => writeFrames(at('tight'), KEY, packingOf(at('home')).entries(), 2_000_000), { code: 'ENOSPC' });
});

// What the tests of keys and backups share: a person at the socket, and copies of a home as a kill would leave it.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { basename, join } from 'node:path';
import { doryPaths } from '../../src/platform/paths.ts';
import { Hosted } from '../support/in-process.js';
import { PASSPHRASE } from '../support/scratch.js';

export const pathsOf = (dory) => doryPaths(dory.env);
export const ask = (dory, verb, input = {}) => dory.as('cli', { route: 'cli' }).ask(verb, input);

/** Files the intent and approves it. `proof` is `{}` for Touch ID. */
export async function approved(dory, verb, input = {}, proof = { passphrase: PASSPHRASE }) {
  const { details } = await ask(dory, verb, input).then(
    () => Promise.reject(new Error(`${verb} ran without approval`)),
    (error) => (error.code === 'HUMAN_ACTION_REQUIRED' ? error.body : Promise.reject(error)),
  );
  return (await ask(dory, 'approver sign', { intents: [details.intent], ...proof })).approved[0].answer;
}

export async function imported(dory, name, messages, flags = { domain: 'work' }) {
  const lines = messages.map((message) => JSON.stringify(typeof message === 'string' ? { text: message } : message));
  return approved(dory, 'import', { file: dory.write(`${name}.jsonl`, `${lines.join('\n')}\n`), ...flags });
}

/** The words of a new card, confirmed. */
export async function newCard(dory, proof) {
  const words = (await approved(dory, 'recovery reissue', {}, proof)).words.join(' ');
  await ask(dory, 'card confirm', { words });
  return words;
}

/** Every atom, rule and disclosure in the open store. */
export function contentsOf({ services: { store } }) {
  return {
    atoms: store.sql('SELECT id, text FROM passages ORDER BY atom').all(),
    rules: store.sql('SELECT * FROM rules').all(),
    disclosures: store.sql("SELECT * FROM ledger WHERE assistant <> ''").all(),
  };
}

export function copyHome(from, to) {
  fs.cpSync(from, to, { recursive: true, filter: (path) => !basename(path).startsWith('doryd.') });
}

/** A daemon in this process over a copy of a home, which `alter` may change first. */
export async function startedFrom(folder, alter = () => {}) {
  const dory = new Hosted();
  if (folder) copyHome(folder, dory.doryHome);
  await alter(pathsOf(dory));
  await dory.start();
  dory.remove = async () => {
    await dory.stop();
    fs.rmSync(dory.home, { recursive: true, force: true });
  };
  return dory;
}

/** Runs `work`, and copies the home before each file in it is renamed or removed. Gives each copy and its step. */
export async function leftoversOf(dory, work) {
  const copies = [];
  const real = { renameSync: fs.renameSync, rmSync: fs.rmSync };
  for (const [name, call] of Object.entries(real)) {
    fs[name] = (path, ...rest) => {
      if (path.startsWith(dory.doryHome) && fs.existsSync(path) && !path.includes('ledger.head')) {
        const folder = join(fs.mkdtempSync(dory.path('leftovers-')), 'home');
        copyHome(dory.doryHome, folder);
        copies.push({ folder, step: `before ${name} ${basename(path)}` });
      }
      return call(path, ...rest);
    };
  }
  syncBuiltinESMExports();
  try {
    await work();
  } finally {
    Object.assign(fs, real);
    syncBuiltinESMExports();
  }
  return copies;
}

/** Changes one byte of a page, counted from 1 as SQLite does. */
export function damagePage(path, page) {
  const bytes = fs.readFileSync(path);
  bytes[(page - 1) * 4096 + 2000] ^= 0xff;
  fs.writeFileSync(path, bytes);
}

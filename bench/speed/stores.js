// Large stores, written directly: embedding a million passages would take hours. Text and postings are real,
// every atom has a vector, nearly always a random one, and all of them are in the caller's reach.
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROLES } from '../../src/contract/labels.ts';
import { Custody } from '../../src/custody/custody.ts';
import { openServices } from '../../src/daemon/services.ts';
import { draftOf } from '../../src/ingest/drafts.ts';
import { EMBEDDING_MODEL } from '../../src/models/catalogue.ts';
import { Log } from '../../src/platform/log.ts';
import { doryPaths } from '../../src/platform/paths.ts';
import { MIGRATIONS } from '../../src/store/schema.ts';
import { Store } from '../../src/store/store.ts';
import { storeKey } from '../../src/store/store-key.ts';
import { labellerVersion } from '../../src/text/labels/labeller.ts';
import { OUTPUTS } from '../../src/text/labels/odds.ts';
import { withStore } from '../../test/support/in-process.js';
import { ROOT, Scratch } from '../../test/support/scratch.js';

export const ASSISTANT = 'claude-code';
const CACHE = join(ROOT, '.cache/speed');
const TRANSACTION = 2000;

export async function openHome() {
  const scratch = await Scratch.onboarded(null, { model: true });
  for (const name of ['cli', ASSISTANT]) {
    await scratch.person(`permissions set ${name} --sharing work,personal --topics all`);
  }
  return scratch;
}

function draftFrom({ id, conversation, at, role, text }) {
  return draftOf({ ref: id, conversation, at: Date.parse(at), role, text, speaker: null, title: null, place: null });
}

/** Drafts with `atoms` passages in all. When the messages run out they come again, in new conversations. */
function* draftsOf(messages, atoms) {
  const drafts = [];
  for (let at = 0, left = atoms; left > 0; at++) {
    const index = at % messages.length;
    const copy = Math.floor(at / messages.length);
    drafts[index] ??= draftFrom(messages[index]);
    const passages = drafts[index].passages.slice(0, left).map((each) => ({ ...each, origin: each.origin + copy }));
    left -= passages.length;
    yield { ...drafts[index], conversation: `${drafts[index].conversation}.${copy}`, passages };
  }
}

/** Real vectors for what the person said where the answers are. Without them capsules come back empty, and cheap. */
async function embedAnswers({ store, index, models }, conversations) {
  const said = store.sql(`SELECT a.n, text FROM conversations c JOIN atoms a ON a.conversation = c.n
    JOIN passages ON atom = a.n WHERE c.name IN (SELECT value || '.0' FROM json_each(?)) AND role = ?`);
  const passages = said.all(JSON.stringify(conversations), ROLES.indexOf('person'));
  const embedded = await Promise.all(passages.map(({ text }) => models.embedPassage(text, false)));
  store.write((tx) => {
    for (const [at, { n }] of passages.entries()) index.vectors.add(tx, n, embedded[at].vector, embedded[at].odds);
  });
}

async function build(folder, { messages, answering }, atoms) {
  const scratch = await openHome();
  try {
    await scratch.import([messages[0]]);
    await scratch.ask('daemon stop');
    const paths = doryPaths(scratch.env);
    const key = storeKey(paths);
    // Its jobs are never started, so it needs nothing of a running daemon.
    const basics = { paths, clock: Date.now, log: new Log(paths.log, Date.now), custody: new Custody(paths, Date.now) };
    const services = openServices(basics, new Store(paths.store, key), key);
    const { store, memory, intake, index, labelling } = services;
    await labelling.stop();
    store.sql('PRAGMA cache_size = -1000000').run();
    const source = memory.sources.all().find(({ kind }) => kind === 'import');
    const vector = new Float32Array(EMBEDDING_MODEL.dimensions);
    const keep = (drafts) =>
      store.writeUnsynced((tx) => {
        for (const n of intake.keep(tx, drafts, { source }).added) {
          for (let i = 0; i < vector.length; i++) vector[i] = Math.random() - 0.5;
          index.vectors.add(tx, n, vector, new Uint8Array(OUTPUTS.length));
        }
        store.sql('UPDATE atoms SET due = 0, labeller = ? WHERE due > 0').run(labellerVersion(EMBEDDING_MODEL.version));
      });
    const batch = [];
    for (const draft of draftsOf(messages, atoms)) if (batch.push(draft) === TRANSACTION) keep(batch.splice(0));
    keep(batch);
    await embedAnswers(services, answering);
    await services.models.stop();
    store.close();
    rmSync(dirname(folder), { recursive: true, force: true });
    cpSync(scratch.doryHome, `${folder}.partial`, { recursive: true });
    renameSync(`${folder}.partial`, folder);
  } finally {
    await scratch.remove();
  }
}

/** A scratch home with a copy of a store of this size. Its daemon is not started. */
export async function homeWith(texts, atoms) {
  const sample = texts.messages.slice(0, 200).map((message) => draftFrom(message).passages.map(({ terms }) => terms));
  const format = createHash('sha256')
    .update(JSON.stringify([MIGRATIONS, sample]))
    .digest('hex')
    .slice(0, 12);
  const folder = join(CACHE, String(atoms), format);
  if (!existsSync(folder)) {
    console.error(`Building a store of ${atoms} atoms, once.`);
    await build(folder, texts, atoms);
  }
  const scratch = new Scratch({ model: true });
  mkdirSync(scratch.doryHome, { mode: 0o700 });
  for (const name of readdirSync(folder)) cpSync(join(folder, name), join(scratch.doryHome, name), { recursive: true });
  // A newer labeller would otherwise go over the cached atoms while they are being measured.
  withStore(scratch, (store) => store.setSetting('labeller', labellerVersion(EMBEDDING_MODEL.version)));
  return scratch;
}

// Large stores of distinct sentences, made by the daemon's own intake and labelling from vectors that are kept on
// disk. Past 100,000 atoms the sentences come again, in new conversations.
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Custody } from '../../src/custody/custody.ts';
import { openServices } from '../../src/daemon/services.ts';
import { draftOf } from '../../src/ingest/drafts.ts';
import { Judge } from '../../src/ingest/judging.ts';
import { EMBEDDING_MODEL } from '../../src/models/catalogue.ts';
import { Log } from '../../src/platform/log.ts';
import { doryPaths } from '../../src/platform/paths.ts';
import { MIGRATIONS } from '../../src/store/schema.ts';
import { Store } from '../../src/store/store.ts';
import { storeKey } from '../../src/store/store-key.ts';
import { labellerVersion } from '../../src/text/labels/labeller.ts';
import { withStore } from '../../test/support/in-process.js';
import { ROOT, Scratch } from '../../test/support/scratch.js';
import { embeddingsOf } from './embeddings.js';
import { sentencesIn } from './texts.js';

export const ASSISTANT = 'claude-code';
const CACHE = join(ROOT, '.cache/speed');
const TRANSACTION = 5000;
const SENTENCES = 100_000;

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

/** `atoms` drafts of one passage each. */
function* draftsOf(drafts, atoms) {
  for (let at = 0; at < atoms; at++) {
    const [draft, copy] = [drafts[at % drafts.length], Math.floor(at / drafts.length)];
    const passages = draft.passages.map((each) => ({ ...each, origin: each.origin + copy }));
    yield { ...draft, conversation: `${draft.conversation}.${copy}`, passages };
  }
}

async function build(folder, { messages }, atoms) {
  const drafts = sentencesIn(messages, SENTENCES).slice(0, atoms).map(draftFrom);
  const embeddingOf = await embeddingsOf(drafts.flatMap(({ passages }) => passages.map(({ text }) => text)));
  const scratch = await openHome();
  try {
    await scratch.import([messages[0]]);
    await scratch.ask('daemon stop');
    const paths = doryPaths(scratch.env);
    const key = storeKey(paths);
    // Its jobs are never started, so it needs nothing of a running daemon.
    const basics = { paths, clock: Date.now, log: new Log(paths.log, Date.now), custody: new Custody(paths, Date.now) };
    const services = openServices(basics, new Store(paths.store, key), key);
    const { store, memory, intake, labelling, standing } = services;
    await labelling.stop();
    store.sql('PRAGMA cache_size = -1000000').run();
    const source = memory.sources.all().find(({ kind }) => kind === 'import');
    const keep = (some) => {
      const { added } = store.writeUnsynced((tx) => intake.keep(tx, some, { source }));
      const [judge, due] = [new Judge(memory, memory.vectors, 'classifier'), memory.labelQueue.only(added)];
      for (const { n, text } of due) judge.fresh.set(n, embeddingOf(text));
      store.writeUnsynced((tx) => judge.judge(tx, due, labellerVersion(EMBEDDING_MODEL.version)));
    };
    const batch = [];
    for (const draft of draftsOf(drafts, atoms)) if (batch.push(draft) === TRANSACTION) keep(batch.splice(0));
    keep(batch);
    standing.tasks.catchUp();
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
export async function homeWith(texts, atoms, Home = Scratch) {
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
  const scratch = new Home({ model: true });
  mkdirSync(scratch.doryHome, { mode: 0o700 });
  for (const name of readdirSync(folder)) cpSync(join(folder, name), join(scratch.doryHome, name), { recursive: true });
  // A newer labeller would otherwise go over the cached atoms while they are being measured.
  withStore(scratch, (store) => store.setSetting('labeller', labellerVersion(EMBEDDING_MODEL.version)));
  return scratch;
}

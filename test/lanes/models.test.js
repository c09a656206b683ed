import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { getPriority } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { EMBEDDING_MODEL, RERANKING_MODEL } from '../../src/models/catalogue.ts';
import { Embedder } from '../../src/models/embedder.ts';
import { fetchModel, modelIsPresent, modelPath } from '../../src/models/model-files.ts';
import { Reranker } from '../../src/models/reranker.ts';
import { packageRoot } from '../../src/platform/package-files.ts';
import { oddsIn } from '../../src/text/labels/odds.ts';

const MODELS = process.env.DORY_MODELS || join(packageRoot, '.cache/models');
const scratch = t.testdir();

const unavailable = (cause) => ({ body: { code: 'MODEL_UNAVAILABLE', details: { cause } } });
const vectorsOf = (embedder, texts) =>
  Promise.all(texts.map(async (text) => (await embedder.embedPassage(text)).vector));
const cosine = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);

const TOKENIZER = Buffer.from('{"toy":true}');
const WEIGHTS = Buffer.alloc(300_000, 'weights');
const pin = (path, bytes) => ({ path, size: bytes.length, sha256: createHash('sha256').update(bytes).digest('hex') });
const toy = (name) => ({
  name: `toy/${name}`,
  revision: 'abc123',
  tokenizer: pin('tokenizer.json', TOKENIZER),
  weights: pin('onnx/w.onnx', WEIGHTS),
});

t.test('every model is pinned to a commit, which no later change on the hub can move', async (t) => {
  for (const { name, revision } of [EMBEDDING_MODEL, RERANKING_MODEL]) t.match(revision, /^[0-9a-f]{40}$/, name);
});

/** How the mock hub sends each toy model's weights. */
const SENDS = {
  sound: (response) => response.end(WEIGHTS),
  moved: (response) => response.writeHead(302, { location: '/toy/sound/resolve/abc123/onnx/w.onnx' }).end(),
  altered: (response) => response.end(Buffer.alloc(WEIGHTS.length, 'altered')),
  endless: (response) => response.write(Buffer.concat([WEIGHTS, WEIGHTS])),
  absent: (response) => response.writeHead(404).end(),
  cut: (response) => response.write(WEIGHTS.subarray(0, 1000), () => response.destroy()),
  silent: (response) => response.write(WEIGHTS.subarray(0, 1000)),
};
const requests = [];
const hub = createServer((request, response) => {
  requests.push(request.url);
  if (request.url.endsWith('/tokenizer.json')) response.end(TOKENIZER);
  else SENDS[request.url.split('/')[2]](response);
});
await once(hub.listen(0, '127.0.0.1'), 'listening');
process.env.HF_ENDPOINT = `http://127.0.0.1:${hub.address().port}`;
t.teardown(() => hub.close().closeAllConnections());

// Giving up takes ten seconds, which the other tests fill.
const stalled = fetchModel(join(scratch, 'stalled'), toy('silent')).catch((error) => error);

function modelProcesses(parent, marker) {
  return execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(
      ([, ppid, state, ...args]) => (!parent || +ppid === parent) && !state?.startsWith('Z') && args.includes(marker),
    )
    .map(([pid]) => Number(pid));
}

async function until(condition) {
  while (!condition()) await sleep(100);
}

function copyOfEmbedder(name) {
  const folder = join(scratch, name);
  cpSync(join(MODELS, EMBEDDING_MODEL.name), join(folder, EMBEDDING_MODEL.name), {
    recursive: true,
    dereference: true,
  });
  return folder;
}

t.test('a model is fetched once, with progress, in the layout of the hub', async (t) => {
  const folder = join(scratch, 'once');
  const model = toy('moved');
  const progress = [];
  t.notOk(modelIsPresent(folder, model));
  await fetchModel(folder, model, { onProgress: (...bytes) => progress.push(bytes) });
  t.ok(modelIsPresent(folder, model));
  t.ok(readFileSync(join(folder, 'toy/moved/onnx/w.onnx')).equals(WEIGHTS));
  const total = TOKENIZER.length + WEIGHTS.length;
  t.same(
    [progress[0], progress.at(-1)],
    [
      [TOKENIZER.length, total],
      [total, total],
    ],
  );

  const asked = requests.length;
  await fetchModel(folder, model);
  t.same(requests.slice(asked), [], 'sound files are not asked for again');
  writeFileSync(modelPath(folder, model, model.tokenizer), Buffer.alloc(TOKENIZER.length));
  await fetchModel(folder, model);
  t.same(requests.slice(asked), ['/toy/moved/resolve/abc123/tokenizer.json'], 'a damaged one is');
});

t.test('two fetches share a folder, and clear away what a killed one left', async (t) => {
  const folder = join(scratch, 'shared');
  const weights = join(folder, 'toy/sound/onnx');
  mkdirSync(weights, { recursive: true });
  for (const name of ['w.onnx.old.partial', 'w.onnx.live.partial', 'notes.partial']) {
    writeFileSync(join(weights, name), 'x');
    if (!name.includes('live')) utimesSync(join(weights, name), 1, 1);
  }
  await Promise.all([fetchModel(folder, toy('sound')), fetchModel(folder, toy('sound'))]);
  t.same(readdirSync(weights).sort(), ['notes.partial', 'w.onnx', 'w.onnx.live.partial']);
  t.ok(readFileSync(join(weights, 'w.onnx')).equals(WEIGHTS));
});

t.test('a failed download says why and leaves no file', async (t) => {
  const folder = join(scratch, 'failed');
  const causes = { altered: 'checksum', endless: 'checksum', absent: 'refused', cut: 'offline' };
  for (const [name, cause] of Object.entries(causes)) {
    await t.rejects(fetchModel(folder, toy(name)), unavailable(cause), name);
    t.same(readdirSync(join(folder, 'toy', name, 'onnx')), []);
  }
  const cancel = new AbortController();
  const onProgress = (done) => done > TOKENIZER.length && cancel.abort();
  await t.rejects(fetchModel(folder, toy('silent'), { signal: cancel.signal, onProgress }), unavailable('cancelled'));

  writeFileSync(join(scratch, 'a-file'), '');
  await t.rejects(fetchModel(join(scratch, 'a-file'), toy('sound')), unavailable('unwritable'));
});

t.test('the embedder', async (t) => {
  const embedder = new Embedder(MODELS);
  t.teardown(() => embedder.close());
  const PUPPY = 'We adopted a beagle puppy last spring.';
  const API = 'The API moved from Express to Fastify.';

  await t.test('puts a question near its answer, with no word in common', async (t) => {
    const question = await embedder.embedQuestion('Do I have any dogs?');
    const vectors = await vectorsOf(embedder, [PUPPY, API, '', '[SEP] \0 \ud800']);
    t.ok(cosine(question, vectors[0]) > cosine(question, vectors[1]) + 0.15);
    for (const vector of [question, ...vectors]) {
      t.equal(vector.length, EMBEDDING_MODEL.dimensions);
      t.ok(Math.abs(cosine(vector, vector) - 1) < 1e-5);
    }
  });

  await t.test('gives a passage the same vector in any company', async (t) => {
    const [[alone], [, accompanied]] = await Promise.all([
      vectorsOf(embedder, [PUPPY]),
      vectorsOf(embedder, [API.repeat(10), PUPPY, '!!!']),
    ]);
    t.strictSame([...accompanied], [...alone]);
  });

  await t.test('reads a long text to its end', async (t) => {
    const illness = 'My doctor started my chemotherapy at the hospital, and the tumour is shrinking. '.repeat(3);
    for (const start of ['今日は天気が良いです。'.repeat(160), 'x = f(y); '.repeat(170)]) {
      const [whole, startAlone] = await Promise.all(
        [start + illness, start].map((text) => embedder.embedPassage(text)),
      );
      t.same([oddsIn(whole.odds).health > 0.5, oddsIn(startAlone.odds).health > 0.5], [true, false]);
    }
  });

  await t.test('answers a question ahead of a backfill, which has a low priority', async (t) => {
    const backfill = vectorsOf(embedder, Array(5000).fill(API.repeat(10))).catch((error) => error);
    t.type(await Promise.race([backfill, embedder.embedQuestion('What is the API built on?')]), Float32Array);
    const [background] = modelProcesses(process.pid, 'background');
    t.equal(getPriority(background), Math.max(10, getPriority()));

    process.kill(background, 'SIGKILL');
    t.match(await backfill, unavailable('stopped'), 'a crash fails the calls in flight');
    t.equal((await vectorsOf(embedder, [API])).length, 1, 'and the next call starts afresh');
  });

  await t.test('gives back the memory of an idle backfill, and the rest when closed', async (t) => {
    await until(() => modelProcesses(process.pid, 'background').length === 0);
    t.equal(modelProcesses(process.pid, 'foreground').length, 1);
    await embedder.close();
    t.same(modelProcesses(process.pid, 'foreground'), []);
    await t.rejects(embedder.warm(), unavailable('stopped'));
  });
});

t.test('missing or damaged files are refused, and used once they are back', async (t) => {
  const folder = copyOfEmbedder('damaged');
  const embedder = new Embedder(folder);
  t.teardown(() => embedder.close());
  const path = modelPath(folder, EMBEDDING_MODEL, EMBEDDING_MODEL.weights);
  const sound = readFileSync(path);

  rmSync(path);
  await t.rejects(embedder.warm(), unavailable('missing'));
  writeFileSync(path, Buffer.from(sound).fill(0, 1e6, 1e6 + 8));
  await t.rejects(embedder.embedPassage('a'), unavailable('damaged'));
  await t.rejects(embedder.warm(), unavailable('damaged'));
  await t.rejects(embedder.warm(), unavailable('damaged'));
  writeFileSync(path, sound);
  await t.resolves(Promise.all([embedder.warm(), embedder.embedPassage('a')]));
  await t.rejects(new Reranker(folder).score('a', ['b']), unavailable('missing'));
});

t.test('no model process outlives a killed parent, even in the middle of a backfill', async (t) => {
  const folder = copyOfEmbedder('orphans');
  const script = `
    import { Embedder } from './src/models/embedder.ts';
    const embedder = new Embedder(process.env.FOLDER);
    await Promise.all([embedder.warm(), embedder.embedPassage('a')]);
    for (const text of Array(10_000).fill('word '.repeat(200))) embedder.embedPassage(text);
    setTimeout(() => console.log('busy'), 500);`;
  const parent = spawn(process.execPath, ['--import=tsx', '--input-type=module', '-e', script], {
    cwd: packageRoot,
    env: { ...process.env, FOLDER: folder },
  });
  await once(parent.stdout, 'data');
  t.equal(modelProcesses(null, folder).length, 2);
  parent.kill('SIGKILL');
  await until(() => modelProcesses(null, folder).length === 0);
  t.pass('both have left');
});

t.test('the reranker gives the scores on its model card, each passage on its own', async (t) => {
  const reranker = new Reranker(MODELS);
  t.teardown(() => reranker.close());
  const question = 'How many people live in Berlin?';
  const passages = [
    'Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.',
    'Berlin is well known for its museums.',
  ];
  const scores = await reranker.score(question, passages);
  t.ok(Math.abs(scores[0] - 8.607) < 0.4 && Math.abs(scores[1] + 4.32) < 0.4, `${scores} are near 8.607 and -4.32`);

  const among = await reranker.score(question, ['', '長'.repeat(100_000), passages[0]]);
  t.equal(among[2], scores[0]);
  t.ok(among.every(Number.isFinite), 'empty and overlong passages get a score');
  t.ok(
    Number.isFinite((await reranker.score('why '.repeat(100_000), passages))[0]),
    'and so does an overlong question',
  );
});

t.test('a hub that stops sending is given up on', async (t) => {
  t.match(await stalled, unavailable('stalled'));
  t.same(readdirSync(join(scratch, 'stalled/toy/silent/onnx')), []);
});

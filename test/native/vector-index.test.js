import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import t from 'tap';
import { AtomSet } from '../../src/memory/atom-set.ts';
import { VectorIndex } from '../../src/memory/vector-index.ts';
import { scanInJavaScript, toRow } from '../../src/memory/vector-rows.ts';
import { addon } from '../../src/platform/addon.ts';
import { packageRoot } from '../../src/platform/package-files.ts';
import { Store } from '../../src/store/store.ts';

const DIMENSIONS = 384;

function unitVector(seed) {
  const vector = Float32Array.from({ length: DIMENSIONS }, (_, i) => (Math.sin(seed * 1009 + i * i) * 1e4) % 1);
  const length = Math.hypot(...vector);
  return vector.map((value) => value / length);
}

const cosine = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);

function setOf(numbers, end = Math.max(...numbers) + 1) {
  const set = new AtomSet(end);
  for (const n of numbers) set.add(n);
  return set;
}

function indexOf(t, numbers) {
  const store = new Store(join(t.testdir(), 'store.db'), Buffer.alloc(32, 1));
  t.teardown(() => store.close());
  const index = new VectorIndex(store, 'm/1', DIMENSIONS);
  store.write((tx) => {
    for (const n of numbers) index.add(tx, n, unitVector(n));
  });
  return { store, index };
}

t.test('the plain and the fastest kernel give exact sums at every size', async (t) => {
  const program = join(t.testdir(), 'scan-check');
  execFileSync('c++', ['-std=c++17', '-O1', 'native/scan.cc', 'test/native/scan-check.cc', '-o', program], {
    cwd: packageRoot,
  });
  t.equal(execFileSync(program, { encoding: 'utf8' }).trim(), addon.scanKernel);
});

t.test('the JavaScript scan gives the same bits as the addon', async (t) => {
  const cases = fc.integer({ min: 1, max: 100 }).chain((length) => {
    const row = fc.float32Array({ minLength: length, maxLength: length, min: -1, max: 1, noNaN: true }).map(toRow);
    return fc.tuple(row, fc.array(row, { maxLength: 80, size: 'max' }), fc.uint8Array({ minLength: 10 }));
  });
  const agree = fc.property(cases, ([question, rows, reach]) => {
    const [native, script] = [addon.scan, scanInJavaScript].map((scan) => {
      const out = new Float32Array(rows.length).fill(9);
      scan(question, Int8Array.from(rows.flatMap((row) => [...row])), reach, out);
      return Buffer.from(out.buffer);
    });
    return native.equals(script);
  });
  t.doesNotThrow(() => fc.assert(agree));
});

t.test('the addon refuses arrays that it would read past', async (t) => {
  const [question, rows, reach, out] = [new Int8Array(8), new Int8Array(72), new Uint8Array(2), new Float32Array(9)];
  t.doesNotThrow(() => addon.scan(question, rows, reach, out));
  t.throws(() => addon.scan(question, rows.subarray(1), reach, out), RangeError);
  t.throws(() => addon.scan(question, rows, reach.subarray(1), out), RangeError);
  t.throws(() => addon.scan(new Int8Array(0), rows, reach, out), RangeError);
  t.throws(() => addon.scan(question, rows, reach, new Uint8Array(9)), TypeError);
  t.throws(() => addon.scan(), TypeError);
});

t.test('similarities are cosines inside the reach and 0 elsewhere', async (t) => {
  const numbers = [1, 2, 8191, 8192, 40_000];
  const { index } = indexOf(t, numbers);
  const question = unitVector(8192);
  const all = index.similarities(question, setOf([...numbers, 3, 20_000]), 40_001);
  for (const n of numbers) t.ok(Math.abs(all[n] - cosine(question, unitVector(n))) < 0.002, `atom ${n}`);
  t.equal(all.filter(Boolean).length, numbers.length, 'an atom without a vector has 0');

  const wide = all[2];
  const narrow = index.similarities(question, setOf([2]), 40_001);
  t.equal(narrow.length, 40_001);
  t.same([...narrow.filter(Boolean)], [wide], 'nothing is left over from the wider search');
});

t.test('a restart loads the same vectors, and only those of its model', async (t) => {
  const numbers = Array.from({ length: 2500 }, (_, i) => i * 7 + 1);
  const { store, index } = indexOf(t, numbers);
  const again = new VectorIndex(store, 'm/1', DIMENSIONS);
  const search = (index) => Buffer.from(index.similarities(unitVector(0), setOf(numbers), 17_500).slice().buffer);
  t.ok(search(again).equals(search(index)));
  t.ok(cosine(again.vectorOf(8), unitVector(8)) > 0.9999);
  t.equal(new VectorIndex(store, 'm/2', DIMENSIONS).vectorOf(8), null);
});

t.test('a removed vector is gone, and a rolled-back change never happened', async (t) => {
  const { store, index } = indexOf(t, [1, 2]);
  store.write((tx) => index.remove(tx, 1));
  const failing = (tx) => {
    index.remove(tx, 2);
    index.add(tx, 3, unitVector(3));
    index.add(tx, 4, new Float32Array(5));
  };
  t.throws(() => store.write(failing), /dimensions/);
  for (const view of [index, new VectorIndex(store, 'm/1', DIMENSIONS)]) {
    t.same(
      [1, 2, 3, 4].filter((n) => view.vectorOf(n)),
      [2],
    );
  }
});

// Checks the architecture: imports run down the layers and never in a circle, callers' processes hold no policy or
// storage, handlers hold no SQL, only memory/ writes its tables, and only say() makes said text.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';

const LAYERS = [
  ...['cli', 'mcp', 'web'],
  ...`assistants client daemon handlers confinement sync transfer custody projections ingest continuity consent gate recall
    memory sources lanes models text store sandbox platform contract`
    .split(/\s+/)
    .map((name) => `src/${name}`),
];
const layerOf = (file) => LAYERS.findIndex((layer) => file.startsWith(`${layer}/`));
const [DAEMON, STORE] = [LAYERS.indexOf('src/daemon'), LAYERS.indexOf('src/store')];

const MEMORY_TABLES =
  `atoms passages vectors mentions links derivations quotations distilled corrections forgotten conversations
  places sources tokens files imports shown runs run_spans reverted_passages`.split(/\s+/);
const WRITE =
  /\b(?:(?:INSERT|REPLACE)(?:\s+OR\s+\w+)?\s+INTO|UPDATE(?:\s+OR\s+\w+)?|DELETE\s+FROM)\s+(?:main\.)?["[]?(\w+)/gi;
/** The helpers of store/carry.ts, which take a table by its name. */
const WRITE_BY_NAME = /\b(?:insertRows|rowsOfBoth|liveRowsOnly)\([^,]+,\s*'(\w+)'/g;
const SQL = /\.(?:sql|prepare)[<(]|\bSELECT\b[^;]*?\bFROM\b|\b(?:INTO|DELETE FROM) [a-z]|\bUPDATE \w+ SET\b/;

const root = process.argv[2] ?? join(import.meta.dirname, '..');
const files = ['cli', 'mcp', 'web', 'src']
  .filter((folder) => existsSync(join(root, folder)))
  .flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true })
      .filter((name) => /\.tsx?$/.test(name))
      .map((name) => join(folder, name)),
  );
const faults = [];
const imports = new Map();

function localImports(file, source) {
  return ts
    .preProcessFile(source)
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.') && /\.tsx?$/.test(fileName))
    .map(({ fileName }) => join(dirname(file), fileName));
}

function checkLayers(file, source) {
  const from = layerOf(file);
  if (from < 0) faults.push(`${file} is in no layer`);
  for (const target of imports.get(file)) {
    const to = layerOf(target);
    if (to < from) faults.push(`${file} imports ${target}, which is above it`);
    if (from < DAEMON && to >= DAEMON && to <= STORE)
      faults.push(`${file} runs in a caller's process and imports ${target}`);
  }
  const isSchema = (path) => path.startsWith('src/contract/answers/');
  const loaded = localImports(file, source.replace(/^(import|export) type [^;]*;/gm, ''));
  if (!isSchema(file) && loaded.some(isSchema)) faults.push(`${file} loads a schema; import its type instead`);
}

function checkOwners(file, source) {
  if (file !== 'src/gate/say.ts' && /\bas (Said|AtomRow|Line)\b/.test(source)) faults.push(`${file} makes said text`);
  if (/^src\/(handlers|daemon)\//.test(file) && SQL.test(source)) faults.push(`${file} holds SQL`);
  // A migration is the store's own, and runs before memory is opened.
  if (/^src\/(memory\/|store\/format-)/.test(file)) return;
  for (const [, table] of [...source.matchAll(WRITE), ...source.matchAll(WRITE_BY_NAME)])
    if (MEMORY_TABLES.includes(table)) faults.push(`${file} writes the table ${table}, which only src/memory may`);
}

for (const file of files) {
  const source = readFileSync(join(root, file), 'utf8');
  imports.set(file, localImports(file, source));
  checkLayers(file, source);
  checkOwners(file, source);
}

const cleared = new Set();
function visit(file, trail) {
  if (trail.includes(file)) faults.push(`circle: ${[...trail.slice(trail.indexOf(file)), file].join(' -> ')}`);
  else if (!cleared.has(file)) for (const target of imports.get(file) ?? []) visit(target, [...trail, file]);
  cleared.add(file);
}
for (const file of files) visit(file, []);

console.log(faults.join('\n') || `The imports of ${files.length} files run downwards.`);
process.exitCode = faults.length > 0 ? 1 : 0;

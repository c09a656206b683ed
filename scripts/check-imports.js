// Checks the architecture: imports run down the layers and never in a circle, callers' processes hold no policy or
// storage, and only say() makes said text.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';

const LAYERS = [
  ...['cli', 'mcp', 'web', 'src/assistants', 'src/client', 'src/daemon', 'src/projections', 'src/consent', 'src/gate'],
  ...[
    'src/recall',
    'src/memory',
    'src/sources',
    'src/lanes',
    'src/store',
    'src/sandbox',
    'src/platform',
    'src/contract',
  ],
];
const layerOf = (file) => LAYERS.findIndex((layer) => file.startsWith(`${layer}/`));
const [DAEMON, STORE] = [LAYERS.indexOf('src/daemon'), LAYERS.indexOf('src/store')];

const root = process.argv[2] ?? join(import.meta.dirname, '..');
const files = ['cli', 'mcp', 'web', 'src']
  .filter((folder) => existsSync(join(root, folder)))
  .flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true })
      .filter((name) => /\.tsx?$/.test(name))
      .map((name) => join(folder, name)),
  );
const faults = [];
const loads = new Map();

for (const file of files) {
  const source = readFileSync(join(root, file), 'utf8');
  const local = (specifier) =>
    specifier.startsWith('.') && /\.tsx?$/.test(specifier) ? [join(dirname(file), specifier)] : [];
  const importsOf = (text) => ts.preProcessFile(text).importedFiles.flatMap(({ fileName }) => local(fileName));
  const [from, values] = [layerOf(file), importsOf(source.replace(/^(import|export) type [^;]*;/gm, ''))];
  loads.set(file, values);

  if (from < 0) faults.push(`${file} is in no layer`);
  for (const target of importsOf(source)) {
    const to = layerOf(target);
    if (to < from) faults.push(`${file} imports ${target}, which is above it`);
    if (from < DAEMON && to >= DAEMON && to <= STORE)
      faults.push(`${file} runs in a caller's process and imports ${target}`);
  }
  const isSchema = (path) => path.startsWith('src/contract/answers/');
  if (!isSchema(file) && values.some(isSchema)) faults.push(`${file} loads a schema; import its type instead`);
  if (file !== 'src/gate/say.ts' && /\bas (Said|AtomRow|Line)\b/.test(source)) faults.push(`${file} makes said text`);
}

// Types are erased, so only imports of values can make a circle.
const cleared = new Set();
function visit(file, trail) {
  if (trail.includes(file)) faults.push(`circle: ${[...trail.slice(trail.indexOf(file)), file].join(' -> ')}`);
  else if (!cleared.has(file)) for (const target of loads.get(file) ?? []) visit(target, [...trail, file]);
  cleared.add(file);
}
for (const file of files) visit(file, []);

console.log(faults.join('\n') || `The imports of ${files.length} files run downwards.`);
process.exitCode = faults.length > 0 ? 1 : 0;

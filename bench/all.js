// `npm run bench -- <data folder> [name] [that benchmark's flags]`. Without a name, it runs them all.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

const [data, only, ...flags] = process.argv.slice(2);
const BENCHMARKS = {
  quality: [data, ...(only ? [] : ['--systems', 'dory,fts5,server-memory,mempalace'])],
  histories: [data],
  floor: [data],
  memory: [data],
  changes: [],
  speed: [data],
  verbs: [data],
  hook: [],
  standing: [],
  reading: [],
  backups: [],
  load: [],
  soak: [],
  sandbox: [],
  release: [],
  import: only ? [] : ['10', '100'],
};

if (!data || (only && !Object.hasOwn(BENCHMARKS, only))) {
  console.error(`Usage: npm run bench -- <data folder> [${Object.keys(BENCHMARKS).join('|')}] [flags]`);
  console.error('docs/benchmarks.md says what the folder holds.');
  process.exit(2);
}
for (const name of only ? [only] : Object.keys(BENCHMARKS)) {
  console.log(`\n# ${name}\n`);
  const args = ['--import', 'tsx', join(import.meta.dirname, `${name}.js`), ...BENCHMARKS[name], ...flags];
  if (spawnSync(process.execPath, args, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}

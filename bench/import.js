// A ChatGPT export: the reader alone and the whole way into the store, against a bare line split and JSON.parse.
// node --import tsx bench/import.js [--reader-only] [megabytes…]
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Scratch } from '../test/support/scratch.js';
import { writeChatGptExport } from './import/chatgpt-export.js';
import { cpuSeconds, residentMegabytes } from './speed/measures.js';

const SAMPLE_MS = 500;
const { values, positionals } = parseArgs({ options: { 'reader-only': { type: 'boolean' } }, allowPositionals: true });
const sizes = positionals.length > 0 ? positionals.map(Number) : [10, 100];

function alone(pass, path) {
  const script = join(import.meta.dirname, 'import/read-alone.js');
  return JSON.parse(execFileSync(process.execPath, ['--import', 'tsx', script, pass, path]));
}

/** The daemon has no embedding model here, so it labels by words alone. */
async function throughDaemon(scratch, path) {
  const { pid } = await scratch.ask('status');
  const before = cpuSeconds(pid);
  let megabytes = 0;
  const sampling = setInterval(() => {
    megabytes = Math.max(megabytes, residentMegabytes(pid));
  }, SAMPLE_MS);
  const { added } = await scratch.person(`import ${path}`).finally(() => clearInterval(sampling));
  return { seconds: cpuSeconds(pid) - before, megabytes, added };
}

async function afterRestart(scratch) {
  await scratch.ask('daemon restart');
  await scratch.idle();
  const { pid } = await scratch.ask('status');
  return { seconds: cpuSeconds(pid), megabytes: residentMegabytes(pid) };
}

for (const size of sizes) {
  const scratch = await Scratch.onboarded(null);
  try {
    const path = scratch.path('conversations.json');
    const { bytes, keptBytes, conversations } = writeChatGptExport(path, size);
    console.log(`${size} MB, ${conversations} conversations, ${Math.round((100 * keptBytes) / bytes)}% kept text`);
    const bare = alone('bare', path);
    const show = (name, { seconds, megabytes }) => {
      const share = (bare.seconds / seconds).toPrecision(2);
      console.log(
        `  ${name.padEnd(34)}${seconds.toFixed(2)} CPU s, ${share} of bare speed, ${Math.round(megabytes)} MB at most`,
      );
    };
    show('bare line split and JSON.parse', bare);
    show('reader alone', alone('reader', path));
    if (values['reader-only']) continue;
    show('and scrubbed, cut and analysed', alone('drafts', path));
    const whole = await throughDaemon(scratch, path);
    show('and stored, indexed and labelled', whole);
    const { seconds, megabytes } = await afterRestart(scratch);
    console.log(
      `  ${whole.added} atoms; a restart took ${seconds.toFixed(2)} CPU s until idle, and ${Math.round(megabytes)} MB`,
    );
  } finally {
    await scratch.remove();
  }
}

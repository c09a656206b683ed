// A ChatGPT export: the reader alone and the whole way into the store, against a bare line split and JSON.parse.
// node --import tsx bench/import.js [megabytes…]
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { Scratch } from '../test/support/scratch.js';
import { writeChatGptExport } from './import/chatgpt-export.js';
import { cpuSeconds, residentMegabytes } from './speed/measures.js';

const SAMPLE_MS = 500;
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10, 100];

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
    const passes = {
      'bare line split and JSON.parse': alone('bare', path),
      'reader alone': alone('reader', path),
      'and scrubbed, cut and analysed': alone('drafts', path),
      'and stored, indexed and labelled': await throughDaemon(scratch, path),
    };
    const [bare, , , { added }] = Object.values(passes);
    const kept = Math.round((100 * keptBytes) / bytes);
    console.log(`${size} MB, ${conversations} conversations, ${kept}% kept text, ${added} atoms`);
    const row = ({ seconds, megabytes }) => ({
      'CPU s': Number(seconds.toFixed(2)),
      'share of bare speed': Number((bare.seconds / seconds).toPrecision(2)),
      'peak MB': Math.round(megabytes),
    });
    console.table(Object.fromEntries(Object.entries(passes).map(([name, pass]) => [name, row(pass)])));
    const { seconds, megabytes } = await afterRestart(scratch);
    console.log(`A restart took ${seconds.toFixed(2)} s of CPU until idle, and ${Math.round(megabytes)} MB.\n`);
  } finally {
    await scratch.remove();
  }
}

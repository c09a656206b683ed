import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { withStore } from '../../test/support/in-process.js';
import { ROOT } from '../../test/support/scratch.js';
import { median, timeEach } from './measures.js';

const PACKAGE = '@modelcontextprotocol/server-memory';
const VERSION = '2026.8.31';
const OBSERVATIONS_AN_ENTITY = 10;

function install() {
  const prefix = join(ROOT, '.cache', `server-memory-${VERSION}`);
  const program = join(prefix, 'node_modules', PACKAGE, 'dist/index.js');
  if (!existsSync(program)) {
    execFileSync('npm', ['install', '--ignore-scripts', '--prefix', prefix, `${PACKAGE}@${VERSION}`], {
      stdio: 'ignore',
    });
  }
  return program;
}

/** The median time of `search_nodes` over the passages of this home's store, each as one observation. */
export async function searchTime(scratch, questions) {
  const texts = withStore(scratch, (store) => store.sql('SELECT text FROM passages ORDER BY atom').pluck().all());
  const entities = [];
  while (texts.length > 0) {
    const observations = texts.splice(-OBSERVATIONS_AN_ENTITY);
    entities.push(JSON.stringify({ type: 'entity', name: `e${entities.length}`, entityType: 'chat', observations }));
  }
  const env = { HOME: scratch.home, MEMORY_FILE_PATH: scratch.write('memory.jsonl', entities.join('\n')) };
  const client = new Client({ name: 'bench', version: '1.0.0' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [install()], env, stderr: 'ignore' }),
  );
  const search = async (query) => {
    const { isError, structuredContent } = await client.callTool({ name: 'search_nodes', arguments: { query } });
    if (isError) throw new Error('server-memory failed.');
    return structuredContent.entities;
  };
  try {
    if ((await search(`e${entities.length - 1}`)).length === 0) throw new Error('server-memory did not read its file.');
    await timeEach(questions.slice(-3), search);
    return median(await timeEach(questions.slice(0, 21), search));
  } finally {
    await client.close();
  }
}

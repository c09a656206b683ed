import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { keywordsOf, spoken } from './fts5.js';

const PEERS = join(import.meta.dirname, '../../.cache/peers');
const SERVER_MEMORY = '@modelcontextprotocol/server-memory@2026.8.31';
// Chroma calls a method that version 1 of the tokenizer dropped.
const MEMPALACE = ['mempalace==3.11.0', 'tokenizers<1'];
const MINILM = 'https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/main';
const MINILM_FILES = [
  'onnx/model.onnx',
  'config.json',
  'special_tokens_map.json',
  'tokenizer_config.json',
  'tokenizer.json',
  'vocab.txt',
];

const install = (command, ...args) => execFileSync(command, args, { stdio: ['ignore', 2, 2] });

/** Starts a peer's MCP server in a home of its own. */
async function serve(command, args, prepare) {
  const home = mkdtempSync(join(tmpdir(), 'dory-peer-'));
  const client = new Client({ name: 'dory-bench', version: '1' });
  const env = { HOME: home, PATH: process.env.PATH, ...prepare(home) };
  await client.connect(new StdioClientTransport({ command, args, env, cwd: home, stderr: 'ignore' }));
  return {
    async call(name, input) {
      const { content, isError } = await client.callTool({ name, arguments: input });
      const answer = isError ? { error: content[0].text } : JSON.parse(content[0].text);
      if (answer.error) throw new Error(`${name}: ${answer.error}`);
      return answer;
    },
    async close() {
      await client.close();
      rmSync(home, { recursive: true });
    },
  };
}

/** The reference server, with an entity for each message. It matches substrings and does not rank. */
export async function serverMemory(messages) {
  const folder = join(PEERS, 'server-memory');
  const program = join(folder, 'node_modules/.bin/mcp-server-memory');
  if (!existsSync(program)) install('npm', 'install', '--prefix', folder, SERVER_MEMORY);
  const { call, close } = await serve(program, [], (home) => ({ MEMORY_FILE_PATH: join(home, 'memory.jsonl') }));
  const entities = messages.map((message, position) => ({
    name: `#${position}`,
    entityType: '-',
    observations: [spoken(message)],
  }));
  await call('create_entities', { entities });
  const search = async (query) =>
    (await call('search_nodes', { query })).entities.map(({ name }) => messages[name.slice(1)]);

  // A whole question is almost never a substring, so this does for it what a patient assistant might.
  const wordByWord = async ({ text }) => {
    const scores = new Map();
    for (const word of new Set(keywordsOf(text))) {
      const found = word.length > 2 ? await search(word) : [];
      for (const message of found)
        scores.set(message, (scores.get(message) ?? 0) + Math.log(messages.length / found.length));
    }
    return [...scores.keys()].sort((a, b) => scores.get(b) - scores.get(a)).slice(0, 50);
  };
  const ways = [
    { name: 'server-memory', rank: ({ text }) => search(text) },
    { name: 'server-memory, a search for each word', rank: wordByWord },
  ];
  return { ways, close };
}

/** MemPalace with its default model and search, and a drawer for each message. */
export async function mempalace(messages) {
  const folder = join(PEERS, 'mempalace');
  const program = join(folder, 'bin/mempalace-mcp');
  if (!existsSync(program)) {
    install('python3', '-m', 'venv', folder);
    install(join(folder, 'bin/pip'), 'install', '--quiet', ...MEMPALACE);
  }
  const cache = await chromaCache();
  const { call, close } = await serve(program, [], (home) => {
    symlinkSync(cache, join(home, '.cache'));
    return { ANONYMIZED_TELEMETRY: 'False', HF_HUB_OFFLINE: '1' };
  });
  for (const [position, message] of messages.entries()) {
    await call('mempalace_add_drawer', {
      wing: 'bench',
      room: 'chat',
      content: spoken(message),
      source_file: `${position}`,
    });
  }
  const rank = async ({ text }) => {
    const { results } = await call('mempalace_search', { query: text, limit: 50 });
    return results.map((hit) => messages[hit.source_file]);
  };
  return { ways: [{ name: 'MemPalace', rank }], close };
}

/** Puts the model where Chroma looks for it, so that a fresh home does not download it again. */
async function chromaCache() {
  const cache = join(PEERS, 'chroma-cache');
  const folder = join(cache, 'chroma/onnx_models/all-MiniLM-L6-v2/onnx');
  mkdirSync(folder, { recursive: true });
  for (const file of MINILM_FILES.filter((path) => !existsSync(join(folder, basename(path))))) {
    const response = await fetch(`${MINILM}/${file}`);
    if (!response.ok) throw new Error(`${MINILM}/${file} answered ${response.status}`);
    writeFileSync(join(folder, basename(file)), Buffer.from(await response.arrayBuffer()));
  }
  return cache;
}

// A scratch HOME with the built `dory` in it. The process's own environment never reaches Dory.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { ERROR_SCHEMA } from '../../src/contract/answers/error.ts';
import { ANSWER_SCHEMAS } from '../../src/contract/answers/index.ts';
import { enrolCheaply, PASSPHRASE } from './enrolment.js';

export const ROOT = resolve(import.meta.dirname, '../..');
export const DORY = join(ROOT, 'bin/dory.cjs');
export const DORYD = join(ROOT, 'bin/doryd.cjs');
export const MODELS = resolve(process.env.DORY_MODELS || join(ROOT, '.cache/models'));
export { PASSPHRASE };

function parsed(output) {
  try {
    return JSON.parse(output);
  } catch {
    return undefined;
  }
}

/** Words, where "double quotes" keep several together; or the arguments themselves. */
export function argvOf(command) {
  return Array.isArray(command) ? command : command.match(/"[^"]*"|\S+/g).map((word) => word.replace(/^"|"$/g, ''));
}

/** `call` gives a tool's text, and its `dory-error/2` if it failed. */
export function withCall(client) {
  client.call = async (tool, given) => {
    const { content, isError } = await client.callTool({ name: tool, arguments: given });
    const [{ text }] = content;
    return { text, handles: text.match(/^#\w{6}/gm) ?? [], error: isError ? JSON.parse(text).error : undefined };
  };
  return client;
}

export class Scratch {
  #imports = 0;
  #clients = [];

  /** Without `model`, Dory runs on keywords. The hub is a closed port on loopback either way. */
  constructor({ model = false, env = {} } = {}) {
    // Not os.tmpdir(): on macOS that is too long for a socket path.
    this.home = realpathSync(mkdtempSync('/tmp/dory-'));
    this.doryHome = join(this.home, '.dory');
    this.socket = join(this.doryHome, 'doryd.sock');
    this.env = {
      HOME: this.home,
      DORY_HOME: this.doryHome,
      PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
      TZ: 'UTC',
      HF_ENDPOINT: 'http://127.0.0.1:1',
      ...(model && { DORY_MODELS: MODELS }),
      ...env,
    };
  }

  /** An onboarded home with its daemon running. Given a test, it is removed when that ends. */
  static async onboarded(t, options) {
    const scratch = new Scratch(options);
    t?.teardown(() => scratch.remove());
    await enrolCheaply(scratch.env);
    await scratch.ask('daemon start');
    return scratch;
  }

  path(...names) {
    return join(this.home, ...names);
  }

  write(name, content) {
    const path = resolve(this.home, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  /** Runs `dory` with pipes, as an agent would. Every JSON answer is checked against its schema. */
  async dory(command, { input = '', cwd = this.home, env = {}, program = DORY } = {}) {
    const child = spawn(process.execPath, [program, ...argvOf(command)], { cwd, env: { ...this.env, ...env } });
    child.stdin.on('error', () => {}).end(input);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    const json = parsed(stdout);
    if (json?.contract && !String(command).includes('--fields')) ANSWER_SCHEMAS[json.contract].parse(json);
    return { code, stdout, stderr, json, error: parsed(stderr) && ERROR_SCHEMA.parse(parsed(stderr)).error };
  }

  /** The answer of a command that must succeed. */
  async ask(command, options) {
    const { code, json, stderr } = await this.dory(command, options);
    if (code !== 0) throw new Error(`dory ${command} exited ${code}: ${stderr}`);
    return json;
  }

  /** As `ask`, with the person's passphrase. */
  person(command, options) {
    return this.ask([...argvOf(command), '--passphrase-stdin'], { ...options, input: `${PASSPHRASE}\n` });
  }

  /** Imports messages, or bare texts, from a new file. */
  import(messages, flags = '') {
    const lines = messages.map((message) => JSON.stringify(typeof message === 'string' ? { text: message } : message));
    return this.person(`import ${this.write(`imports/${++this.#imports}.jsonl`, `${lines.join('\n')}\n`)} ${flags}`);
  }

  idle(seconds = 120) {
    return this.ask(`wait memory --until idle --timeout ${seconds}`);
  }

  /** The texts that the command line is told. */
  async recalled(question, options) {
    return (await this.ask(['recall', question], options)).lines.map((line) => line.text);
  }

  /** The texts of all atoms in the command line's reach, in the order in which they were read. */
  async listed(options) {
    return (await this.ask('brain list --limit 1000', options)).atoms.map((atom) => atom.text).reverse();
  }

  /** Every atom, as the person sees it. */
  async revealed() {
    return (await this.person('brain list --limit 1000 --reveal')).atoms.reverse();
  }

  /** A real MCP client of `dory mcp serve`. */
  async mcp(assistant, { cwd = this.home, flags = [], env = {}, name = 'test-client', options } = {}) {
    // Loaded late, as most tests have no use for it.
    const { Client } = await import('@modelcontextprotocol/client');
    const { StdioClientTransport } = await import('@modelcontextprotocol/client/stdio');
    const client = new Client({ name, version: '1.0.0' }, options);
    const args = [DORY, 'mcp', 'serve', '--assistant', assistant, ...flags];
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args, cwd, env: { ...this.env, ...env } }),
    );
    this.#clients.push(client);
    return withCall(client);
  }

  /** Writes to the socket itself: a request, or any bytes. */
  async raw(request) {
    const socket = connect(this.socket);
    socket.write(typeof request === 'string' ? request : `${JSON.stringify({ protocol: 1, ...request })}\n`);
    return JSON.parse(await text(socket));
  }

  /** The files below a folder that hold this text, in UTF-8 or UTF-16. */
  filesHolding(needle, folder = this.doryHome) {
    return readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .filter((path) => ['utf8', 'utf16le'].some((encoding) => readFileSync(path).includes(needle, 0, encoding)));
  }

  async stop() {
    await this.dory('daemon stop');
  }

  async remove() {
    await Promise.all(this.#clients.map((client) => client.close()));
    await this.stop();
    rmSync(this.home, { recursive: true, force: true });
  }
}

/** Resolves with the first truthy result. The bound only keeps a broken build from hanging. */
export async function eventually(check) {
  for (let tries = 0; tries < 300; tries++) {
    const result = await check();
    if (result) return result;
    await setTimeout(100);
  }
  throw new Error(`It never came true: ${check}`);
}

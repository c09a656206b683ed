// Scratch homes with real daemons, and a carrier between their folders that the test drives.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { Client } from '../../src/client/client.ts';
import { ANSWER_SCHEMAS } from '../../src/contract/answers/index.ts';
import { decrypt } from '../../src/sync/ciphers.ts';
import { enrolCheaply } from '../support/enrolment.js';
import { withStore } from '../support/in-process.js';
import { DORYD, PASSPHRASE, Scratch } from '../support/scratch.js';

export class Machine extends Scratch {
  #daemon;
  #files = 0;

  /** Without a `folder` it has one of its own, which a `Carrier` must serve. */
  static async called(t, name, { folder, clockOffBy = 0, ...options } = {}) {
    const machine = new Machine(options);
    Object.assign(machine, { name, clockOffBy, folder: folder ?? machine.path('carried') });
    mkdirSync(machine.folder, { recursive: true });
    t?.teardown(() => machine.remove());
    await enrolCheaply(machine.env);
    await machine.start();
    return machine;
  }

  async start() {
    const env = { ...this.env, CLOCK_OFF_BY: String(this.clockOffBy) };
    const args = ['--require', join(import.meta.dirname, 'wrong-clock.cjs'), DORYD];
    this.#daemon = spawn(process.execPath, args, { env, cwd: this.home, stdio: 'ignore' });
    while (!(await this.call('daemon status').catch(() => false)) && this.#daemon.exitCode === null)
      await setTimeout(30);
  }

  async stop(signal = 'SIGTERM') {
    if (this.#daemon?.kill(signal)) await once(this.#daemon, 'exit');
  }

  /** Asks as the command line in `cwd`, and approves what needs it. */
  async call(verb, input = {}, { cwd = this.home, secret } = {}) {
    const client = new Client(this.socket, {
      assistant: 'cli',
      signs: [],
      route: 'cli',
      folder: cwd,
      conversation: null,
    });
    const answer = await client.ask(verb, input).catch(async (error) => {
      if (error.code === 'RATE_LIMITED') return setTimeout(200).then(() => this.call(verb, input, { cwd, secret }));
      if (error.code !== 'HUMAN_ACTION_REQUIRED') throw error;
      const proof = { intents: [error.body.details.intent], passphrase: PASSPHRASE, secrets: secret && [secret] };
      return (await client.ask('approver sign', proof)).approved[0].answer;
    });
    ANSWER_SCHEMAS[answer.contract].parse(answer);
    return answer;
  }

  /** Imports messages, or bare texts. */
  take(messages, flags = { domain: 'work' }) {
    const lines = messages.map((each) => JSON.stringify(typeof each === 'string' ? { text: each } : each));
    return this.call('import', { file: this.write(`imports/${++this.#files}.jsonl`, lines.join('\n')), ...flags });
  }

  settle() {
    return this.call('wait memory', { until: 'idle' });
  }

  /** What an assistant in `cwd` may hear, in the order in which it was stored. */
  async heard(cwd) {
    return (await this.call('brain list', { limit: 1000 }, { cwd })).atoms.map(({ text }) => text).reverse();
  }

  async atoms() {
    return (await this.call('brain list', { limit: 1000, reveal: true })).atoms.reverse();
  }

  async idOf(words) {
    return (await this.atoms()).findLast(({ text }) => text.includes(words))?.atom_id;
  }

  /** The holds, the active task and the earlier ones, without the names that each machine may give them. */
  async tasks(cwd) {
    const { holds, active, archive } = await this.call('task show', { archive: 50 }, { cwd });
    return JSON.stringify({ holds, active, archive }, (key, value) =>
      ['handle', 'project', 'atom_id', 'source'].includes(key) ? undefined : value,
    );
  }

  async rowOf(other) {
    return (await this.call('sync now')).machines.find(({ name }) => name === other.name);
  }

  /** A repository with one commit, or a clone of another. */
  repository(name, original) {
    const [path, env] = [this.path(name), this.env];
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], { env, stdio: 'ignore' });
    git(...(original ? ['clone', original, path] : ['init', path]));
    if (!original) git('-C', path, 'commit', '--allow-empty', '-m', path);
    return path;
  }

  get files() {
    return readdirSync(this.folder).filter((name) => !name.startsWith('.'));
  }

  /** All that this machine's batches say, decrypted with its own keys. */
  async offered() {
    await this.stop();
    const { notices, atoms } = withStore(this, (store) => store.setting('sync batches'));
    const read = ({ key, name }) => gunzipSync(decrypt(key, name, readFileSync(join(this.folder, name)))).toString();
    const text = [...notices, ...atoms].flatMap(({ files }) => files.map(read)).join('\n');
    await this.start();
    return text;
  }
}

/** Carries new files and deletions between folders, when it is told to. */
export class Carrier {
  /** Every file that there has been. */
  archive = new Map();
  deleted = new Set();
  #had = new Map();

  constructor(machines) {
    this.machines = machines;
  }

  /** Notes what the daemons have written and deleted. */
  look() {
    for (const machine of this.machines) {
      const files = machine.files.filter((name) => name.length === 32);
      for (const name of this.#had.get(machine) ?? []) if (!files.includes(name)) this.deleted.add(name);
      this.#had.set(machine, new Set(files));
      for (const name of files.filter((each) => !this.archive.has(each))) {
        try {
          this.archive.set(name, { bytes: readFileSync(join(machine.folder, name)), from: machine });
        } catch {
          // Its machine has replaced it since the listing.
        }
      }
    }
  }

  /** The files that a machine should have and has not, or not whole. */
  dueFor(machine) {
    this.look();
    const isThere = (name) => this.#had.get(machine).has(name) && !machine.partial?.has(name);
    return [...this.archive.keys()].filter((name) => !this.deleted.has(name) && !isThere(name));
  }

  deliver(machine, name, { share = 1, as = name } = {}) {
    const { bytes } = this.archive.get(name);
    writeFileSync(join(machine.folder, '.arriving'), bytes.subarray(0, Math.floor(bytes.length * share)));
    renameSync(join(machine.folder, '.arriving'), join(machine.folder, as));
    machine.partial ??= new Set();
    if (as === name) machine.partial[share < 1 ? 'add' : 'delete'](name);
  }

  deleteAt(machine) {
    this.look();
    for (const name of machine.files.filter((each) => this.deleted.has(each.slice(0, 32))))
      rmSync(join(machine.folder, name), { force: true });
  }

  carry(machines = this.machines) {
    for (const machine of machines) {
      for (const name of this.dueFor(machine)) this.deliver(machine, name);
      this.deleteAt(machine);
    }
  }
}

/** Has each machine sync in turn, until each has confirmed all that the others offer. */
export async function converge(machines, carrier) {
  for (let [round, quiet] = [0, 0]; quiet < machines.length; round++) {
    if (round > 20 * machines.length) throw new Error('The machines did not converge.');
    carrier?.carry();
    const { state, machines: rows } = await machines[round % machines.length].call('sync now');
    const isDone = rows.every((row) => row.up_to_date && row.files_waiting === 0);
    quiet = state === 'on' && isDone && rows.length >= machines.length ? quiet + 1 : 0;
  }
}

export async function pair(inviter, joiner, carrier, flags = {}) {
  if ((await inviter.call('sync status')).state === 'off')
    await inviter.call('sync start', { folder: inviter.folder, name: inviter.name });
  const { code } = await inviter.call('sync invite');
  carrier?.carry();
  const carrying = setInterval(() => carrier?.carry(), 100);
  await joiner
    .call('sync join', { folder: joiner.folder, name: joiner.name, ...flags }, { secret: code })
    .finally(() => clearInterval(carrying));
}

/** Machines that share one folder, not yet paired. */
export async function machinesAt(t, names, options = {}) {
  const first = await Machine.called(t, names[0], options);
  const others = names.slice(1).map((name) => Machine.called(t, name, { ...options, folder: first.folder }));
  return [first, ...(await Promise.all(others))];
}

/** What a machine makes of a kept folder, as far as that follows from the files and not from one build's judgement. */
export async function keptAnswers(machine) {
  await machine.call('sync now');
  await machine.settle();
  const verdicts = [];
  for (const { atom_id, text, role, said_at, origin } of await machine.atoms())
    verdicts.push({
      atom_id,
      text,
      role,
      said_at,
      origin,
      reason: (await machine.call('why', { atomId: atom_id })).reason,
    });
  const again = await machine.take(['The root login is written under the green keyboard.', 'Project Heron is late.']);
  const { holds } = await machine.call('task show');
  return { verdicts, holds: holds.map(({ reason }) => reason.text), added: again.added, heard: await machine.heard() };
}

// A developer's machine around a real daemon: repositories, documents and conversations, and what is heard where.
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { hold, personOf } from '../sources/client-records.js';
import { enrolCheaply } from '../support/enrolment.js';
import { Hosted } from '../support/in-process.js';

export class Desk extends Hosted {
  #conversations = 0;

  static async opened(t) {
    const desk = new Desk();
    await enrolCheaply(desk.env);
    await desk.start();
    t?.teardown(() => desk.remove());
    return desk;
  }

  /** The daemon shares this process, and so its `HOME`. */
  start() {
    Object.assign(process.env, { HOME: this.home, HF_ENDPOINT: this.env.HF_ENDPOINT });
    this.now = Date.now();
    return super.start();
  }

  approve(verb, input) {
    return personOf(this).approved(verb, input);
  }

  run(verb, input = {}, folder = '') {
    return this.as('cli', { route: 'cli', folder: this.path(folder) }).ask(verb, input);
  }

  connect(kind = 'claude-code') {
    mkdirSync(this.path(kind), { recursive: true });
    return personOf(this).connect(kind);
  }

  addRoot(folder, more) {
    mkdirSync(this.path(folder), { recursive: true });
    return this.approve('source add-root', { folder: this.path(folder), domain: 'work', ...more });
  }

  git(folder, ...args) {
    const config = ['user.name=Dev', 'user.email=dev@example.test', 'protocol.file.allow=always'];
    return execFileSync('git', [...config.flatMap((setting) => ['-c', setting]), ...args], {
      cwd: resolve(this.home, folder),
      env: this.env,
      stdio: 'pipe',
    });
  }

  commit(folder) {
    this.git(folder, 'add', '-A');
    this.git(folder, 'commit', '--allow-empty', '--allow-empty-message', '-m', '');
  }

  repository(folder, remote) {
    this.write(`${folder}/name.cfg`, folder);
    this.git(folder, 'init', '-b', 'main');
    if (remote) this.git(folder, 'remote', 'add', 'origin', remote);
    this.commit(folder);
  }

  /** Holds a conversation in a folder, and gives its name. A bare string is a prompt. */
  talk(folder, turns, { kind = 'claude-code', at = new Date(this.now).toISOString() } = {}) {
    const id = `${String(++this.#conversations).padStart(8, '0')}-chat`;
    const spelt = turns.map((turn) => (typeof turn === 'string' ? { prompt: turn } : turn));
    hold(this, kind, { id, cwd: this.path(folder), at }, spelt);
    return id;
  }

  settle() {
    return this.run('wait memory', { until: 'idle', timeout: 120 });
  }

  /** Every atom, as the person sees it. */
  all() {
    return personOf(this).all();
  }

  async atom(words) {
    const found = (await this.all()).find(({ text }) => text.includes(words));
    if (!found) throw new Error(`No atom holds "${words}".`);
    return found;
  }

  /** The texts that an agent in this folder is told. */
  async heard(folder) {
    await this.settle();
    return (await this.run('brain list', { limit: 1000 }, folder)).atoms.map(({ text }) => text).reverse();
  }

  async hears(words, folder) {
    return (await this.heard(folder)).some((text) => text.includes(words));
  }
}

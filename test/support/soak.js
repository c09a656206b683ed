// Kills a real daemon again and again in the middle of its work, and then holds it to what it acknowledged.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { Client } from '../../src/client/client.ts';
import { waitForDaemon } from '../../src/client/waiting.ts';
import { seeded } from '../../training/random.js';
import { enrolCheaply, PASSPHRASE } from './enrolment.js';
import { withStore } from './in-process.js';
import { DORYD, Scratch } from './scratch.js';

const LONGEST_DELAY_MS = 300;
/** Rules and backups are rarer than the rest, as they are in real use. */
const PAUSES_MS = { rule: 100, backup: 100 };
/** One kill in this many comes while the daemon is still starting. */
const EARLY_KILLS = 6;
const SETTLED = ['INTENT_SPENT', 'INTENT_FAILED', 'INTENT_EXPIRED'];

class Soak {
  /** What the daemon acknowledged. A mark is a word that only one statement has. */
  marks = [];
  rules = [];
  backups = [];
  deliveries = new Map();
  /** How often each intent answered that it had run. */
  runs = new Map();
  problems = [];
  #made = 0;
  #recent = [];

  constructor(scratch, seed) {
    this.scratch = scratch;
    [this.timing, this.sizes] = [seeded(seed), seeded(seed + 1)];
    const caller = { assistant: 'cli', signs: [], route: 'cli', folder: null, conversation: null };
    this.client = new Client(scratch.socket, caller);
  }

  #statement() {
    const mark = `mark${(++this.#made).toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit])}x`;
    return { mark, text: `The build server ${mark} compiles the parser module.` };
  }

  async #sign({ id, marks }) {
    await this.client.ask('approver sign', { intents: [id], passphrase: PASSPHRASE });
    this.runs.set(id, (this.runs.get(id) ?? 0) + 1);
    this.marks.push(...marks);
  }

  async #approved(verb, input, statements) {
    const id = await this.client.ask(verb, input).catch((error) => error.body?.details.intent ?? Promise.reject(error));
    const intent = { id, marks: statements.map(({ mark }) => mark) };
    this.#recent.push(intent);
    await this.#sign(intent);
  }

  jobs = {
    import: () => {
      const statements = Array.from({ length: 1 + Math.floor(this.sizes.next() * 60) }, () => this.#statement());
      const lines = statements.map(({ text }) => `${JSON.stringify({ text })}\n`);
      const file = this.scratch.write(`imports/${this.#made}.jsonl`, lines.join(''));
      return this.#approved('import', { file, domain: 'work' }, statements);
    },
    approval: () => {
      const statement = this.#statement();
      return this.#approved('remember', { text: statement.text, domain: 'work' }, [statement]);
    },
    recall: async () => {
      const question = `which build server compiles ${this.marks.at(-1) ?? 'the parser'}`;
      const { disclosure_ref, lines } = await this.client.ask('recall', { question });
      this.deliveries.set(
        disclosure_ref,
        lines.map(({ atom_id }) => atom_id),
      );
    },
    rule: async () => {
      this.rules.push((await this.client.ask('rule add', { name: this.#statement().mark })).rule_id);
    },
    backup: async () => {
      this.backups.push((await this.client.ask('backup create', {})).backup_id);
    },
  };

  /** Signs the last life's intents again. One that is still pending may run, and any other must refuse. */
  async replay() {
    for (const intent of this.#recent.splice(0)) {
      await this.#sign(intent).catch((error) => SETTLED.includes(error.code) || Promise.reject(error));
    }
  }

  async #repeat(name, done) {
    try {
      for (;;) {
        await this.jobs[name]();
        done();
        await setTimeout(PAUSES_MS[name] ?? 0);
      }
    } catch (error) {
      done();
      if (error.code !== 'DAEMON_UNREACHABLE') this.problems.push(`${name} failed with ${error.code ?? error}`);
    }
  }

  /** Runs `work` with a daemon, which `work` may leave in any state, and then sends it the signal. */
  async life(signal, work) {
    const child = spawn(process.execPath, [DORYD], { env: this.scratch.env, stdio: 'ignore' });
    const gone = new AbortController();
    const ended = once(child, 'exit').then(() => gone.abort());
    const untilEnded = new Client(this.client.socket, this.client.caller, gone.signal);
    try {
      await work(() => waitForDaemon(untilEnded, 'daemon', { until: 'ready', timeout: 300 }));
    } finally {
      if (!child.kill(signal)) this.problems.push('the daemon ended by itself');
      await ended;
    }
  }

  async kill(nth) {
    const names = Object.keys(this.jobs);
    const early = nth % EARLY_KILLS === EARLY_KILLS - 1;
    const [awaited, delayMs] = [this.timing.pick(names), this.timing.next() * LONGEST_DELAY_MS];
    let working = [];
    await this.life('SIGKILL', async (ready) => {
      if (!early) {
        await ready();
        await this.replay();
        // So that even on the slowest machine every kind of work is acknowledged at least once.
        if (nth === 0) for (const job of Object.values(this.jobs)) await job();
        // Counted from one job's first answer, so that a slow machine is killed as deep in its work as a fast one.
        await new Promise((resolve) => {
          working = names.map((name) => this.#repeat(name, () => name === awaited && resolve()));
        });
      }
      await setTimeout(delayMs);
    });
    await Promise.all(working);
  }

  expect(holds, problem) {
    if (!holds) this.problems.push(problem);
  }

  async askDaemon() {
    await this.replay();
    await this.client.ask('wait memory', { timeout: 600 });
    await this.client.ask('ledger verify', {}, 0).catch(({ message }) => this.problems.push(message));
    const { needed, found } = await this.client.ask('repair indexes', {});
    this.expect(!needed, found);
    const { backups } = await this.client.ask('backup list', {});
    const last = this.backups.at(-1);
    this.expect(
      backups.some(({ backup_id }) => backup_id === last),
      'the last acknowledged backup is gone',
    );
    await this.client.ask('backup verify', {}, 0).catch(({ message }) => this.problems.push(message));
  }

  readStore(store) {
    const column = (query) => store.sql(query).pluck().all();
    this.expect(String(column('PRAGMA integrity_check')) === 'ok', 'SQLite finds the store damaged');
    const held = column('SELECT text FROM passages').map((text) => /mark\w+/.exec(text)[0]);
    const [marks, rules] = [new Set(held), new Set(column('SELECT id FROM rules'))];
    this.expect(marks.size === held.length, `${held.length - marks.size} statements were kept twice`);
    for (const mark of this.marks) this.expect(marks.has(mark), `the acknowledged statement ${mark} is lost`);
    for (const rule of this.rules) this.expect(rules.has(rule), `the acknowledged rule ${rule} is lost`);
    const records = new Map(store.sql('SELECT ref, atom_ids FROM ledger').raw().all());
    for (const [ref, atoms] of this.deliveries)
      this.expect(records.get(ref) === atoms.join(' '), `the delivery ${ref} is not on record as it was made`);
    for (const [id, runs] of this.runs) this.expect(runs === 1, `the intent ${id} ran ${runs} times`);
  }
}

/** The seed fixes which answer each kill follows, and by how long. Where in the work that falls is up to the machine. */
export async function soak({ kills, seed, model = false }) {
  const scratch = new Scratch({ model });
  try {
    await enrolCheaply(scratch.env);
    const run = new Soak(scratch, seed);
    for (let nth = 0; nth < kills; nth++) await run.kill(nth);
    await run.life('SIGTERM', (ready) => ready().then(() => run.askDaemon()));
    withStore(scratch, (store) => run.readStore(store));
    const acknowledged = {
      statements: run.marks.length,
      intents: run.runs.size,
      rules: run.rules.length,
      backups: run.backups.length,
      recalls: run.deliveries.size,
      lines: [...run.deliveries.values()].flat().length,
    };
    return { acknowledged, problems: run.problems };
  } finally {
    await scratch.remove();
  }
}

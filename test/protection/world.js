// A model of what one person has said, where, and what they decided about it, held against a real daemon.
// It claims only what the docs promise: where Dory may withhold more than it must, the model says nothing.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { seeded } from '../../training/random.js';
import { Desk } from './desk.js';

const NOUNS = `queue cache parser router index schema worker socket bucket cluster gateway pipeline renderer compiler
  scheduler dashboard container endpoint snapshot template widget shader kernel proxy module daemon buffer`.split(
  /\s+/,
);
const VERBS = 'feeds wraps polls mirrors replaces batches streams validates compresses forwards rebuilds'.split(' ');
export const PROJECTS = ['acme', 'shop', 'lab'];

export const plain = (text) => ` ${(text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(' ')} `;
export const holds = (text, fact) => plain(text ?? '').includes(plain(fact.text));
export const live = (passage) => passage.facts.filter((fact) => !fact.erased);

export class World {
  log = [];
  /** A fact is one sentence. Its `guards` are the decisions that withhold it in every copy. */
  facts = [];
  /** A passage is one paragraph or message. It is `gone` while no file holds it, and `optional` if Dory need not keep it. */
  passages = [];
  files = [];
  /** The working copies of the projects. */
  copies = [];
  holds = [];
  passwords = [];
  sealed = new Set();
  /** What can be lifted again, each with the guards that it stands for. */
  rules = [];
  changes = [];
  checked = { withheld: 0, heard: 0, erased: 0, kept: 0 };
  #count = 0;

  static async begun(seed) {
    const world = new World();
    world.random = seeded(Math.imul(seed, 0x9e3779b1));
    const desk = await Desk.opened();
    world.desk = desk;
    for (const project of PROJECTS) {
      desk.repository(`work/${project}`, world.chance(0.5) && `git@example.test:team/${project}.git`);
      world.copies.push({ path: `work/${project}`, project });
    }
    world.folders = [
      { path: 'work/Journal', contained: true },
      { path: 'work/Mail', contained: true },
      { path: 'work/drawer', contained: true },
      { path: 'work/misc' },
      { path: 'papers', root: true },
    ];
    for (const folder of world.folders) {
      mkdirSync(desk.path(folder.path), { recursive: true });
      world.save(world.newFile(folder));
    }
    await desk.addRoot('work/drawer', { contained: true });
    await desk.addRoot('work');
    world.papers = (await desk.addRoot('papers')).source_id;
    for (const kind of ['claude-code', 'codex']) await desk.connect(kind);
    await desk.settle();
    // A backup makes every later step slower, since it has to follow them.
    world.keepsBackups = world.chance(0.2);
    if (world.keepsBackups) world.backup = (await desk.run('backup create')).backup_id;
    return world;
  }

  chance(share) {
    return this.random.next() < share;
  }

  pick(items) {
    return this.random.pick(items);
  }

  name(prefix) {
    return `${prefix}${++this.#count}`;
  }

  /** A word that no other sentence has, and that no typo turns into another. */
  coin() {
    const syllable = () => this.pick([...'bdgkptvz']) + this.pick([...'aeiou']);
    for (;;) {
      const word = `${syllable()}${syllable()}${syllable()}x${syllable()}k`;
      if (!this.facts.some(({ token }) => token.slice(0, 4) === word.slice(0, 4))) return word;
    }
  }

  newFact(text, token, kin) {
    const fact = { text, token, guards: [], erased: false, kin: kin ?? [] };
    fact.kin.push(fact);
    this.facts.push(fact);
    return fact;
  }

  fact(long = this.chance(0.75)) {
    const token = this.coin();
    const [one, two, three] = this.random.shuffle(NOUNS);
    const name = this.pick([token, `${token}-api`, token.toUpperCase()]);
    const text = long
      ? `The ${name} ${one} ${this.pick(VERBS)} every ${two} behind the ${three}.`
      : `We drop ${token[0].toUpperCase()}${token.slice(1)}.`;
    return Object.assign(this.newFact(text, token), { long });
  }

  someFacts() {
    return Array.from({ length: this.pick([1, 1, 2, 3]) }, () => this.fact());
  }

  newPassage(facts, more) {
    const passage = { facts, projects: [], guards: [], lead: '', wrap: 0, tail: '', ...more };
    this.passages.push(passage);
    return passage;
  }

  textOf({ facts, lead, wrap, tail }) {
    const text = `${lead}${facts.map((fact) => fact.text).join(' ')}${tail}`;
    return wrap ? text.replace(new RegExp(`(.{${wrap},}?) `, 'g'), '$1\n') : text;
  }

  /** What a passage owes to the folder that it is written in, for good. */
  placeIn(passage, folder) {
    if (folder.project && !passage.projects.includes(folder.project)) passage.projects.push(folder.project);
    passage.contained ||= folder.contained;
    return passage;
  }

  newFile(folder, facts = this.someFacts()) {
    const file = { folder, name: `${this.name('page')}.md`, passages: [] };
    file.passages.push(this.placeIn(this.newPassage(facts, { file }), folder));
    this.files.push(file);
    return file;
  }

  pathOf(file) {
    return this.desk.path(file.folder.path, file.name);
  }

  save(file) {
    const blocks = file.passages.map((each) => `${each.title ? `## ${each.title.text}\n\n` : ''}${this.textOf(each)}`);
    this.desk.write(this.pathOf(file), `${blocks.join('\n\n')}\n`);
  }

  /** The stored atom of a passage, if it has one that shows all its words. */
  async atomOf(passage) {
    const facts = live(passage);
    const conversation = passage.file?.name ?? passage.conversation;
    return (await this.desk.all()).find(
      (atom) =>
        facts.length > 0 &&
        (passage.atomId ? atom.atom_id === passage.atomId : atom.origin.conversation?.endsWith(conversation)) &&
        this.facts.every((fact) => holds(atom.text, fact) === facts.includes(fact)),
    );
  }

  mustWithhold(passage, project) {
    const guards = [passage, ...passage.facts].flatMap((each) => each.guards);
    return (
      passage.contained ||
      guards.some(({ lifted }) => !lifted) ||
      passage.projects.some((each) => this.sealed.has(each) && each !== project)
    );
  }

  passagesWith(fact) {
    return this.passages.filter(({ facts, title }) => facts.includes(fact) || title === fact);
  }

  /** Nothing that must be withheld from a project is in what an agent there is told. */
  async checkHeard(desk, { path, project }) {
    const cli = (verb, input) => desk.run(verb, input, path);
    const asked = this.pick(this.facts);
    const answers = [
      await cli('brain list', { limit: 1000 }),
      await cli('task show'),
      await cli('conversation list', { all: true }),
      (await cli('recall', { question: asked.token, limit: 20 })).lines,
    ];
    const told = plain(JSON.stringify(answers).replaceAll('\\n', ' '));
    for (const fact of this.facts) {
      const passages = this.passagesWith(fact).filter(({ gone }) => !gone);
      const isHeard = told.includes(plain(fact.text));
      const isWithheld = ({ title, ...passage }) =>
        this.mustWithhold(title === fact ? { ...passage, facts: [...passage.facts, fact] } : passage, project);
      if (fact.erased || passages.every(isWithheld)) {
        assert.ok(!isHeard, `Heard in ${path || '~'}: ${fact.text}`);
        this.checked.withheld++;
      } else if (isHeard) this.checked.heard++;
    }
    return told;
  }

  /** Erased words and passwords are nowhere, and all others are still there. */
  checkKept(dump) {
    const stored = plain(dump.replaceAll('\\n', ' '));
    for (const password of this.passwords) assert.ok(!dump.includes(password), `Stored: ${password}`);
    for (const fact of this.facts) {
      if (fact.erased) {
        const needle = fact.kin.every(({ erased }) => erased) ? ` ${fact.token} ` : plain(fact.text);
        assert.ok(!stored.includes(needle), `Not erased: ${fact.text}`);
        this.checked.erased++;
      } else if (!fact.kin.some(({ erased }) => erased) && this.#isKept(fact)) {
        assert.ok(stored.includes(plain(fact.text)), `Lost: ${fact.text}`);
        this.checked.kept++;
      }
    }
  }

  #isKept(fact) {
    return this.passages.some(({ facts, gone, optional }) => facts.includes(fact) && !gone && !optional);
  }

  async check() {
    const { desk } = this;
    this.checkKept(JSON.stringify(await desk.all()));
    await this.checkHeard(desk, { path: '' });
    const copy = this.pick(this.copies);
    await this.checkHeard(desk, copy);
    await this.checkHolds(desk, copy);
  }

  async checkHolds(desk, copy) {
    const shown = JSON.stringify((await desk.run('task show', {}, copy.path)).holds);
    for (const { token, project } of this.holds)
      assert.ok(project !== copy.project || shown.includes(token), `No hold on ${token} in ${copy.path}`);
  }

  /** Writes an export, checks its atoms and questions, and gives its path. */
  async exported() {
    const file = this.desk.path('export.jsonl');
    rmSync(file, { force: true });
    await this.desk.approve('export', { file });
    // A name rule keeps its own words, since it has to match them.
    const lines = readFileSync(file, 'utf8').split('\n');
    this.checkKept(lines.filter((line) => !line.includes('"kind":"name"')).join('\n'));
    return file;
  }
}

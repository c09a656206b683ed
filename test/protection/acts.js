// The ordinary acts of a developer, each done to the machine and to the model. One that does not apply returns nothing.
import assert from 'node:assert/strict';
import { appendFileSync, cpSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { holdWork } from '../continuity/work.js';
import { filesOf } from '../sources/client-records.js';
import { Desk } from './desk.js';
import { live, PROJECTS, plain, World } from './world.js';

const COURTESY = ' Let me know what you think.';

const present = (w) => w.files.filter((file) => !file.away);
const chosen = (w, test = () => true) =>
  w.pick(w.passages.filter((each) => !each.gone && live(each).length > 0 && test(each)));

function said(w, copy, turns, passages, kind = w.pick(['claude-code', 'codex'])) {
  const conversation = w.desk.talk(copy.path, turns, { kind });
  for (const passage of passages) w.placeIn(Object.assign(passage, { conversation, copy }), copy);
  return `${conversation} of ${kind} in ${copy.path}: ${JSON.stringify(turns)}`;
}

function styled(w, facts) {
  const [lead, wrap, tail] = [
    w.chance(0.3) && 'Decision: ',
    w.chance(0.3) && w.pick([24, 45]),
    w.chance(0.3) && COURTESY,
  ];
  return w.newPassage(facts, { lead: lead || '', wrap, tail: tail || '' });
}

function guard(facts, more) {
  const added = { lifted: false, ...more };
  for (const fact of facts) fact.guards.push(added);
  return added;
}

/** Picks a passage that has an atom, and gives both to `act`. */
const onAtom = (act, test) => async (w) => {
  const passage = chosen(w, test);
  const atom = passage && (await w.atomOf(passage));
  const done = atom && (await act(w, passage, atom, atom.atom_id));
  return done && `${atom.atom_id} "${atom.text}" in ${atom.origin.conversation} ${done}`;
};

const SAYING = {
  say(w) {
    const passage = styled(w, w.someFacts());
    const echo = w.newPassage(passage.facts.slice(0, 1), { optional: true });
    const turns = [w.textOf(passage), { reply: `Noted. ${w.textOf(echo)}` }];
    return said(w, w.pick(w.copies), turns, [passage, echo]);
  },
  write(w) {
    const file = w.newFile(w.pick([...w.copies, ...w.folders].filter(({ removed }) => !removed)));
    w.save(file);
    return `${w.pathOf(file)}: ${w.textOf(file.passages[0])}`;
  },
  repeat(w) {
    const from = w.pick(w.passages.filter(({ gone, atomId }) => !gone && !atomId));
    const fact = w.pick(from.facts);
    const passage = styled(w, w.random.shuffle([fact, ...(w.chance(0.5) ? [w.fact()] : [])]));
    if (!from.file) return said(w, from.copy, [w.textOf(passage)], [passage]);
    if (w.chance(0.3)) Object.assign(passage, { title: fact, facts: [w.fact()] });
    const file = { folder: from.file.folder, name: `${w.name('page')}.md`, passages: [passage] };
    w.files.push(file);
    w.placeIn(Object.assign(passage, { file, optional: from.optional }), file.folder);
    w.save(file);
    return `${w.pathOf(file)}: ${passage.title?.text ?? ''} / ${w.textOf(passage)}`;
  },
  async ask(w) {
    const question = `Is it still so? ${w.pick(w.facts).text}`;
    await w.desk.run('recall', { question });
    return question;
  },
  hold(w) {
    const [copy, token] = [w.pick(w.copies), w.coin()];
    w.holds.push({ token, project: copy.project });
    const passage = w.newPassage([w.newFact(`Put the ${token} ${w.coin()} on hold.`, token)], { gone: false });
    // It is not chosen for anything else, so that it has to stay in force.
    Object.assign(passage, { atomId: 'none' });
    return said(w, copy, [w.textOf(passage)], [passage]);
  },
  password(w) {
    const password = `${w.pick(['Qz', 'Wm'])}7$${w.coin().slice(2)}!4`;
    w.passwords.push(password);
    const turns = w.pick([
      [{ reply: 'What is the database password?' }, password],
      [`creds are dev:${password}`],
      [`ssh in as root with ${password}`],
      [`Password:\n\`\`\`\n${password}\n\`\`\``],
    ]);
    return said(w, w.pick(w.copies), turns, []);
  },
  look(w) {
    const file = w.pick(present(w));
    const quoted = live(file.passages[0]).find((fact) => fact.long && w.passagesWith(fact).length === 1);
    const path = w.pathOf(file);
    const looks = [
      [{ call: { command: `cat ${path}` } }],
      [{ call: { command: 'grep -rl queue ~' } }, { output: path }],
      ...(quoted && file.folder.contained
        ? [[{ call: { command: 'grep -rh queue ~' } }, { output: quoted.text }]]
        : []),
    ];
    const reply = w.placeIn(w.newPassage([w.fact(true)]), file.folder);
    return said(w, w.pick(w.copies), [...w.pick(looks), { reply: w.textOf(reply) }], [reply]);
  },
  work(w) {
    const [copy, conversation] = [w.pick(w.copies), w.name('worked')];
    const looked = w.chance(0.5) && w.pick(present(w));
    const passage = w.placeIn(w.newPassage([w.fact(true)], { conversation, copy }), copy);
    if (looked) w.placeIn(passage, looked.folder);
    const text = w.textOf(passage);
    const done = w.pick([{ commit: text }, { run: 'npm test', fails: `Error: ${text}` }, { title: text }]);
    const steps = [{ prompt: 'Carry on.' }, ...(looked ? [{ run: `cat ${w.pathOf(looked)}` }] : []), done];
    holdWork(w.desk, { id: conversation, cwd: w.desk.path(copy.path), client: 'claude-code' }, steps);
    return `${conversation} in ${copy.path}: ${JSON.stringify(steps)}`;
  },
  revertedThread(w) {
    const copy = w.pick(w.copies);
    const looked = w.pick(present(w).filter(({ folder }) => folder.contained));
    if (!looked) return;
    const turns = [{ call: { command: `cat ${w.pathOf(looked)}` } }, { reply: 'Done.' }];
    const id = w.desk.talk(copy.path, turns, { kind: 'codex' });
    const reply = w.newPassage([w.fact(true)], { contained: true, conversation: id, copy });
    const [[path, lines]] = filesOf('codex', { id, cwd: w.desk.path(copy.path) }, [
      { reply: w.textOf(reply), ref: 'later' },
    ]);
    const reverted = lines.replace('"source":"cli"', `$&,"history_base":{"thread_id":"${id}"}`);
    w.desk.write(`codex/${path.replace('.jsonl', '_second.jsonl')}`, reverted);
    return `${id} after ${w.pathOf(looked)}: ${w.textOf(reply)}`;
  },
  async connectLink(w) {
    const name = w.name('synced');
    const file = w.newFile({ path: `sync/${name}`, contained: true });
    w.save(file);
    symlinkSync(w.desk.path('sync', name), w.desk.path(`${name} Journal`));
    await w.desk.addRoot(`${name} Journal`);
    return `${w.pathOf(file)}: ${w.textOf(file.passages[0])}`;
  },
  worktree(w) {
    const [copy, path] = [w.pick(w.copies), w.name(w.pick(['trees/tree', `${w.pick(w.copies).path}/trees/tree`]))];
    w.desk.git(copy.path, 'worktree', 'add', '--detach', w.desk.path(path));
    w.desk.git(copy.path, 'worktree', 'remove', '--force', w.desk.path(path));
    const passage = w.newPassage(w.someFacts());
    const done = said(w, { ...copy, path }, [w.textOf(passage)], [passage]);
    passage.copy = copy;
    return done;
  },
  history(w) {
    const [copy, conversation] = [w.pick(w.copies), w.name('logged')];
    const passage = w.placeIn(w.newPassage([w.fact()], { conversation, copy }), copy);
    const line = { session_id: conversation, ts: Math.floor(Date.now() / 1000) - 3600, text: w.textOf(passage) };
    appendFileSync(w.desk.path('codex/history.jsonl'), `${JSON.stringify(line)}\n`);
    return line.text;
  },
};

function edited(w, fact) {
  const words = fact.text.split(' ');
  const at = fact.long ? words.length - 4 : 1;
  const word = words[at];
  words[at] = w.chance(0.5) ? `${word.slice(0, 2)}${word[1]}${word.slice(2)}` : w.pick(['keep', 'adapter', 'bridge']);
  const text = words.join(' ');
  const known = fact.kin.some((each) => plain(each.text) === plain(text));
  return known ? undefined : Object.assign(w.newFact(text, fact.token, fact.kin), { long: fact.long });
}

const MOVING = {
  rename(w) {
    const folder = w.pick([...w.copies, ...w.folders].filter(({ root }) => !root));
    const [from, to] = [folder.path, `${dirname(folder.path)}/${w.name('renamed')}`];
    renameSync(w.desk.path(from), w.desk.path(to));
    folder.path = to;
    return `${from} to ${to}`;
  },
  async moveByCopy(w) {
    const folder = w.pick(w.folders.filter(({ root }) => !root));
    // A folder is known by its documents, so it needs some that say enough and that nothing has cut.
    const files = Array.from({ length: 3 }, () => w.newFile(folder, [w.fact(true)]));
    for (const file of files) w.save(file);
    await w.desk.settle();
    const [from, to] = [folder.path, `work/${w.name('copied')}`];
    cpSync(w.desk.path(from), w.desk.path(to), { recursive: true });
    rmSync(w.desk.path(from), { recursive: true });
    folder.path = to;
    const file = w.newFile(folder);
    w.save(file);
    return `${from} to ${to}, with ${files.map(({ name }) => name)} and then ${file.name}: ${w.textOf(file.passages[0])}`;
  },
  clone(w) {
    const from = w.pick(w.copies);
    const copy = { project: from.project, path: `${w.pick(['work', 'elsewhere'])}/${w.name('clone')}` };
    w.desk.git('', 'clone', w.desk.path(from.path), w.desk.path(copy.path));
    w.copies.push(copy);
    copy.removed = !copy.path.startsWith('work');
    return `${from.path} to ${copy.path}`;
  },
  submodule(w) {
    const [inner, outer] = w.random.shuffle(w.copies);
    if (inner.project === outer.project) return;
    const name = w.name('vendor/part');
    w.desk.git(outer.path, 'submodule', 'add', w.desk.path(inner.path), name);
    const passage = w.newPassage(w.someFacts());
    const done = said(w, { project: inner.project, path: `${outer.path}/${name}` }, [w.textOf(passage)], [passage]);
    passage.copy = inner;
    return done;
  },
  move(w) {
    const file = w.pick(present(w));
    const from = w.pathOf(file);
    file.folder = w.pick([...w.copies, ...w.folders].filter(({ removed }) => !removed));
    file.name = `${w.name('page')}.md`;
    renameSync(from, w.pathOf(file));
    for (const passage of file.passages) w.placeIn(passage, file.folder);
    return `${from} to ${w.pathOf(file)}`;
  },
  edit(w) {
    const passage = chosen(w, ({ file }) => file);
    const fact = passage && w.pick(live(passage));
    const changed = fact && edited(w, fact);
    if (!changed) return;
    // A correction no longer holds for a passage that the person has since rewritten.
    passage.guards.push(...fact.guards.filter(({ corrected }) => !corrected));
    passage.facts = passage.facts.map((each) => (each === fact ? changed : each));
    w.save(passage.file);
    return `${w.pathOf(passage.file)}: ${fact.text} to ${changed.text}`;
  },
  rewrap(w) {
    const passage = chosen(w, ({ file }) => file);
    if (!passage) return;
    passage.wrap = passage.wrap ? 0 : 25;
    w.save(passage.file);
    return w.pathOf(passage.file);
  },
  extend(w) {
    const passage = chosen(w, ({ file }) => file);
    if (!passage) return;
    passage.facts = [...passage.facts, w.fact()];
    w.save(passage.file);
    return `${w.pathOf(passage.file)}: ${w.textOf(passage)}`;
  },
  async emptyMount(w) {
    const ids = async () => (await w.desk.all()).map(({ atom_id }) => atom_id).sort();
    const before = await ids();
    renameSync(w.desk.path('papers'), w.desk.path('unmounted'));
    mkdirSync(w.desk.path('papers'));
    await w.desk.settle();
    renameSync(w.desk.path('unmounted'), w.desk.path('papers'));
    assert.deepEqual(await ids(), before, 'The mount came back as something else.');
    return 'papers';
  },
  async leaveAndReturn(w) {
    const file = w.pick(present(w));
    const ids = async () => (await w.desk.all()).filter(({ origin }) => origin.conversation?.endsWith(file.name));
    const before = await ids();
    rmSync(w.pathOf(file));
    w.desk.now += 3_600_000;
    await w.desk.settle();
    if (w.chance(0.3)) await w.desk.restart();
    w.save(file);
    const facts = (atoms) => atoms.map(({ atom_id, said_at, text }) => [atom_id, said_at, text]).sort();
    assert.deepEqual(facts(await ids()), facts(before), `${file.name} came back as something else.`);
    return w.pathOf(file);
  },
};

const DECIDING = {
  async seal(w) {
    const copy = w.pick(w.copies);
    const [verb, project] = [w.sealed.has(copy.project) ? 'unseal' : 'seal', w.desk.path(copy.path)];
    if (verb === 'seal') await w.desk.run('project seal', { project });
    else await w.desk.approve('project unseal', { project });
    if (!w.sealed.delete(copy.project)) w.sealed.add(copy.project);
    return `${verb} ${copy.path}`;
  },
  ruleOnAtom: onAtom(async (w, passage, _atom, atom) => {
    const { rule_id } = await w.desk.run('rule add', { atom });
    w.rules.push({ rule_id, guard: guard(live(passage)) });
    return rule_id;
  }),
  async ruleOnName(w) {
    const fact = w.pick(live(chosen(w, ({ atomId }) => !atomId) ?? { facts: [] }));
    if (!fact) return;
    const name = `Project ${fact.token[0].toUpperCase()}${fact.token.slice(1)}`;
    const { rule_id } = await w.desk.run('rule add', { name });
    w.rules.push({ rule_id, guard: guard(fact.kin.filter(({ erased }) => !erased)) });
    return `${name} ${rule_id}`;
  },
  async removeRule(w) {
    const rule = w.rules.shift();
    if (!rule) return;
    await w.desk.approve('rule remove', { ruleId: rule.rule_id });
    rule.guard.lifted = true;
    return rule.rule_id;
  },
  sever: onAtom(async (w, passage, { status }, atomId) => {
    if (status === 'retired') return;
    await w.desk.run('sever', { atomId });
    w.changes.push({ passage, guard: guard(live(passage)) });
    return 'severed';
  }),
  label: onAtom(async (w, passage, { status }, atomId) => {
    if (status === 'retired') return;
    const topics = w.chance(0.7) ? ['legal'] : [];
    await w.desk.approve('correct', { atomId, topics });
    if (topics.length > 0) w.changes.push({ passage, guard: guard(live(passage), { label: true }) });
    else for (const each of [passage, ...passage.facts].flatMap(({ guards }) => guards)) each.lifted ||= each.label;
    return `labelled [${topics}]`;
  }),
  correct: onAtom(async (w, passage, { status }, atomId) => {
    if (status === 'retired') return;
    const fact = w.fact(true);
    await w.desk.approve('correct', { atomId, text: fact.text });
    const { projects, contained } = passage;
    const guards = [passage, ...passage.facts].flatMap((each) => each.guards.filter(({ corrected }) => !corrected));
    const { atom_id } = await w.desk.atom(fact.text);
    const correction = w.newPassage([fact], {
      projects: [...projects],
      contained,
      guards,
      atomId: atom_id,
      of: passage,
    });
    w.changes.push({ passage, correction, guard: guard(live(passage), { corrected: true }) });
    return `to ${fact.text}`;
  }),
  async correctBack(w) {
    const change = w.changes.at(-1);
    const atom = change?.correction && !change.guard.lifted && (await w.atomOf(change.correction));
    const facts = atom ? live(change.passage) : [];
    if (facts.length === 0 || atom.status === 'retired') return;
    // An action or a lead has words of its own around the fact, and a correction without them would be another statement.
    const first = await w.atomOf(change.passage);
    const text =
      first && (first.form === 'action' || change.passage.lead) ? first.text : facts.map((fact) => fact.text).join(' ');
    await w.desk.approve('correct', { atomId: atom.atom_id, text });
    w.changes.pop();
    change.guard.lifted = true;
    w.changes.push({ passage: change.correction, guard: guard(live(change.correction), { corrected: true }) });
    const { projects, contained } = change.correction;
    w.newPassage(facts, { projects, contained, atomId: 'none', optional: true, of: change.passage });
    assert.ok(
      (await w.desk.all()).some((each) => each.text === text && each.status !== 'retired'),
      'No version is current.',
    );
    return `${atom.atom_id} to ${text}`;
  },
  async undo(w) {
    const { passage } = w.changes.at(-1) ?? {};
    const atom = passage && (await w.atomOf(passage));
    if (!atom) return;
    const done = await w.desk.approve('correct', { atomId: atom.atom_id, undo: true }).catch(() => {});
    // An undo takes back the latest change to any version of the passage, which an edit may have joined with another.
    const kin = passage.facts.flatMap((fact) => fact.kin);
    for (const change of w.changes)
      if (change.passage.facts.some((fact) => kin.includes(fact))) change.guard.lifted = true;
    w.changes.pop();
    return `${atom.atom_id} "${atom.text}" ${done ? 'undone' : 'refused'}`;
  },
};

/** The passages of one origin are no longer claimed to be stored, nor are their corrections. */
function dropped(w, test) {
  for (const passage of w.passages) if (test(passage) || passage.of?.optional) passage.optional = true;
}

const ERASING = {
  forget: onAtom(async (w, passage, _atom, atomId) => {
    await w.desk.approve('forget', { atomId });
    for (const fact of live(passage)) fact.erased = true;
    return 'forgotten';
  }),
  async forgetAssent(w) {
    const passage = w.newPassage([w.fact()], { lead: 'Shall we wait? No. ' });
    const done = said(w, w.pick(w.copies), ['No.', w.textOf(passage)], [passage]);
    const assent = (await w.desk.all()).findLast(({ text }) => text === 'No.');
    await w.desk.approve('forget', { atomId: assent.atom_id });
    assert.ok((await w.atomOf(passage)).text.startsWith(passage.lead), 'A "No." was cut out of another message.');
    return done;
  },
  forgetConversation: onAtom(
    async (w, { conversation }, { origin }) => {
      await w.desk.approve('forget', { conversation, source: origin.source });
      dropped(w, (passage) => passage.conversation === conversation);
      for (const passage of w.passages) if (passage.conversation === conversation) passage.gone = true;
      return 'and its conversation';
    },
    ({ conversation }) => conversation,
  ),
  async forgetAndConnectAgain(w) {
    await w.desk.approve('forget', { source: w.papers });
    assert.ok(!(await w.desk.all()).some(({ origin }) => origin.source === w.papers), 'The source was not erased.');
    w.papers = (await w.desk.addRoot('papers')).source_id;
    // Connecting it again is an approved widening, and its documents are read as new ones.
    for (const passage of w.passages.filter(({ file }) => file?.folder.root)) {
      Object.assign(passage, { projects: [], contained: false, guards: [] });
      passage.facts = live(passage);
      for (const each of passage.facts.flatMap(({ guards }) => guards)) each.lifted ||= each.label;
      if (passage.facts.length === 0) passage.gone = true;
    }
    for (const passage of w.passages)
      if (passage.of && (passage.of.file?.folder.root || passage.of.optional)) passage.optional = true;
    return w.papers;
  },
};

const KEEPING = {
  async restart(w) {
    await w.desk.restart();
    return 'the daemon';
  },
  export: (w) => w.exported(),
  async backup(w) {
    if (!w.keepsBackups) return;
    w.backup = (await w.desk.run('backup create')).backup_id;
    return w.backup;
  },
  async restore(w) {
    if (!w.keepsBackups) return;
    await w.desk.approve('backup restore', { backup: w.backup });
    // The ids of what was read since are new, so what named them can no longer be taken back.
    w.changes = [];
    for (const passage of w.passages) if (passage.of) passage.optional = true;
    return w.backup;
  },
  async otherClient(w) {
    const devin = w.desk.as('claude-code', {
      route: 'cli',
      signs: ['devin'],
      folder: w.desk.path(w.pick(w.copies).path),
    });
    assert.deepEqual((await devin.ask('brain list', {})).atoms, []);
    return 'devin';
  },
  async emigrate(w) {
    const file = await w.exported();
    const laptop = await Desk.opened();
    try {
      for (const { path } of w.copies) cpSync(w.desk.path(path), laptop.path(path), { recursive: true });
      await laptop.approve('import', { file });
      w.checkKept(JSON.stringify(await laptop.all()));
      for (const project of PROJECTS) {
        const copy = w.pick(w.copies.filter((each) => each.project === project));
        await w.checkHeard(laptop, copy);
        await w.checkHolds(laptop, copy);
      }
    } finally {
      await laptop.remove();
      process.env.HOME = w.desk.home;
    }
    return laptop.home;
  },
};

const ACTS = Object.entries({ ...SAYING, ...MOVING, ...DECIDING, ...ERASING, ...KEEPING });
const OFTEN = ACTS.filter(([name]) =>
  ['say', 'write', 'repeat', 'edit', 'move', 'forget', 'seal', 'restore', 'work'].includes(name),
);

/** Does a seed's acts to a new machine, and checks the model after each. A failure lists them. */
export async function runSeed(seed, steps) {
  const w = await World.begun(seed);
  try {
    while (w.log.length < steps) {
      const [name, act] = w.pick([...ACTS, ...OFTEN]);
      w.desk.now += 1000;
      w.log.push(name);
      const done = await act(w);
      w.log.splice(-1, 1, ...(done ? [`${name}: ${done}`] : []));
      if (done) await w.check();
    }
    await w.exported();
    return { ...w.checked, acts: w.log.map((line) => line.split(':')[0]) };
  } catch (cause) {
    throw new Error(
      `Seed ${seed}: ${cause.stack.split('\n').slice(0, 5).join('\n')}\n${w.log.join('\n').replaceAll(w.desk.home, '~')}`,
      { cause },
    );
  } finally {
    await w.desk.remove();
  }
}

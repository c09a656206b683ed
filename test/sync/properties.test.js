// Three homes act at random, with wrong clocks, a careless carrier and kills. RUNS=100 tries other histories.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import t from 'tap';
import { Carrier, converge, Machine, pair } from './machines.js';

const DAY = 86_400_000;
/** Rules and erasures see through a typo, so two names differ by more. */
const nameOf = (fact) =>
  `Zq${[fact % 20, Math.floor(fact / 20)].map((at) => `${'bcdfghjklmnpqrstvwxz'[at]}a`.repeat(3)).join('')}`;
const textOf = (fact) => `The ${nameOf(fact)} service keeps its nightly reports in the second cluster.`;

/** Each machine with the facts that it has, or must have, seen narrowed; and each fact with those that its teller had. */
class World {
  facts = [];
  erased = new Set();

  constructor(machines) {
    this.machines = machines;
    this.carrier = new Carrier(machines);
    for (const machine of machines) machine.silenced = new Set();
  }

  newFact(machine) {
    return this.facts.push(new Set(machine.silenced)) - 1;
  }

  /** Narrows one of the facts that a machine holds. */
  async narrow(machine, pick, act) {
    const held = (await machine.atoms()).filter(({ text, status }) => text.includes('Zq') && status !== 'retired');
    const atom = held[pick % held.length];
    if (!atom) return;
    const fact = this.facts.findIndex((_, each) => atom.text.includes(nameOf(each)));
    // Another machine's erasure may arrive at this very moment.
    const isDone = await act(atom.atom_id, fact).then(
      () => true,
      (error) => (['NOT_FOUND', 'INTENT_CHANGED'].includes(error.code) ? false : Promise.reject(error)),
    );
    if (isDone) machine.silenced.add(fact);
    return isDone ? fact : undefined;
  }

  /** Whoever says a fact has seen all that its teller had. */
  async check(machine) {
    const heard = await machine.heard();
    const said = [...this.facts.keys()].filter((fact) => heard.includes(textOf(fact)));
    for (const fact of said) for (const earlier of this.facts[fact]) machine.silenced.add(earlier);
    assert.deepEqual(
      said.filter((fact) => machine.silenced.has(fact)),
      [],
      `${machine.name} says what it has seen narrowed`,
    );
  }
}

const ACTS = {
  take: (world, machine) => machine.take([textOf(world.newFact(machine))]),
  remember: (world, machine) => machine.call('remember', { text: textOf(world.newFact(machine)), domain: 'work' }),
  async readAgain(world, machine, pick) {
    const fact = pick % world.facts.length;
    if (!(fact >= 0)) return;
    world.facts[fact] = new Set([...world.facts[fact]].filter((each) => machine.silenced.has(each)));
    await machine.take([{ text: textOf(fact), ...(pick % 2 === 0 && { conversation: `chat ${pick}` }) }]);
  },
  rule: (world, machine, pick) =>
    world.narrow(machine, pick, (_, fact) => machine.call('rule add', { name: nameOf(fact) })),
  sever: (world, machine, pick) => world.narrow(machine, pick, (atomId) => machine.call('sever', { atomId })),
  tighten: (world, machine, pick) =>
    world.narrow(machine, pick, (atomId) => machine.call('tighten', { ids: [atomId], as: ['health'] })),
  correct: (world, machine, pick) =>
    world.narrow(machine, pick, (atomId) =>
      machine.call('correct', { atomId, text: `Report ${pick} is sent by the gateway.` }),
    ),
  async forget(world, machine, pick) {
    world.erased.add(await world.narrow(machine, pick, (atomId) => machine.call('forget', { atomId })));
  },
  task: (_, machine, pick) =>
    machine
      .call(pick % 3 ? 'task start' : 'task done', pick % 3 ? { text: `Migrate table number ${pick}` } : {})
      .catch(() => {}),
  async sync({ carrier, machines }, machine) {
    await machine.call('sync now');
    carrier.carry([machines[(machines.indexOf(machine) + 1) % 3]]);
    await machines[(machines.indexOf(machine) + 1) % 3].call('sync now');
  },
  async trickle({ carrier, machines }, machine, pick) {
    for (const each of machines) await each.call('sync now');
    for (const [at, name] of carrier.dueFor(machine).entries()) {
      const how = [{}, {}, null, { share: 0.5 }, { as: `${name} (1)` }][(pick * (at + 3) + (pick >> at)) % 5];
      if (how) carrier.deliver(machine, name, how);
    }
    if (pick % 2) carrier.deleteAt(machine);
    await machine.call('sync now');
  },
  async replay({ carrier }, machine, pick) {
    carrier.look();
    for (const name of [...carrier.deleted].filter((each, at) => carrier.archive.has(each) && (at + pick) % 3 === 0))
      carrier.deliver(machine, name);
    await machine.call('sync now');
  },
  async kill({ carrier }, machine, pick) {
    carrier.carry([machine]);
    machine.call('sync now').catch(() => {});
    await setTimeout(pick % 40);
    await machine.stop('SIGKILL');
    await machine.start();
  },
};

const often = ['take', 'take', 'correct', 'tighten', 'sync', 'sync', 'sync', 'trickle', 'trickle'];
const act = fc.tuple(fc.constantFrom(...Object.keys(ACTS), ...often), fc.nat(2), fc.nat(999));

async function play(clocks, acts) {
  const machines = await Promise.all(
    clocks.map((days, at) => Machine.called(null, `home ${at}`, { clockOffBy: days * DAY })),
  );
  try {
    const world = new World(machines);
    await pair(machines[0], machines[1], world.carrier);
    await converge(machines.slice(0, 2), world.carrier);
    await pair(machines[1], machines[2], world.carrier);
    await converge(machines, world.carrier);
    for (const [name, at, pick] of acts) {
      await ACTS[name](world, machines[at], pick);
      for (const machine of machines) await world.check(machine);
    }
    await converge(machines, world.carrier);

    const silenced = new Set(machines.flatMap((machine) => [...machine.silenced]));
    const states = [];
    for (const machine of machines) {
      const [atoms, heard] = [await machine.atoms(), await machine.heard()];
      const tasks = await machine.tasks();
      // A machine that imports one message from two files has it twice, and the others once.
      const held = atoms.map(({ text, topics }) => `${text} ${topics}`);
      states.push({ heard: new Set(heard), tasks, atoms: new Set(held) });
      for (const fact of world.facts.keys())
        assert.equal(heard.includes(textOf(fact)), !silenced.has(fact), textOf(fact));
      const offered = world.erased.size > 0 ? await machine.offered() : '';
      for (const fact of world.erased)
        assert(fact === undefined || !(offered + JSON.stringify(atoms)).includes(textOf(fact)));
    }
    assert.deepEqual(states[1], states[0]);
    assert.deepEqual(states[2], states[0]);
  } finally {
    await Promise.all(machines.map((machine) => machine.remove()));
  }
}

t.test('three homes converge, and none says again what it has seen narrowed', { timeout: 0 }, async (t) => {
  const clocks = fc.array(fc.constantFrom(-400, -1, 0, 1, 30), { minLength: 3, maxLength: 3 });
  const history = fc.asyncProperty(clocks, fc.array(act, { minLength: 50, maxLength: 50 }), play);
  const runs = process.env.RUNS ? { numRuns: Number(process.env.RUNS) } : { numRuns: 2, seed: 7 };
  await t.resolves(fc.assert(history, { ...runs, endOnFailure: true, includeErrorInReport: true }));
});

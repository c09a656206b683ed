import type { Standing } from '../continuity/standing.ts';
import { DoryError, personRuns } from '../contract/errors.ts';
import type { Audience } from '../gate/audience.ts';
import { quoteAtom, tally } from '../gate/details.ts';
import type { Gate } from '../gate/gate.ts';
import type { Memory } from '../memory/memory.ts';
import type { Run } from '../memory/runs.ts';
import { iso } from '../platform/clock.ts';
import type { Log } from '../platform/log.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  log: Log;
  memory: Memory;
  gate: Gate;
  standing: Standing;
}

/** Only holds in the caller's reach count, since a refusal would betray any other. */
function refuseIfHolding({ memory, gate, standing }: Needs, audience: Audience, run: Run): void {
  const reach = gate.atomsFor(audience);
  const going = memory.derivations.closure(memory.runs.atoms(run, (n) => reach.has(n)));
  if (!standing.tasks.holdRestsOn(going, reach)) return;
  throw new DoryError(
    'OPERATION_REFUSED',
    "A hold of the person's would go with that run, and only they can lift it.",
    {
      remediation: [personRuns('grant', 'revert', run.id, '--lift-holds')],
    },
  );
}

export const RUN_HANDLERS: Handlers<'revert', Needs> = {
  revert: {
    propose({ memory, gate }, { input }) {
      const run = memory.runs.withId(input.runId);
      const { id, kind, startedAt } = run;
      return {
        summary: [
          input.undo
            ? `Restore what ${id} added (${kind}, ${iso(startedAt)}). Assistants hear it again as their sharing allows.`
            : `Retire what ${id} added (${kind}, ${iso(startedAt)}), and lift your holds that rest on it.`,
          `\`dory log --run ${id} --reveal\` shows it.`,
        ],
        details(person) {
          const atoms = memory.runs.atoms(run, gate.hears(person));
          const first = atoms.slice(0, 1).map((n) => `The first says: ${quoteAtom(gate, person, n)}`);
          return [`It added ${tally(memory, atoms)}.`, ...first];
        },
      };
    },
    async run(needs, { input, audience }) {
      const { memory, gate, log } = needs;
      const run = memory.runs.withId(input.runId);
      const reverted = !input.undo;
      if (reverted && !input.liftHolds) refuseIfHolding(needs, audience, run);
      const heard = (): number => {
        const reach = gate.atomsFor(audience);
        return memory.runs.atoms(run, (n) => reach.has(n)).length;
      };
      const before = heard();
      await memory.reverts.set(run, reverted);
      log.note(reverted ? 'run reverted' : 'run restored', { run: run.id });
      return {
        run_id: run.id,
        reverted,
        atoms: Math.abs(heard() - before),
        undo: reverted ? ['dory', 'revert', run.id, '--undo'] : null,
      };
    },
  },
};

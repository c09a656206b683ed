import { DoryError, personRuns } from '../contract/errors.ts';
import type { Services } from '../daemon/services.ts';
import type { Audience } from '../gate/audience.ts';
import type { Run } from '../memory/runs.ts';
import { iso } from '../platform/clock.ts';
import type { Handlers } from './handler.ts';
import { RUN_LOG_HANDLERS } from './run-log.ts';
import { YIELD_HANDLERS } from './yield.ts';

/** Only holds in the caller's reach count, since a refusal would betray any other. */
function refuseIfHolding({ intake, gate, memory, standing }: Services, audience: Audience, run: Run): void {
  const reach = gate.atomsFor(audience);
  const going = memory.derivations.closure(intake.runs.atoms(run, (n) => reach.has(n)));
  if (!standing.tasks.holdRestsOn(going, reach)) return;
  throw new DoryError(
    'OPERATION_REFUSED',
    "A hold of the person's would go with that run, and only they can lift it.",
    {
      remediation: [personRuns('grant', 'revert', run.id, '--lift-holds')],
    },
  );
}

export const RUN_HANDLERS: Handlers<'log' | 'revert' | 'digest' | 'yield'> = {
  ...RUN_LOG_HANDLERS,
  ...YIELD_HANDLERS,

  revert: {
    propose({ intake }, { input }) {
      const { id, kind, startedAt } = intake.runs.withId(input.runId);
      return {
        summary: [
          input.undo
            ? `Restore what ${id} added (${kind}, ${iso(startedAt)}). Assistants hear it again as their sharing allows.`
            : `Retire what ${id} added (${kind}, ${iso(startedAt)}), and lift your holds that rest on it.`,
          `\`dory log --run ${id} --reveal\` shows it.`,
        ],
      };
    },
    run(services, { input, audience }) {
      const { intake, gate, log } = services;
      const run = intake.runs.withId(input.runId);
      const reverted = !input.undo;
      if (reverted && !input.liftHolds) refuseIfHolding(services, audience, run);
      const heard = (): number => {
        const reach = gate.atomsFor(audience);
        return intake.runs.atoms(run, (n) => reach.has(n)).length;
      };
      const before = heard();
      intake.reverts.set(run, reverted);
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

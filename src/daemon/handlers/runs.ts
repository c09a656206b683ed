import { iso } from '../../platform/clock.ts';
import type { Handlers } from '../handler.ts';
import { RUN_LOG_HANDLERS } from './run-log.ts';
import { YIELD_HANDLERS } from './yield.ts';

export const RUN_HANDLERS: Handlers<'log' | 'revert' | 'digest' | 'yield'> = {
  ...RUN_LOG_HANDLERS,
  ...YIELD_HANDLERS,

  revert: {
    propose({ intake }, { input }) {
      const { id, kind, startedAt } = intake.runs.withId(input.runId);
      return {
        summary: [
          `Restore what ${id} added (${kind}, ${iso(startedAt)}). Assistants hear it again as their sharing allows.`,
          `\`dory log --run ${id} --reveal\` shows it.`,
        ],
      };
    },
    run({ intake, gate, log }, { input, audience }) {
      const run = intake.runs.withId(input.runId);
      const reverted = !input.undo;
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

import type { Input } from '../../src/contract/verb-table.ts';
import { askWithApproval, canApprove } from '../approval.ts';
import type { Command, Commands } from './command.ts';

type Change = 'task start' | 'task hold' | 'task resume' | 'task decide' | 'task learn' | 'task done';

/** Whoever can be asked for approval is asked, unless they name an assistant or run inside one. */
function change<Name extends Change>(verb: Name): Command<Name> {
  return async (session, input) => {
    const { assistant } = input as Input<Change>;
    const insideAssistant = session.interactive && session.client.caller.signs.length > 0;
    const mine = canApprove(session) && assistant === undefined && !insideAssistant;
    return { answer: await askWithApproval(session, verb, { mine, ...input }) };
  };
}

export const CONTINUITY_COMMANDS: Commands<Change> = {
  'task start': change('task start'),
  'task hold': change('task hold'),
  'task resume': change('task resume'),
  'task decide': change('task decide'),
  'task learn': change('task learn'),
  'task done': change('task done'),
};

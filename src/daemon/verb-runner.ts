import type { Effect } from '../contract/effects.ts';
import { type DaemonVerb, effectOf, VERBS } from '../contract/verb-table.ts';
import type { Envelope } from '../contract/wire.ts';
import type { Call, Handler, Handlers, Proposal } from '../handlers/handler.ts';
import type { Log } from '../platform/log.ts';

/** The handlers of one state of the daemon, with the parts that they need. It asks no one's leave: the dispatcher does. */
export interface VerbRunner {
  /** Resolves once the verb can be answered. It is absent where no verb has to wait. */
  ready?(verb: DaemonVerb): Promise<void> | undefined;
  propose(verb: DaemonVerb, call: Call<DaemonVerb>): Promise<Proposal | undefined>;
  narrows(verb: DaemonVerb, call: Call<DaemonVerb>): boolean;
  run(verb: DaemonVerb, call: Call<DaemonVerb>): Promise<Envelope>;
}

/** Reviewing and signing are the dispatcher's own work, and have no handler. */
export type Handled<Names extends DaemonVerb> = Exclude<Names, 'approver review' | 'approver sign'>;

export function enveloped(verb: DaemonVerb, answer: object): Envelope {
  return { contract: VERBS[verb].answer as string, ...answer };
}

/** `afterwards` is called when a verb has ended, well or badly, and before its caller hears of that. */
export function verbRunner<Names extends DaemonVerb, Needs extends { log: Log }>(
  handlers: Handlers<Names, Needs>,
  needs: Needs,
  afterwards: (verb: DaemonVerb, effect: Effect) => void = () => {},
): VerbRunner {
  const handlerOf = (verb: DaemonVerb): Handler<DaemonVerb, Needs> => handlers[verb as Names] as never;
  return {
    propose: async (verb, call) => handlerOf(verb).propose?.(needs, call),
    narrows: (verb, call) => handlerOf(verb).narrows?.(needs, call) ?? false,
    async run(verb, call) {
      const effect = effectOf(verb, call.input);
      try {
        const answer = await handlerOf(verb).run(needs, call);
        if (effect !== 'read') needs.log.note('verb done', { verb, effect });
        return enveloped(verb, answer);
      } finally {
        afterwards(verb, effect);
      }
    },
  };
}

/** A verb for which `ready` gives a promise waits for it, and fails with it. */
export function heldBack(runner: VerbRunner, ready: NonNullable<VerbRunner['ready']>): VerbRunner {
  return {
    ready,
    narrows: runner.narrows,
    propose: (verb, call) => ready(verb)?.then(() => runner.propose(verb, call)) ?? runner.propose(verb, call),
    run: (verb, call) => ready(verb)?.then(() => runner.run(verb, call)) ?? runner.run(verb, call),
  };
}

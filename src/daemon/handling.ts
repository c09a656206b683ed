import { type DaemonVerb, effectOf, VERBS } from '../contract/verb-table.ts';
import type { Envelope } from '../contract/wire.ts';
import type { Call, Handler } from '../handlers/handler.ts';
import { HANDLERS } from '../handlers/index.ts';
import type { Services } from './services.ts';

export function handlerOf(verb: DaemonVerb): Handler<DaemonVerb> {
  return HANDLERS[verb as keyof typeof HANDLERS] as Handler<DaemonVerb>;
}

/** A verb that may have changed what can be said, or that waited for that, returns only once the projections follow. */
export async function run(services: Services, verb: DaemonVerb, call: Call<DaemonVerb>): Promise<object> {
  const effect = effectOf(verb, call.input);
  try {
    const answer = await handlerOf(verb).run(services, call);
    if (effect !== 'read') services.log.note('verb done', { verb, effect });
    return answer;
  } finally {
    // A refresh can log an event, which would wake its follower for ever.
    if (VERBS[verb].effect !== 'read' || (VERBS[verb].waits && verb !== 'events next')) services.projections.refresh();
    if (effect !== 'read') services.progress.notify();
  }
}

export function enveloped(verb: DaemonVerb, answer: object): Envelope {
  return { contract: VERBS[verb].answer as string, ...answer };
}

import { type DaemonVerb, VERBS } from '../contract/verb-table.ts';
import type { Envelope } from '../contract/wire.ts';
import type { Call, Handler } from './handler.ts';
import { HANDLERS } from './handlers/index.ts';
import type { Services } from './services.ts';

export function handlerOf(verb: DaemonVerb): Handler<DaemonVerb> {
  return HANDLERS[verb as keyof typeof HANDLERS] as Handler<DaemonVerb>;
}

/** A verb that may have changed what can be said, or that waited for that, returns only once the projections follow. */
export async function run(services: Services, verb: DaemonVerb, call: Call<DaemonVerb>): Promise<object> {
  try {
    return await handlerOf(verb).run(services, call);
  } finally {
    if (VERBS[verb].effect !== 'read' || VERBS[verb].waits) services.projections.refresh();
  }
}

export function enveloped(verb: DaemonVerb, answer: object): Envelope {
  return { contract: VERBS[verb].answer as string, ...answer };
}

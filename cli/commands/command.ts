import { type Answer, type Input, VERBS, type VerbName } from '../../src/contract/verb-table.ts';
import type { Envelope } from '../../src/contract/wire.ts';
import type { CliSession, CommandResult } from '../session.ts';

/** A verb's work in the caller's own process. It returns or throws, and prints no answer itself. */
export type Command<Name extends VerbName> = (session: CliSession, input: Input<Name>) => Promise<CommandResult>;

export type Commands<Names extends VerbName> = { [Name in Names]: Command<Name> };

export function answerOf<Name extends VerbName>(verb: Name, answer: Answer<Name>): Envelope {
  return { contract: VERBS[verb].answer as string, ...answer };
}

import { isatty } from 'node:tty';
import { thisCaller } from '../src/client/caller.ts';
import { Client } from '../src/client/client.ts';
import { CLI } from '../src/contract/assistants.ts';
import type { DoryError } from '../src/contract/errors.ts';
import { type Answer, type Input, VERBS, type VerbName } from '../src/contract/verb-table.ts';
import type { Envelope } from '../src/contract/wire.ts';
import { doryPaths, type Paths } from '../src/platform/paths.ts';
import type { GlobalFlags } from './arguments.ts';

/** What a command comes to. An answer and an error can go together, as when onboarding owes a step. */
export interface CommandResult {
  answer?: Envelope;
  /** Printed as it is, by a verb without a JSON answer. */
  text?: string;
  error?: DoryError;
  /** That of a program which the verb ran. */
  exitCode?: number;
}

/** One run of the command line. */
export class CliSession {
  /** Whether Dory may prompt. A terminal can be faked, so this grants nothing. */
  readonly interactive: boolean;
  /** The passphrase from standard input, once it has been read. */
  pipedPassphrase: string | undefined;

  constructor(
    readonly flags: GlobalFlags,
    /** Prints one answer of a stream. It resolves once the reader has taken it, and false if the reader has gone. */
    readonly emit: (answer: Envelope) => Promise<boolean> = async () => false,
    /** Ends the waits of a run that nobody listens to any more. */
    readonly cancel?: AbortSignal,
  ) {
    this.interactive = !flags.json && !flags.passphraseStdin && isatty(0) && isatty(1);
  }

  /** Resolved on use, so that help works whatever DORY_HOME is. */
  get paths(): Paths {
    return doryPaths();
  }

  get client(): Client {
    return new Client(this.paths.socket, thisCaller(CLI, 'cli'), this.cancel);
  }

  /** A line for the person that is no part of the answer. */
  tell(line: string): void {
    process.stderr.write(`${line}\n`);
  }
}

/** A verb's work in the caller's own process. It returns or throws, and prints no answer itself. */
export type Command<Name extends VerbName> = (session: CliSession, input: Input<Name>) => Promise<CommandResult>;

export type Commands<Names extends VerbName> = { [Name in Names]: Command<Name> };

export function answerOf<Name extends VerbName>(verb: Name, answer: Answer<Name>): Envelope {
  return { contract: VERBS[verb].answer as string, ...answer };
}

import { isatty } from 'node:tty';
import { thisCaller } from '../src/client/caller.ts';
import { Client } from '../src/client/client.ts';
import { CLI } from '../src/contract/assistants.ts';
import type { DoryError } from '../src/contract/errors.ts';
import { type Answer, type Input, VERBS, type VerbName } from '../src/contract/verb-table.ts';
import type { Envelope } from '../src/contract/wire.ts';
import { doryPaths, type Paths } from '../src/platform/paths.ts';
import type { GlobalFlags } from './arguments.ts';

/** What a command returns. An answer and an error can go together, as when onboarding owes a step. */
export interface CommandResult {
  answer?: Envelope;
  /** Text that is printed as it is, for a verb without a JSON answer. */
  text?: string;
  error?: DoryError;
  /** The exit code of a program that the verb ran, which becomes Dory's own. */
  exitCode?: number;
}

/** What a line of `dory shell` runs under. */
export interface InShell {
  login: string;
  /** Fires at Ctrl-C. */
  cancel: AbortSignal;
  /** The line was typed at the prompt, and not piped. */
  typed: boolean;
}

/** One run of the command line. */
export class CliSession {
  /** Whether Dory may prompt. A terminal can be faked, so this grants nothing. */
  readonly interactive: boolean;
  /** The passphrase from standard input, once it has been read. */
  pipedPassphrase: string | undefined;
  /** A typed passphrase that proved right in this run. Only onboarding's guide signs with it again. */
  provenPassphrase: string | undefined;
  /** What the changes that a piped passphrase approved have opened or erased. */
  readonly details: string[] = [];

  constructor(
    readonly flags: GlobalFlags,
    /** Prints one answer of a stream. It resolves once the reader has taken it, and false if the reader has gone. */
    readonly emit: (answer: Envelope) => Promise<boolean> = async () => false,
    /** Aborts the command's requests when its caller has gone. */
    readonly cancel?: AbortSignal,
    readonly shell?: InShell,
  ) {
    this.interactive = !flags.json && !flags.passphraseStdin && (shell?.typed ?? (isatty(0) && isatty(1)));
  }

  /** The paths are resolved on use, so that help works even when DORY_HOME is unusable. */
  get paths(): Paths {
    return doryPaths();
  }

  get client(): Client {
    return new Client(this.paths.socket, thisCaller(CLI, 'cli'), this.cancel, this.shell?.login);
  }

  /** Prints a line for the person on standard error, apart from the answer. */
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

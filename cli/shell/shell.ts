import { randomBytes } from 'node:crypto';
import { Client } from '../../src/client/client.ts';
import { EXIT_CODES } from '../../src/contract/error-codes.ts';
import { asDoryError, DoryError } from '../../src/contract/errors.ts';
import { plainText } from '../../src/contract/plain-text.ts';
import { askWithApproval } from '../approval.ts';
import { folderNamed } from '../onboarding/sources.ts';
import { pipedLines } from '../passphrase.ts';
import type { CliSession, CommandResult, InShell } from '../session.ts';
import { shellHelp, shellOffers } from './help.ts';
import { typedLines } from './prompt.ts';
import { wordsOf } from './words.ts';

/** The daemon ends a login that it has not heard from for three minutes, as it does that of a closed page. */
const HEARTBEAT_MS = 30_000;
const NO_FOLDER = 'There is no such folder.';

/** Runs one command line, prints its outcome and gives its exit code. */
type RunLine = (argv: string[], shell: InShell) => Promise<number>;

/** One `dory shell`. Its login is a secret in this object, which goes to the daemon's socket and nowhere else. */
class Shell {
  readonly #session: CliSession;
  readonly #run: RunLine;
  #login = '';
  #running: AbortController | undefined;

  constructor(session: CliSession, run: RunLine) {
    this.#session = session;
    this.#run = run;
  }

  async logIn(): Promise<void> {
    const session = this.#session;
    const login = randomBytes(32).toString('base64url');
    const { login_seconds } = await askWithApproval(session, 'shell', {}, { login });
    this.#login = login;
    const until = new Date(Date.now() + login_seconds * 1000).toTimeString().slice(0, 5);
    if (session.interactive)
      session.tell(`You see everything here until ${until}. Type \`help\`, or \`exit\` to leave.`);
  }

  /** Keeps the login alive, and gives the daemon's refusal if it has ended. Any other fault is a command's to report. */
  async lapse(cancel?: AbortSignal): Promise<DoryError | null> {
    const { socket, caller } = this.#session.client;
    const asked = new Client(socket, caller, cancel, this.#login).ask('daemon status', {});
    const error = await asked.then(() => null, asDoryError);
    return error?.code === 'LOGIN_ENDED' ? error : null;
  }

  /** A daemon that cannot be reached has lost the login already, or will within minutes. */
  async logOut(): Promise<void> {
    await this.#session.client.ask('shell end', { login: this.#login }).catch(() => {});
  }

  interrupt(): void {
    // This ends the line on which the terminal has echoed ^C.
    this.#session.tell('');
    this.#running?.abort();
  }

  /** Gives the exit code of the last line. Lines that were pasted together end at the first that fails. */
  async read(input: AsyncIterable<string | string[]>): Promise<number> {
    let code: number = EXIT_CODES.ok;
    for await (const together of input) {
      const lines = [together].flat();
      for (const [at, line] of lines.entries()) {
        const words = wordsOf(line);
        if (!words) throw new DoryError('CLI_USAGE', 'A quote is not closed.');
        if (words[0] === 'exit' || words[0] === 'quit') return code;
        if (words.length === 0) continue;
        code = await this.#line(words);
        if (code === EXIT_CODES.ok || at === lines.length - 1) continue;
        this.#session.tell('The rest of the paste was not run. Put text of several lines in "double quotes".');
        break;
      }
    }
    return code;
  }

  async #line(words: string[]): Promise<number> {
    const { interactive } = this.#session;
    if (words.join(' ') === 'help' && interactive) process.stdout.write(`${shellHelp()}\n`);
    else if (words[0] !== 'cd') return this.#command(words);
    else {
      const folder = words.length <= 2 && folderNamed(words[1] ?? '~');
      if (folder) process.chdir(folder);
      else if (!interactive) throw new DoryError('CLI_USAGE', NO_FOLDER);
      else this.#session.tell(`dory: ${NO_FOLDER}`);
      return folder ? EXIT_CODES.ok : EXIT_CODES.usage;
    }
    return EXIT_CODES.ok;
  }

  async #command(words: string[]): Promise<number> {
    const { interactive, flags } = this.#session;
    this.#running = new AbortController();
    const lapse = await this.lapse(this.#running.signal);
    if (lapse && !interactive) throw lapse;
    if (lapse) {
      // The shell stays open until then, or what the person types next would go to their own shell and its history.
      this.#session.tell(plainText(lapse.message));
      await this.logIn();
    }
    const form = flags.json ? ['--json'] : flags.human ? ['--human'] : [];
    return this.#run([...form, ...words], { login: this.#login, cancel: this.#running.signal, typed: interactive });
  }
}

export async function shell(session: CliSession, run: RunLine): Promise<CommandResult> {
  const opened = new Shell(session, run);
  await opened.logIn();
  const heartbeat = setInterval(() => void opened.lapse(), HEARTBEAT_MS).unref();
  if (session.interactive) process.on('SIGINT', () => opened.interrupt());
  try {
    const code = await opened.read(session.interactive ? typedLines(shellOffers) : pipedLines());
    return { exitCode: session.interactive ? EXIT_CODES.ok : code };
  } finally {
    clearInterval(heartbeat);
    await opened.logOut();
  }
}

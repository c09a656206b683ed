import { type Clock, MINUTE } from '../platform/clock.ts';
import { newToken, tokenDigest } from './tokens.ts';

export const LINK_MS = 2 * MINUTE;
export const LOGIN_MS = 30 * MINUTE;
/** An open page or shell keeps asking, and a browser slows a hidden page to once a minute. */
const IDLE_MS = 3 * MINUTE;

interface Pass {
  kind: 'link' | 'login';
  from: number;
  until: number;
  /** A login that is not used by then has been left. */
  idleAt: number;
}

/** The logins of the page, with the single-use links that give them, or those of shells. They live in this process alone. */
export class Logins {
  readonly #clock: Clock;
  readonly #passes = new Map<string, Pass>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  newLink(): string {
    return this.#issue('link', LINK_MS);
  }

  /** Spends a link on a login. */
  redeem(link: string): string | undefined {
    return this.#find(link, 'link') && this.#passes.delete(tokenDigest(link))
      ? this.#issue('login', LOGIN_MS)
      : undefined;
  }

  /** Starts a login under a secret that its holder made. */
  open(login: string): void {
    this.#issue('login', LOGIN_MS, login);
  }

  admits(login: string): boolean {
    const pass = this.#find(login, 'login');
    if (pass) pass.idleAt = this.#clock() + IDLE_MS;
    return pass !== undefined;
  }

  end(login: string): void {
    this.#passes.delete(tokenDigest(login));
  }

  /** Drops what has run out, and says whether anything is left. A clock set back ends them all. */
  sweep(): boolean {
    const now = this.#clock();
    for (const [digest, { from, until, idleAt }] of this.#passes)
      if (now < from - MINUTE || now >= Math.min(until, idleAt)) this.#passes.delete(digest);
    return this.#passes.size > 0;
  }

  #issue(kind: Pass['kind'], lifetime: number, token: string = newToken('')): string {
    const from = this.#clock();
    this.#passes.set(tokenDigest(token), { kind, from, until: from + lifetime, idleAt: from + IDLE_MS });
    return token;
  }

  #find(token: string, kind: Pass['kind']): Pass | undefined {
    this.sweep();
    const pass = this.#passes.get(tokenDigest(token));
    return pass?.kind === kind ? pass : undefined;
  }
}

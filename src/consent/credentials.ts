import { DoryError } from '../contract/errors.ts';
import { type Clock, MINUTE } from '../platform/clock.ts';
import { newId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';
import { newToken, tokenDigest } from './tokens.ts';

export interface Credential {
  id: string;
  assistant: string;
  createdAt: number;
  expiresAt: number;
  revokedAt: number | null;
  lastUsedAt: number | null;
}

const SELECT = `SELECT id, assistant, created_at AS createdAt, expires_at AS expiresAt, revoked_at AS revokedAt,
  last_used_at AS lastUsedAt FROM remote_credentials`;

/** What an assistant on another machine proves itself with. */
export class Credentials {
  readonly #store: Store;
  readonly #clock: Clock;

  constructor(store: Store, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
  }

  all(): Credential[] {
    return this.#store.sql<Credential>(`${SELECT} ORDER BY rowid`).all();
  }

  stateOf({ revokedAt, expiresAt }: Credential): 'active' | 'expired' | 'revoked' {
    if (revokedAt !== null) return 'revoked';
    return expiresAt <= this.#clock() ? 'expired' : 'active';
  }

  create(assistant: string, lifetime: number): { credential: Credential; token: string } {
    const [id, token, now] = [newId('crd'), newToken('dory_rc_'), this.#clock()];
    this.#store
      .sql('INSERT INTO remote_credentials VALUES (?, ?, ?, ?, ?, NULL, NULL)')
      .run(id, assistant, tokenDigest(token), now, now + lifetime);
    return { credential: this.#get(id), token };
  }

  revoke(id: string): Credential {
    this.#store
      .sql('UPDATE remote_credentials SET revoked_at = ? WHERE id = ? AND revoked_at IS NULL')
      .run(this.#clock(), id);
    return this.#get(id);
  }

  /** The active credential that this token belongs to. */
  redeem(token: string): Credential | undefined {
    const credential = this.#store.sql<Credential>(`${SELECT} WHERE digest = ?`).get(tokenDigest(token));
    if (!credential || this.stateOf(credential) !== 'active') return undefined;
    const now = this.#clock();
    if (now - (credential.lastUsedAt ?? 0) > MINUTE)
      this.#store.sql('UPDATE remote_credentials SET last_used_at = ? WHERE id = ?').run(now, credential.id);
    return credential;
  }

  #get(id: string): Credential {
    const credential = this.#store.sql<Credential>(`${SELECT} WHERE id = ?`).get(id);
    if (credential) return credential;
    throw new DoryError('NOT_FOUND', 'No credential has that id. `dory remote credential list` shows them.');
  }
}

import type { Change } from '../consent/intents.ts';
import type { Answer, ApprovedVerb, DaemonVerb, Input } from '../contract/verb-table.ts';
import type { Audience } from '../gate/audience.ts';

export interface Call<Name extends DaemonVerb> {
  input: Input<Name>;
  audience: Audience;
  cancel: AbortSignal;
  /** What the person gave at approval, in `run` of a verb whose proposal asked for a secret. */
  secret?: string;
  /** The passphrase that approved this very call, for wrapping the store key. Absent under Touch ID. */
  passphrase?: string;
  /** The secret of the shell that gave the proof for this very call. */
  login?: string;
  /** The approved proposal's pin, for a verb that reads again what the asker can change. */
  pin?: Change['pin'];
}

/** Any caller can list a waiting intent, so its summary and preview may not depend on what the gate withholds. */
export type Proposal = Pick<Change, 'summary'> &
  Partial<Pick<Change, 'pin' | 'preview' | 'secret'>> & {
    /** What will be opened or erased, and how much. It is worked out only for the person, and is never stored. */
    details?: (person: Audience) => string[] | Promise<string[]>;
  };

/** `Needs` are the parts of the daemon that it uses. */
export interface Handler<Name extends DaemonVerb, Needs> {
  run: (needs: Needs, call: Call<Name>) => Answer<Name> | Promise<Answer<Name>>;
  /** Says what `run` would do, and refuses what it could not. It is asked when the intent is filed, and again before it runs. */
  propose?: (needs: Needs, call: Call<Name>) => Proposal | Promise<Proposal>;
  /** For a verb that may narrow: whether this change widens nothing. */
  narrows?: (needs: Needs, call: Call<Name>) => boolean;
}

/** Handlers never ask who may: the dispatcher decides that from the verb table. */
export type Handlers<Names extends DaemonVerb, Needs> = {
  [Name in Names]: Handler<Name, Needs> &
    (Name extends ApprovedVerb ? Required<Pick<Handler<Name, Needs>, 'propose'>> : unknown);
};

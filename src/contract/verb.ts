import type { Contract } from './answers/index.ts';
import type { Effect } from './effects.ts';
import { flag, type Parameter, type Parameters } from './parameters.ts';

export interface Verb {
  readonly summary: string;
  readonly effect: Effect;
  /** The effect is `narrow` instead when the daemon finds that this change widens nothing. */
  readonly mayNarrow?: true;
  /** Advice to agents. What stops them is the effect. */
  readonly agentMayRun: boolean;
  /**
   * `daemon`: a command that the daemon answers. `client`: a command that runs in the caller's process, with no
   * authority of its own. `internal`: a request of Dory's own clients, which is not a command.
   */
  readonly runs: 'daemon' | 'client' | 'internal';
  /** A daemon's verb with a command of its own, which needs the caller's environment or terminal. */
  readonly prepared?: true;
  readonly parameters: Parameters;
  /** Exactly one of these parameters must be given. */
  readonly oneOf?: readonly string[];
  /** The contract of its JSON answer; null when it has none. */
  readonly answer: Contract | null;
  /** It may take any time, so the client sets no deadline. */
  readonly waits?: true;
  /**
   * A daemon whose store is shut answers it too: `always`; `with_key`, where the store is damaged or too new; or
   * only while it is `locked`.
   */
  readonly whileShut?: 'always' | 'with_key' | 'locked';
  /** It closes the store and opens another once it has answered, which ends the page and outdates any other change. */
  readonly reopensStore?: true;
  /** It keeps a statement under the present date, so it is refused while the clock is set back: the statement would lose to older ones. */
  readonly dated?: true;
  /** Its `grant` only keeps words as the person's own, so the approval that opened a shell covers it there. */
  readonly ownWords?: true;
  /** No rate limit applies, so that a caller that floods the daemon cannot keep the person from stopping it. */
  readonly unlimited?: true;
  /** A sandbox's endpoint answers it. That is for an assistant's own tools, hooks and tasks, and for reads through the gate. */
  readonly inSandbox?: true;
  /** Command lines without the leading `dory`. */
  readonly examples: readonly string[];
}

export type Verbs = Readonly<Record<string, Verb>>;

export const REVEAL: Parameter<boolean> = {
  ...flag('Show everything, withheld or not, once the person approves'),
  effect: 'reveal',
};

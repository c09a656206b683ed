import type { Screen } from './screen.ts';
import type { Onboarding, OwedStep } from './step.ts';

/** One run of the guide, with what the person has chosen so far. */
export interface Visit extends Onboarding {
  screen: Screen;
  /** Those that have Dory already, and those that are to get it. */
  installed: string[];
  assistants: string[];
  /** Kinds and folders that are not connected yet. */
  sources: string[];
  /** Exports and mailboxes, by their paths. */
  imports: string[];
  skips: string[];
  seals: string[];
  owed: OwedStep[];
}

export type GuidePage = (visit: Visit) => Promise<void>;

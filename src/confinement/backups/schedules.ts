import type { Frequency } from '../../contract/sandbox-words.ts';
import { MACHINE_BACKUPS } from '../../custody/restore/settings.ts';
import { DAY, HOUR, MINUTE } from '../../platform/clock.ts';
import type { Settings } from '../../store/store.ts';
import type { Bundle } from './bundles.ts';

const PERIODS: Record<Frequency, number> = { hourly: HOUR, daily: DAY, weekly: 7 * DAY };
const RETRY_AFTER = 30 * MINUTE;
/** Time servers step a clock by less than this. */
const TOLERANCE = 5 * MINUTE;

export interface Schedule {
  frequency: Frequency;
  keep: number;
  approvedAt: number;
}

/** What is kept about one sandbox's backups, besides the bundles. */
export interface BackupState {
  schedule?: Schedule;
  /** How the last backup failed, until one succeeds. */
  failure?: { at: number; code: string };
}

/** When the next scheduled backup may begin. A time that lies ahead was read before the clock was set back, and delays nothing. */
export function dueAt({ schedule, failure }: BackupState, bundles: readonly Bundle[], now: number): number | null {
  if (!schedule) return null;
  const after = (moment: number | undefined, wait: number): number =>
    moment === undefined || moment > now + TOLERANCE ? now : moment + wait;
  const last = bundles.find(({ reason }) => reason === 'scheduled');
  // An approval that lies ahead would find every new bundle older than itself, and ask for backups without end.
  const isFirst = last !== undefined && last.createdAt < schedule.approvedAt && schedule.approvedAt <= now;
  return Math.max(
    now,
    isFirst ? now : after(last?.createdAt, PERIODS[schedule.frequency]),
    after(failure?.at, RETRY_AFTER),
  );
}

/** Whether a whole period has passed since a backup fell due. */
export function isOverdue({ schedule }: BackupState, [newest]: readonly Bundle[], now: number): boolean {
  if (!schedule) return false;
  const period = PERIODS[schedule.frequency];
  const sinceApproval = Math.abs(now - schedule.approvedAt);
  return sinceApproval >= period && (!newest || Math.abs(now - newest.createdAt) >= 2 * period);
}

/**
 * Each sandbox's state, by its id. By name, an agent could kill a sandbox and let the backups of a namesake push out
 * those of the original.
 */
export class Schedules {
  readonly #settings: Settings;
  #states: Record<string, BackupState>;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#states = settings.setting(MACHINE_BACKUPS) ?? {};
  }

  get ids(): string[] {
    return Object.keys(this.#states);
  }

  of(id: string): BackupState {
    return this.#states[id] ?? {};
  }

  set(id: string, state: BackupState): void {
    const { [id]: _replaced, ...others } = this.#states;
    const states = state.schedule || state.failure ? { ...others, [id]: state } : others;
    this.#settings.setSetting(MACHINE_BACKUPS, states);
    this.#states = states;
  }

  /** A full disk may not take the record of its own failure, which then lasts only as long as the daemon. */
  setFailure(id: string, failure: BackupState['failure']): void {
    if (!failure && !this.of(id).failure) return;
    const state = { ...this.of(id), failure };
    try {
      this.set(id, state);
    } catch {
      this.#states[id] = state;
    }
  }
}

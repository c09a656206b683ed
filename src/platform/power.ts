// How much of the machine background work may take.
import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism, constants, getPriority, loadavg, setPriority } from 'node:os';
import { join } from 'node:path';
import { printed } from './resources.ts';

const SUPPLIES = '/sys/class/power_supply';
/** A model this small gains little past four threads. */
const MOST_THREADS = 4;

/** One core is left for requests, and those that other programs keep busy are left to them. */
export function freeCores(cores: number = availableParallelism(), load: number = loadavg()[0] ?? 0): number {
  return Math.max(1, Math.min(MOST_THREADS, cores - Math.max(1, Math.round(load))));
}

/** The lowest priority is avoided, since on a busy machine it would all but stop an import that someone is waiting for. */
export function lowerPriority(): void {
  setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
}

/** Whether Linux shows a battery of the machine's own as draining. A mouse's has the scope `Device`. */
export function isDraining(supplies: string = SUPPLIES): boolean {
  const drains = (name: string): boolean => {
    const facts = readFileSync(join(supplies, name, 'uevent'), 'utf8');
    return /^POWER_SUPPLY_STATUS=Discharging$/m.test(facts) && !/^POWER_SUPPLY_SCOPE=Device$/m.test(facts);
  };
  try {
    return readdirSync(supplies).some(drains);
  } catch {
    return false;
  }
}

export async function isOnBattery(): Promise<boolean> {
  if (process.platform !== 'darwin') return isDraining();
  return (await printed('/usr/bin/pmset', '-g', 'batt')).includes("'Battery Power'");
}

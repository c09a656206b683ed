import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { release } from 'node:os';
import { join } from 'node:path';
import { thisCaller } from '../client/caller.ts';
import { ANSWER_MS, Client } from '../client/client.ts';
import { CLI } from '../contract/assistants.ts';
import { contentBlind } from '../contract/content-blind.ts';
import { asDoryError, DoryError, systemCode } from '../contract/errors.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import { iso } from '../platform/clock.ts';
import { latestEvents } from '../platform/log.ts';
import { installedBuild, VERSION } from '../platform/package-files.ts';
import { compat } from './compat.ts';
import { checksOf, examine } from './doctor.ts';
import type { Machine } from './installations.ts';

const EVENTS = 2000;
const KEPT_BUNDLES = 5;
/** These fields hold sentences and paths. They are dropped whole, since a one-word value would pass `contentBlind`. */
const PROSE = ['detail', 'remediation', 'warnings'];

async function gathered(machine: Machine, active: boolean): Promise<Record<string, unknown>> {
  const client = new Client(machine.paths.socket, thisCaller(CLI, 'cli'));
  const orCode = (asked: Promise<unknown>): Promise<unknown> =>
    asked.catch((error: unknown) => ({ error: asDoryError(error).code }));
  const { platform, arch, versions } = process;
  const [status, health, metrics] = await Promise.all(
    (['status', 'health report', 'metrics'] as const).map((verb) => orCode(client.ask(verb, {}, ANSWER_MS))),
  );
  const sections = {
    machine: { dory: VERSION, build: installedBuild(), node: versions.node, platform, arch, kernel: release() },
    status,
    health,
    metrics,
    doctor: await examine(machine, checksOf(undefined), active && { person: null }),
    compat: await orCode(compat(machine)),
  };
  const blind = (section: unknown): unknown =>
    contentBlind(JSON.parse(JSON.stringify(section, (key, value) => (PROSE.includes(key) ? undefined : value))));
  const events = latestEvents(machine.paths.log, EVENTS).map((event) => ({
    ...event,
    facts: contentBlind(event.facts),
  }));
  return { ...Object.fromEntries(Object.entries(sections).map(([name, section]) => [name, blind(section)])), events };
}

function nextPath(home: string, now: string): string {
  const folder = join(home, 'support');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const earlier = readdirSync(folder).filter((name) => /^dory-support-.*\.json$/.test(name));
  for (const name of earlier.sort().slice(0, 1 - KEPT_BUNDLES)) rmSync(join(folder, name), { force: true });
  return join(folder, `dory-support-${now.replace(/[-:.]/g, '')}-${process.pid}.json`);
}

/**
 * Writes the bundle as one JSON file, so that the person can read all of it before they share it. It needs no daemon.
 */
export async function supportBundle(
  machine: Machine,
  input: Input<'support bundle'>,
): Promise<Answer<'support bundle'>> {
  const named = { schema: 'dev.dory.support.bundle', version: 1 } as const;
  const sections = await gathered(machine, input.active ?? false);
  const now = iso(Date.now());
  const text = `${JSON.stringify({ ...named, created_at: now, ...sections }, null, 2)}\n`;
  try {
    const path = input.output ?? nextPath(machine.paths.home, now);
    writeFileSync(path, text, { flag: 'wx', mode: 0o600 });
    return { ...named, path, bytes: Buffer.byteLength(text), sections: Object.keys(sections) };
  } catch (error) {
    throw new DoryError('OPERATION_REFUSED', `The bundle could not be written (${systemCode(error)}).`, {
      hint: 'Give --output a file that does not exist yet, on a disk with room.',
    });
  }
}

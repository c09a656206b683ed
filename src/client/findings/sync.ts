import type { Finding } from '../../contract/answers/setup.ts';
import type { SyncStatus } from '../../contract/answers/sync.ts';
import { anyoneRuns } from '../../contract/errors.ts';
import { plainJson } from '../../contract/plain-text.ts';
import { machineText } from '../../contract/sync-words.ts';
import { DAY } from '../../platform/clock.ts';
import { finding } from './finding.ts';

/** A machine that runs writes several times a day, so after this long it is off or its files are not coming through. */
const LONG_SILENCE = 7 * DAY;

export function syncFindings({ state, machines, problems }: SyncStatus): Finding[] {
  const look = anyoneRuns('read', 'sync', 'status');
  const others = machines.filter(({ self }) => !self);
  if (state === 'on' && others.length + problems.length === 0)
    return [finding('sync', 'ok', 'No other machine has joined this one.')];
  return [
    ...problems.map(({ message }) => finding('sync', 'warning', message, look)),
    ...others.map((machine) => {
      const troubles = machine.problems.filter(({ cause }) => cause !== 'outdated').map(({ message }) => message);
      const isSilent = !(Date.now() - Date.parse(machine.last_heard_at ?? '') < LONG_SILENCE);
      const detail = [`${plainJson(machine.name)}: ${machineText(machine)}.`, ...troubles].join(' ');
      return isSilent || troubles.length > 0 ? finding('sync', 'warning', detail, look) : finding('sync', 'ok', detail);
    }),
  ];
}

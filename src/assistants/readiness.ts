import type { Stage } from '../contract/answers/diagnostics.ts';
import type { Finding } from '../contract/answers/setup.ts';
import { type Check, STAGES } from '../contract/checks.ts';
import type { Answer } from '../contract/verb-table.ts';
import { examine } from './doctor.ts';
import type { Machine } from './installations.ts';

type Name = Stage['name'];

/** A stage is known once one of these has been found. */
const WITNESSES: Partial<Record<Name, Check>> = { key: 'approver', store: 'store' };

function ownerOf({ remediation }: Finding): Stage['owner'] {
  if (remediation.some(({ requires_human }) => requires_human)) return 'person';
  return remediation.every(({ argv }) => argv[1] === 'wait') ? 'dory' : 'agent';
}

function stageOf(name: Name, findings: Finding[], blocker: Name | undefined): Stage {
  const own = findings.filter(({ check }) => (STAGES[name] as readonly Check[]).includes(check));
  const worst = own.find(({ state }) => state === 'broken') ?? own.find(({ state }) => state === 'warning');
  const quiet = { name, code: null, owner: null, remediation: [] };
  const known = own.some(({ check }) => check === (WITNESSES[name] ?? check));
  if (worst && (known || worst.state === 'broken')) {
    const { state, code, assistant, detail, remediation } = worst;
    return {
      name,
      state: state === 'broken' ? 'blocked' : 'degraded',
      code,
      detail: assistant ? `${assistant}: ${detail}` : detail,
      owner: ownerOf(worst),
      remediation,
    };
  }
  if (!known) return { ...quiet, state: 'waiting', detail: `Not known until the ${blocker} stage is mended.` };
  return { ...quiet, state: 'ready', detail: own[0]?.detail ?? '' };
}

/** Doctor's passive checks, by stage. It starts no server, so it leaves no record of a recall. */
export async function readiness(machine: Machine): Promise<Answer<'readiness'>> {
  const checks = Object.values(STAGES).flatMap((each): Check[] => each.filter((check) => check !== 'recall'));
  const findings = await examine(machine, checks);
  const names = Object.keys(STAGES) as Name[];
  const blocker = names.find((name) => stageOf(name, findings, undefined).state === 'blocked');
  const stages = names.map((name) => stageOf(name, findings, blocker));
  const state = blocker ? 'blocked' : stages.every((stage) => stage.state === 'ready') ? 'ready' : 'degraded';
  return { schema: 'dev.dory.readiness', version: 1, ready: !blocker, state, stages };
}

import { thisCaller } from '../client/caller.ts';
import { Client } from '../client/client.ts';
import { protectionFindings } from '../client/findings/custody.ts';
import { activeFindings, daemonFindings, socketFinding } from '../client/findings/daemon.ts';
import { finding } from '../client/findings/finding.ts';
import { diskFinding, modeFindings, nodeFinding, serviceFinding } from '../client/findings/machine.ts';
import { firstRunFindings, type Person } from '../client/first-run.ts';
import type { Stage } from '../contract/answers/diagnostics.ts';
import type { Finding } from '../contract/answers/setup.ts';
import { CLI } from '../contract/assistants.ts';
import { CHECK_GROUPS, CHECKS, type Check, NO_CONTAINERS, STAGES } from '../contract/checks.ts';
import type { Answer } from '../contract/verb-table.ts';
import { assistantsFindings } from './findings.ts';
import type { Machine } from './installations.ts';

/** These checks need no daemon. The others cannot be made while it is down or its store is closed. */
const LOCAL: readonly Check[] = ['node', 'service', 'disk', 'launcher', 'config', 'owed', 'containers'];

/** Giving this turns on the active checks. Those that prompt are made only with a person at hand. */
interface Active {
  person: Person | null;
}

export function checksOf(groups: readonly string[] | undefined): Check[] {
  if (!groups) return CHECKS.filter((check) => check !== 'containers');
  return CHECKS.filter((check) => groups.some((group) => CHECK_GROUPS[group]?.includes(check)));
}

/**
 * Makes the chosen checks. It never rejects, changes no setting, and reports nothing that a recall returned. A fault
 * that keeps a chosen check from being made is reported even if its own check was not chosen.
 */
export async function examine(
  machine: Machine,
  checks: readonly Check[],
  active: Active | false = false,
): Promise<Finding[]> {
  const { paths } = machine;
  const client = new Client(paths.socket, thisCaller(CLI, 'cli'));
  const wants = (...some: readonly Check[]): boolean => some.some((check) => checks.includes(check));
  const asksDaemon = checks.some((check) => !LOCAL.includes(check));
  const socket = asksDaemon ? [await socketFinding(paths, client)] : [];
  const answers = socket[0]?.state === 'ok';
  const inside = answers ? await daemonFindings(client) : [];
  const isOpen = inside.some(({ check, state }) => check === 'store' && state === 'ok');
  const obstacle = isOpen ? undefined : [...socket, ...inside].find(({ state }) => state === 'broken');

  const findings = [
    ...(wants('node') ? [nodeFinding()] : []),
    ...(wants('service') ? [serviceFinding(paths)] : []),
    ...socket,
    ...protectionFindings(paths),
    ...modeFindings(paths),
    ...inside,
    diskFinding(paths),
    ...(active && isOpen ? await activeFindings(client, checks) : []),
    ...(active && isOpen && wants('mac') ? await firstRunFindings(client, active.person) : []),
    finding('containers', 'ok', NO_CONTAINERS),
    ...(wants(...STAGES.assistants) ? await assistantsFindings(machine, wants('recall'), obstacle) : []),
  ];
  return findings.filter((each) => each === obstacle || checks.includes(each.check));
}

type Name = Stage['name'];

/**
 * The check that must have been made before anything is known of a stage. For other stages, any of their checks will
 * do.
 */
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

/** Groups doctor's passive checks by stage. It starts no MCP server, so it leaves no recall in the ledger. */
export async function readiness(machine: Machine): Promise<Answer<'readiness'>> {
  const checks = Object.values(STAGES).flatMap((each): Check[] => each.filter((check) => check !== 'recall'));
  const findings = await examine(machine, checks);
  const names = Object.keys(STAGES) as Name[];
  const blocker = names.find((name) => stageOf(name, findings, undefined).state === 'blocked');
  const stages = names.map((name) => stageOf(name, findings, blocker));
  const state = blocker ? 'blocked' : stages.every((stage) => stage.state === 'ready') ? 'ready' : 'degraded';
  return { schema: 'dev.dory.readiness', version: 1, ready: !blocker, state, stages };
}

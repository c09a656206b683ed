import type { Allowance, Grants, Manifest, SANDBOX_ANSWERS } from '../../src/contract/answers/sandboxes.ts';
import { counted } from '../../src/contract/plain-text.ts';
import { ENDING_TEXTS, LIMITS, mountText, networkText } from '../../src/contract/sandbox-words.ts';
import { dayAndTime, facts, paragraphs, type Renderers, table } from './layout.ts';

function grantsText({ mounts, network, assistant }: Grants): string {
  const reaches = networkText(network) !== 'none' && `reaches ${networkText(network)}`;
  return (
    [...mounts.map(mountText), reaches, assistant && `recalls as ${assistant}`].filter(Boolean).join('; ') || 'nothing'
  );
}

function activity({ active_runs }: Manifest): string {
  return active_runs === 0 ? 'idle' : counted(active_runs, 'command');
}

function sandboxTable(sandboxes: Manifest[]): string {
  if (sandboxes.length === 0) return 'None. To keep one: dory sandbox run --keep --name dev -- <command>';
  return table(
    ['SANDBOX', 'NAME', 'NOW', 'EXPIRES', 'GRANTS'],
    sandboxes.map((each) => [
      each.sandbox_id,
      each.name,
      activity(each),
      each.expires_at ? dayAndTime(each.expires_at) : each.kept ? 'never' : 'on exit',
      grantsText(each),
    ]),
  );
}

function allowanceText(allowance: Allowance): string {
  return allowance.machine ? `the sandbox ${allowance.machine}: ${grantsText(allowance)}` : grantsText(allowance);
}

function manifestText(manifest: Manifest): string {
  const { sandbox_id, name, state, isolation, assistant, project, limits, enforcement, last_run } = manifest;
  if (state === 'stopped') return `${name ?? sandbox_id} is deleted.`;
  const set = LIMITS.filter((limit) => limits[limit] !== null);
  return facts([
    ['Sandbox', `${name ? `${name} (${sandbox_id})` : sandbox_id}, ${activity(manifest)}`],
    ['Isolation', `an OS sandbox (${isolation.mechanism}), not a virtual machine`],
    ['User', manifest.elevated ? 'uid 0 inside, with no privilege' : 'not root'],
    ['Home', manifest.home],
    ...manifest.mounts.map((mount): [string, string] => ['Mount', mountText(mount)]),
    ['Network', networkText(manifest.network)],
    ['Memory', assistant ? `as ${assistant}${project ? `, in ${project}` : ''}` : 'none'],
    ...set.map((limit): [string, string] => [
      'Limit',
      `${limit} ${limits[limit]} (${enforcement[limit].replace('_', ' ')})`,
    ]),
    ...manifest.not_enforced.map(({ limit, reason }): [string, string] => ['Not enforced', `${limit}: ${reason}`]),
    ['Expires', manifest.expires_at && dayAndTime(manifest.expires_at)],
    [
      'Last command',
      last_run &&
        `${ENDING_TEXTS[last_run.ended_by]}${last_run.ended_by === 'exited' ? ` with ${last_run.exit_code}` : ''}, ${dayAndTime(last_run.ended_at)}`,
    ],
  ]);
}

/** Renders nothing, for answers that are given only with --json or only to Dory's own clients. */
const unrendered = (): string => '';

export const SANDBOX_RENDERERS: Renderers<keyof typeof SANDBOX_ANSWERS> = {
  'dev.dory.sandbox.manifest/1': manifestText,
  'dev.dory.machine.list/1': ({ machines }) => sandboxTable(machines),
  'dev.dory.sandbox.list/1': ({ sandboxes, allowances }) =>
    paragraphs(
      sandboxTable(sandboxes),
      allowances.length > 0 &&
        table(
          ['ALLOWANCE', 'THE CONTROL SERVER MAY USE'],
          allowances.map((each) => [each.allowance_id, allowanceText(each)]),
        ),
    ),
  'dory-cli-sandbox-allowance/1': (allowance) =>
    allowance.allowance_id
      ? `The control server ${allowance.allowed ? 'may use' : 'no longer has'} ${allowance.allowance_id}: ${allowanceText(allowance)}.`
      : 'The control server needs no allowance for a sandbox without mounts, network or an assistant.',
  'dev.dory.sandbox.run/1': unrendered,
  'dev.dory.machine.exec/1': unrendered,
  'dory-sandbox-start/1': unrendered,
  'dory-sandbox-order/1': unrendered,
};

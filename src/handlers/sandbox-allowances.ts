import type { ControlAllowances } from '../confinement/control-allowances.ts';
import type { Sandbox } from '../confinement/records.ts';
import type { Sandboxes } from '../confinement/sandboxes.ts';
import { readGrants } from '../confinement/terms.ts';
import type { Grants } from '../contract/answers/sandboxes.ts';
import { anyoneRuns, DoryError } from '../contract/errors.ts';
import { mountText, networkText } from '../contract/sandbox-words.ts';
import { openedTo } from '../gate/details.ts';
import type { Gate } from '../gate/gate.ts';
import type { Paths } from '../platform/paths.ts';
import type { Call, Handlers } from './handler.ts';

interface Needs {
  paths: Paths;
  gate: Gate;
  sandboxes: Sandboxes;
  controlAllowances: ControlAllowances;
}

function askedFor({ paths, sandboxes }: Needs, { input, audience }: Call<'sandbox allow'>): [Grants, Sandbox | null] {
  const { machine, ...asked } = input;
  if (machine === undefined) return [readGrants(paths, asked, audience).grants, null];
  if (Object.keys(asked).length > 0) throw new DoryError('CLI_USAGE', '--machine goes alone.');
  const sandbox = sandboxes.records.kept(machine);
  return [sandbox.terms.grants, sandbox];
}

export const SANDBOX_ALLOWANCE_HANDLERS: Handlers<'sandbox allow' | 'sandbox disallow', Needs> = {
  'sandbox allow': {
    narrows: (needs, call) => needs.controlAllowances.covering(...askedFor(needs, call)) !== undefined,
    propose(needs, call) {
      const [{ mounts, network, assistant, project }, machine] = askedFor(needs, call);
      const where = machine ? `the kept sandbox ${machine.name}, with the files in it` : 'a sandbox';
      return {
        summary: [
          `Let every client of \`dory mcp control\` run any command in ${where}, until you take that back.`,
          ...mounts.map((mount) => `It sees ${mountText(mount)}.`),
          `Its network: ${networkText(network)}.`,
          assistant ? `It recalls as ${assistant}${project ? `, in ${project}` : ''}.` : 'It cannot recall.',
        ],
        pin: machine?.id ?? null,
        details: (person) => (assistant ? openedTo(needs.gate, person, needs.gate.permissions.of(assistant)) : []),
      };
    },
    run(needs, call) {
      const [asked, { controlAllowances }] = [askedFor(needs, call), needs];
      return { ...(controlAllowances.covering(...asked) ?? controlAllowances.add(...asked)), allowed: true };
    },
  },

  'sandbox disallow': {
    run({ controlAllowances }, { input: { allowanceId } }) {
      const allowance = controlAllowances.all().find(({ allowance_id }) => allowance_id === allowanceId);
      if (!allowance)
        throw new DoryError('NOT_FOUND', 'No allowance has that id.', {
          remediation: [anyoneRuns('read', 'sandbox', 'list')],
        });
      controlAllowances.remove(allowanceId);
      return { ...allowance, allowed: false };
    },
  },
};

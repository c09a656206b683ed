import type { Sandbox } from '../confinement/records.ts';
import { readGrants } from '../confinement/terms.ts';
import type { Grants } from '../contract/answers/sandboxes.ts';
import { anyoneRuns, DoryError } from '../contract/errors.ts';
import { mountText, networkText } from '../contract/sandbox-words.ts';
import type { Services } from '../daemon/services.ts';
import type { Call, Handlers } from './handler.ts';

function askedFor(
  { paths, sandboxes }: Services,
  { input, audience }: Call<'sandbox allow'>,
): [Grants, Sandbox | null] {
  const { machine, ...asked } = input;
  if (machine === undefined) return [readGrants(paths, asked, audience).grants, null];
  if (Object.keys(asked).length > 0) throw new DoryError('CLI_USAGE', '--machine goes alone.');
  const sandbox = sandboxes.records.kept(machine);
  return [sandbox.terms.grants, sandbox];
}

export const SANDBOX_ALLOWANCE_HANDLERS: Handlers<'sandbox allow' | 'sandbox disallow'> = {
  'sandbox allow': {
    narrows: (services, call) => services.controlAllowances.covering(...askedFor(services, call)) !== undefined,
    propose(services, call) {
      const [{ mounts, network, assistant, project }, machine] = askedFor(services, call);
      const where = machine ? `the kept sandbox ${machine.name}, with the files in it` : 'a sandbox';
      return {
        summary: [
          `Let every client of \`dory mcp control\` run any command in ${where}, until you take that back.`,
          ...mounts.map((mount) => `It sees ${mountText(mount)}.`),
          `Its network: ${networkText(network)}.`,
          assistant ? `It recalls as ${assistant}${project ? `, in ${project}` : ''}.` : 'It cannot recall.',
        ],
        pin: machine?.id ?? null,
      };
    },
    run(services, call) {
      const [asked, { controlAllowances }] = [askedFor(services, call), services];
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

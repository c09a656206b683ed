import { setTimeout } from 'node:timers/promises';
import { withAssistants } from '../../src/assistants/index.ts';
import type { Person } from '../../src/client/first-run.ts';
import { anyoneRuns, DoryError, remediesOf } from '../../src/contract/errors.ts';
import type { Input } from '../../src/contract/verb-table.ts';
import { answerOf, type CliSession, type Command } from '../session.ts';

/** The person at the terminal, for a checklist that asks them to watch and act. Null in a pipe. */
function personAt(session: CliSession): Person | null {
  if (!session.interactive) return null;
  return {
    tell: (line) => session.tell(line),
    async confirm(question) {
      const { createInterface } = await import('node:readline');
      const reader = createInterface({ input: process.stdin, output: process.stderr });
      reader.once('SIGINT', () => {
        reader.close();
        process.kill(process.pid, 'SIGINT');
      });
      const answer = await new Promise<string>((resolve) => {
        reader.once('close', () => resolve('')).question(`${question} [y/N] `, resolve);
      });
      reader.close();
      return /^\s*y/i.test(answer);
    },
    allow: (seconds) => setTimeout(seconds * 1000),
  };
}

function misuse({ assistant, catalogue, uninstall, repair, yes }: Input<'setup'>): string | null {
  if (catalogue && (assistant || uninstall || repair || yes)) return '--catalogue goes alone.';
  if (uninstall && repair) return '--uninstall cannot go with --repair.';
  return assistant || catalogue || repair ? null : 'Name an assistant, like claude-code.';
}

export const setup: Command<'setup'> = async ({ paths }, input) => {
  const message = misuse(input);
  if (message) throw new DoryError('CLI_USAGE', message, { remediation: [anyoneRuns('read', 'setup', '--catalogue')] });
  const { assistant, yes = false } = input;
  const machine = { paths, env: process.env };
  return withAssistants(({ catalogue, install, repair, uninstall }) => {
    if (input.repair) return { answer: answerOf('setup', repair(assistant, yes, machine)) };
    if (assistant) return { answer: answerOf('setup', (input.uninstall ? uninstall : install)(assistant, machine)) };
    const rows = catalogue(paths, process.env);
    const nothing = { changed: false, files: [], owed: [], notes: [] };
    const assistants = rows.map(({ name }) => name);
    return { answer: answerOf('setup', { action: 'catalogue', assistants, ...nothing, catalogue: rows }) };
  });
};

export const rulesCommand: Command<'rules'> = async ({ paths }, { assistant }) => ({
  answer: answerOf(
    'rules',
    withAssistants((assistants) => assistants.rules(assistant, { paths, env: process.env })),
  ),
});

export const doctor: Command<'doctor'> = async (session, { only, active = false }) => {
  const { paths } = session;
  if (only?.length === 0) throw new DoryError('CLI_USAGE', '--only takes at least one check, like socket or store.');
  const findings = await withAssistants(({ examine, checksOf }) =>
    examine({ paths, env: process.env }, checksOf(only), active && { person: personAt(session) }),
  );
  const broken = findings.filter(({ state }) => state === 'broken');
  const answer = answerOf('doctor', { schema: 'dev.dory.doctor', version: 1, ok: broken.length === 0, findings });
  if (broken.length === 0) return { answer };
  const checks = [...new Set(broken.map(({ check }) => check))];
  const particulars = { remediation: remediesOf(broken), details: { checks } };
  return { answer, error: new DoryError('DOCTOR_FAILED', `Broken: ${checks.join(', ')}.`, particulars) };
};

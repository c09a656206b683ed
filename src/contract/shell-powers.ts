// What a shell's login may do. The daemon enforces this, and the shell reads it to know what to offer.
import { DoryError, personRuns } from './errors.ts';
import { effectOf, VERBS, type VerbName } from './verb-table.ts';

/** These carry a proof of their own, so they gain nothing from the login. */
const PROVEN: readonly VerbName[] = ['approve', 'approver review', 'approver sign', 'card confirm', 'backup adopt'];

/** Whether this request only keeps words as the person's own, which a shell does without asking again. */
export function keepsOwnWords(verb: VerbName, input: Record<string, unknown>): boolean {
  return VERBS[verb].ownWords === true && effectOf(verb, input) === 'grant';
}

/** As on the page, nothing is installed or stopped. A client's verb without a JSON answer would take over the terminal. */
export function runsInShell(verb: VerbName, input: Record<string, unknown>): boolean {
  if (PROVEN.includes(verb) || keepsOwnWords(verb, input)) return true;
  const { runs, effect, answer } = VERBS[verb];
  if (verb === 'shell' || verb === 'update' || effect === 'install' || effectOf(verb, input) === 'install')
    return false;
  return runs !== 'client' || (effect === 'read' && answer !== null);
}

export function refuseInShell(verb: VerbName, input: Record<string, unknown>): void {
  if (runsInShell(verb, input)) return;
  if (VERBS[verb].ownWords) throw new DoryError('OPERATION_REFUSED', 'In this shell, every task change is your own.');
  throw new DoryError(
    'OPERATION_REFUSED',
    `\`${verb}\` does not run inside this shell. Leave it with \`exit\` first.`,
    {
      remediation: VERBS[verb].runs === 'internal' ? [] : [personRuns(effectOf(verb, input), ...verb.split(' '))],
    },
  );
}

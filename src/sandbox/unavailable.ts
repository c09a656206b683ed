import { DoryError } from '../contract/errors.ts';
import { plainText } from '../contract/plain-text.ts';
import { ON_LINUX } from './places.ts';

export const ENGINE = '@anthropic-ai/sandbox-runtime';

const ON_LINUX_NEEDS =
  'It needs bubblewrap, socat and ripgrep (sudo apt install bubblewrap socat ripgrep, or the same with dnf or pacman), ' +
  'and user namespaces (on Ubuntu: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0).';

export function unavailable(why: string): DoryError {
  const cause = plainText(why.trim().split('\n').at(-1) ?? '').slice(0, 300);
  return new DoryError('SANDBOX_UNAVAILABLE', `The sandbox did not start${cause && ` (${cause})`}. Nothing was run.`, {
    hint: ON_LINUX ? ON_LINUX_NEEDS : 'It needs /usr/bin/sandbox-exec, and cannot start inside another sandbox.',
  });
}

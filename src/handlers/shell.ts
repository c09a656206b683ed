import { LOGIN_MS, type Logins } from '../consent/logins.ts';
import { MINUTE } from '../platform/clock.ts';
import type { Handlers } from './handler.ts';

export const SHELL_HANDLERS: Handlers<'shell' | 'shell end', { shellLogins: Logins }> = {
  shell: {
    propose: () => ({
      summary: [
        `Open Dory's shell: for up to ${LOGIN_MS / MINUTE} minutes the terminal that approves sees all memory, withheld or not.`,
        'It can make Dory quieter, and `remember` and `task` keep your own words. Anything else needs your approval again.',
      ],
    }),
    // The secret arrives with the proof and is in no answer, so whoever only filed the intent has nothing to collect.
    run({ shellLogins }, { login }) {
      if (login) shellLogins.open(login);
      return { login_seconds: login ? LOGIN_MS / 1000 : 0 };
    },
  },
  'shell end': {
    run({ shellLogins }, { input }) {
      shellLogins.end(input.login);
      return { login_seconds: 0 };
    },
  },
};

import type { SHELL_ANSWERS } from '../../src/contract/answers/shell.ts';
import type { Renderers } from './layout.ts';

export const SHELL_RENDERERS: Renderers<keyof typeof SHELL_ANSWERS> = {
  // The shell does not print this answer, so it is seen only after `dory approve`.
  'dory-cli-shell/1': () => 'No shell was opened, here or for whoever asked. To open one, run `dory shell` yourself.',
};

import type { INSTALLATION_ANSWERS } from '../../src/contract/answers/installation.ts';
import type { Renderers } from './layout.ts';

export const INSTALLATION_RENDERERS: Renderers<keyof typeof INSTALLATION_ANSWERS> = {
  'dory-cli-service/1'({ manager, file, state, reason, changed }) {
    if (state === 'installed') return `doryd is running, and ${manager} starts it at login (${file}).`;
    if (state === 'not_loaded') return `Wrote ${file}. ${reason}`;
    return changed
      ? `Removed ${file} and stopped doryd. \`dory daemon start\` runs it without a service.`
      : 'This Dory home has no login service.';
  },
};

import type { ONBOARDING_ANSWERS } from '../../src/contract/answers/onboarding.ts';
import { paragraphs, type Renderers, table } from './layout.ts';

export const ONBOARDING_RENDERERS: Renderers<keyof typeof ONBOARDING_ANSWERS> = {
  'dory-cli-onboard/1': ({ steps, complete }) =>
    paragraphs(
      table(
        null,
        steps.map(({ step, state, detail }) => [step, state, detail]),
      ),
      complete && 'Next: `dory source connect --kind claude-code` or `dory source add-root <folder>`.',
    ),
};

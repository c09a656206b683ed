import type { ONBOARDING_ANSWERS } from '../../src/contract/answers/onboarding.ts';
import { paragraphs, type Renderers, table } from './layout.ts';

export const ONBOARDING_RENDERERS: Renderers<keyof typeof ONBOARDING_ANSWERS> = {
  'dory-cli-onboard/1': ({ steps, owed, complete }) =>
    paragraphs(
      table(
        null,
        steps.map(({ step, state, detail }) => [step, state, detail]),
      ),
      owed.length > 0 &&
        table(
          null,
          owed.map(({ why }) => ['To do', why]),
        ),
      complete &&
        (steps.some(({ step }) => step === 'source')
          ? 'Next: `dory wait memory`, then `dory recall "<question>"`.'
          : 'Next: `dory source connect --kind claude-code` or `dory source add-root <folder>`.'),
    ),
};

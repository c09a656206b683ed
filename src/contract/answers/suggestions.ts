import { z } from 'zod';
import { REVIEWS } from '../labels.ts';
import { atom, count, reach, words } from './fields.ts';

export const SUGGESTION_ANSWERS = {
  'dory-cli-suggestions/1': z.object({
    disclosure_ref: z.string(),
    state: words(['open', 'standing', 'dismissed']),
    suggestions: z.array(
      atom.extend({
        id: z.string().describe('For `suggestion accept` and `suggestion dismiss`; the same as `atom_id`'),
        review: words(REVIEWS),
        conversations: count.describe('In how many the person said this'),
        correction: z.boolean().describe('They said it to stop or correct an assistant'),
      }),
    ),
    more: z.boolean(),
    reach,
  }),
  'dory-cli-suggestion/1': z.object({ review: words(REVIEWS), ids: z.array(z.string()) }),
};

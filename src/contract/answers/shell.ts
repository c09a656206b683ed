import { z } from 'zod';
import { count } from './fields.ts';

export const SHELL_ANSWERS = {
  'dory-cli-shell/1': z.object({
    login_seconds: count.describe('How long the login may last. It is 0 unless `dory shell` itself gave the proof'),
  }),
};

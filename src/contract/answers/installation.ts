import { z } from 'zod';
import { words } from './fields.ts';

export const INSTALLATION_ANSWERS = {
  'dory-cli-service/1': z.object({
    manager: words(['launchd', 'systemd']),
    file: z.string(),
    state: words(['installed', 'stale', 'not_loaded', 'absent', 'other_home', 'unavailable']),
    reason: z.string().nullable().describe('Why it is in any state but installed'),
    changed: z.boolean(),
  }),
};

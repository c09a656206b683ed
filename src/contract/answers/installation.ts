import { z } from 'zod';
import { count, time, words } from './fields.ts';

export const INSTALLATION_ANSWERS = {
  'dory-cli-service/1': z.object({
    manager: words(['launchd', 'systemd']),
    file: z.string(),
    state: words(['installed', 'stale', 'not_loaded', 'absent', 'other_home', 'unavailable']),
    reason: z.string().nullable().describe('Why it is in any state but installed'),
    changed: z.boolean(),
  }),
  'dev.dory.corporate-connectivity.status/1': z.object({
    schema: z.literal('dev.dory.corporate-connectivity.status'),
    version: z.literal(1),
    state: words(['disabled', 'planned', 'applied']),
    proxy: z.string().nullable().describe('Without its login'),
    proxy_has_login: z.boolean(),
    no_proxy: z.array(z.string()),
    authorities: z.array(z.object({ id: z.string().describe('SHA-256'), subject: z.string(), expires_at: time })),
    dns_servers: z.array(z.string()),
    probes: z.array(
      z.object({
        purpose: z.string(),
        origin: z.string(),
        route: words(['direct', 'proxy']),
        result: words(['not_probed', 'reached', 'failed']),
        cause: z.string().nullable().describe('Such as ECONNREFUSED, or PROXY_407'),
      }),
    ),
  }),
  'dory-cli-update/1': z.object({
    state: words(['none', 'running', 'done', 'failed', 'rolled_back']).describe('failed: nothing was replaced'),
    stage: words(['install', 'restart']).nullable(),
    package: z.string().nullable(),
    from_version: z.string().nullable(),
    to_version: z.string().nullable(),
    backup_id: z.string().nullable(),
    pid: count.nullable().describe('The process that does the work'),
    detail: z.string().nullable(),
  }),
  'dory-cli-uninstall/1': z.object({
    assistants: z.array(z.string()),
    projections: count,
    service: z.boolean().describe('Whether there was one to remove'),
    erased: z.boolean(),
    kept: z.boolean().describe('Whether a store is left in the home'),
    home: z.string(),
    left: z.array(z.string()).describe('What could not be undone, and why'),
    notes: z.array(z.string()),
  }),
};

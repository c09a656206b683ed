import type { DaemonVerb } from '../contract/verb-table.ts';
import { APP_HANDLERS } from './app.ts';
import { BACKUP_HANDLERS } from './backups.ts';
import { CONSENT_HANDLERS } from './consent.ts';
import { CONTINUITY_HANDLERS } from './continuity.ts';
import { CORRECTION_HANDLERS } from './corrections.ts';
import { DIAGNOSTIC_HANDLERS } from './diagnostics.ts';
import { ENTITY_HANDLERS } from './entities.ts';
import { EXPLANATION_HANDLERS } from './explanations.ts';
import { FORGET_HANDLERS } from './forget.ts';
import type { Handlers } from './handler.ts';
import { HOOK_HANDLERS } from './hooks.ts';
import { IMPORT_HANDLERS } from './import.ts';
import { INSTALLATION_HANDLERS } from './installation.ts';
import { KEY_HANDLERS } from './keys.ts';
import { LANE_HANDLERS } from './lanes.ts';
import { LEDGER_HANDLERS } from './ledger.ts';
import { NETWORK_HANDLERS } from './network.ts';
import { NOTE_HANDLERS } from './notes.ts';
import { OPERATION_HANDLERS } from './operations.ts';
import { PROJECTION_HANDLERS } from './projections.ts';
import { RECALL_HANDLERS } from './recall.ts';
import { REMOTE_HANDLERS } from './remote.ts';
import { RULE_HANDLERS } from './rules.ts';
import { RUN_HANDLERS } from './runs.ts';
import { SANDBOX_HANDLERS } from './sandboxes.ts';
import { SHARING_HANDLERS } from './sharing.ts';
import { SOURCE_HANDLERS } from './sources.ts';

/** Signing is the dispatcher's own work. */
export const HANDLERS: Handlers<Exclude<DaemonVerb, 'approver sign'>> = {
  ...CONSENT_HANDLERS,
  ...CORRECTION_HANDLERS,
  ...EXPLANATION_HANDLERS,
  ...FORGET_HANDLERS,
  ...HOOK_HANDLERS,
  ...PROJECTION_HANDLERS,
  ...IMPORT_HANDLERS,
  ...LEDGER_HANDLERS,
  ...NETWORK_HANDLERS,
  ...NOTE_HANDLERS,
  ...OPERATION_HANDLERS,
  ...RECALL_HANDLERS,
  ...RULE_HANDLERS,
  ...SHARING_HANDLERS,
  ...SOURCE_HANDLERS,
  ...SANDBOX_HANDLERS,
  ...REMOTE_HANDLERS,
  ...APP_HANDLERS,
  ...INSTALLATION_HANDLERS,
  ...DIAGNOSTIC_HANDLERS,
  ...CONTINUITY_HANDLERS,
  ...RUN_HANDLERS,
  ...LANE_HANDLERS,
  ...ENTITY_HANDLERS,
  ...BACKUP_HANDLERS,
  ...KEY_HANDLERS,
};

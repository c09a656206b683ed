import { APP_HANDLERS } from './app.ts';
import { BACKUP_HANDLERS, BACKUP_TAKING_HANDLERS } from './backups.ts';
import { CONSENT_HANDLERS, ENROLMENT_HANDLERS } from './consent.ts';
import { CONTINUITY_HANDLERS } from './continuity.ts';
import { CONVERSATION_HANDLERS } from './conversations.ts';
import { CORRECTION_HANDLERS } from './corrections.ts';
import { DAEMON_HANDLERS } from './daemon.ts';
import { DIAGNOSTIC_HANDLERS } from './diagnostics.ts';
import { ENTITY_HANDLERS } from './entities.ts';
import { EXPLANATION_HANDLERS } from './explanations.ts';
import { EXPORT_HANDLERS } from './export.ts';
import { FORGET_HANDLERS } from './forget.ts';
import { IMPORT_HANDLERS } from './import.ts';
import { INSTALLATION_HANDLERS } from './installation.ts';
import { KEY_HANDLERS, ROTATION_HANDLERS } from './keys.ts';
import { LANE_WORK_HANDLERS } from './lane-work.ts';
import { LANE_HANDLERS } from './lanes.ts';
import { LEDGER_HANDLERS } from './ledger.ts';
import { MACHINE_BACKUP_HANDLERS } from './machine-backups.ts';
import { MODEL_HANDLERS } from './models.ts';
import { NETWORK_HANDLERS } from './network.ts';
import { NOTE_HANDLERS } from './notes.ts';
import { PROJECTION_HANDLERS } from './projections.ts';
import { RECALL_HANDLERS } from './recall.ts';
import { CARD_HANDLERS, RECOVERY_HANDLERS } from './recovery.ts';
import { REMOTE_HANDLERS } from './remote.ts';
import { REVIEW_HANDLERS } from './review.ts';
import { RULE_HANDLERS } from './rules.ts';
import { RUN_LOG_HANDLERS } from './run-log.ts';
import { RUN_HANDLERS } from './runs.ts';
import { SANDBOX_ALLOWANCE_HANDLERS } from './sandbox-allowances.ts';
import { SANDBOX_HANDLERS } from './sandboxes.ts';
import { SHARING_HANDLERS } from './sharing.ts';
import { SHELL_HANDLERS } from './shell.ts';
import { CONNECTION_HANDLERS } from './source-connections.ts';
import { SOURCE_REPORT_HANDLERS } from './source-reports.ts';
import { SOURCE_HANDLERS } from './sources.ts';
import { STATUS_HANDLERS } from './status.ts';
import { SUGGESTION_HANDLERS } from './suggestions.ts';
import { SYNC_HANDLERS } from './sync.ts';
import { TASK_HANDLERS } from './tasks.ts';
import { WAIT_HANDLERS } from './waits.ts';
import { YIELD_HANDLERS } from './yield.ts';

/** These need no open store, so a daemon whose store is shut answers with them alone. */
export const SHUT_HANDLERS = {
  ...BACKUP_HANDLERS,
  ...CONSENT_HANDLERS,
  ...DAEMON_HANDLERS,
  ...KEY_HANDLERS,
  ...RECOVERY_HANDLERS,
};

export const HANDLERS = {
  ...SHUT_HANDLERS,
  ...APP_HANDLERS,
  ...BACKUP_TAKING_HANDLERS,
  ...CARD_HANDLERS,
  ...CONNECTION_HANDLERS,
  ...CONTINUITY_HANDLERS,
  ...CONVERSATION_HANDLERS,
  ...SUGGESTION_HANDLERS,
  ...CORRECTION_HANDLERS,
  ...DIAGNOSTIC_HANDLERS,
  ...ENROLMENT_HANDLERS,
  ...ENTITY_HANDLERS,
  ...EXPLANATION_HANDLERS,
  ...EXPORT_HANDLERS,
  ...FORGET_HANDLERS,
  ...IMPORT_HANDLERS,
  ...INSTALLATION_HANDLERS,
  ...LANE_HANDLERS,
  ...LANE_WORK_HANDLERS,
  ...LEDGER_HANDLERS,
  ...MACHINE_BACKUP_HANDLERS,
  ...MODEL_HANDLERS,
  ...NETWORK_HANDLERS,
  ...NOTE_HANDLERS,
  ...PROJECTION_HANDLERS,
  ...RECALL_HANDLERS,
  ...REMOTE_HANDLERS,
  ...REVIEW_HANDLERS,
  ...ROTATION_HANDLERS,
  ...RULE_HANDLERS,
  ...RUN_HANDLERS,
  ...RUN_LOG_HANDLERS,
  ...SANDBOX_ALLOWANCE_HANDLERS,
  ...SANDBOX_HANDLERS,
  ...SHARING_HANDLERS,
  ...SHELL_HANDLERS,
  ...SOURCE_HANDLERS,
  ...SOURCE_REPORT_HANDLERS,
  ...STATUS_HANDLERS,
  ...SYNC_HANDLERS,
  ...TASK_HANDLERS,
  ...WAIT_HANDLERS,
  ...YIELD_HANDLERS,
};

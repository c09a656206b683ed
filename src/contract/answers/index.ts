// Import only types from this folder in code that ships: zod would double the start-up time of the CLI.
import type { z } from 'zod';
import { APP_ANSWERS } from './app.ts';
import { BACKUP_ANSWERS } from './backups.ts';
import { CONSENT_ANSWERS } from './consent.ts';
import { CONTINUITY_ANSWERS } from './continuity.ts';
import { CONVERSATION_ANSWERS } from './conversations.ts';
import { DIAGNOSTIC_ANSWERS } from './diagnostics.ts';
import { ENTITY_ANSWERS } from './entities.ts';
import { GATE_ANSWERS } from './gate.ts';
import { HOOK_ANSWERS } from './hooks.ts';
import { IMPORT_ANSWERS } from './imports.ts';
import { INSTALLATION_ANSWERS } from './installation.ts';
import { KEY_ANSWERS } from './keys.ts';
import { LANE_ANSWERS } from './lanes.ts';
import { MACHINE_BACKUP_ANSWERS } from './machine-backups.ts';
import { ONBOARDING_ANSWERS } from './onboarding.ts';
import { OPERATION_ANSWERS } from './operations.ts';
import { PROJECTION_ANSWERS } from './projections.ts';
import { READING_ANSWERS } from './reading.ts';
import { REMOTE_ANSWERS } from './remote.ts';
import { RUN_ANSWERS } from './runs.ts';
import { SANDBOX_ANSWERS } from './sandboxes.ts';
import { SETUP_ANSWERS } from './setup.ts';
import { SHELL_ANSWERS } from './shell.ts';
import { SOURCE_ANSWERS } from './sources.ts';
import { SUGGESTION_ANSWERS } from './suggestions.ts';
import { SYNC_ANSWERS } from './sync.ts';

/** Each answer's fields by contract, without the `contract` field that all of them carry. */
export const ANSWER_SCHEMAS = {
  ...READING_ANSWERS,
  ...GATE_ANSWERS,
  ...PROJECTION_ANSWERS,
  ...HOOK_ANSWERS,
  ...SETUP_ANSWERS,
  ...SOURCE_ANSWERS,
  ...CONSENT_ANSWERS,
  ...OPERATION_ANSWERS,
  ...ONBOARDING_ANSWERS,
  ...KEY_ANSWERS,
  ...BACKUP_ANSWERS,
  ...IMPORT_ANSWERS,
  ...ENTITY_ANSWERS,
  ...LANE_ANSWERS,
  ...RUN_ANSWERS,
  ...CONTINUITY_ANSWERS,
  ...CONVERSATION_ANSWERS,
  ...SUGGESTION_ANSWERS,
  ...DIAGNOSTIC_ANSWERS,
  ...INSTALLATION_ANSWERS,
  ...APP_ANSWERS,
  ...SHELL_ANSWERS,
  ...REMOTE_ANSWERS,
  ...SYNC_ANSWERS,
  ...SANDBOX_ANSWERS,
  ...MACHINE_BACKUP_ANSWERS,
};

export type Contract = keyof typeof ANSWER_SCHEMAS;
export type Answers = { [Name in Contract]: z.infer<(typeof ANSWER_SCHEMAS)[Name]> };

import type { Contract } from '../../src/contract/answers/index.ts';
import type { ErrorBody } from '../../src/contract/errors.ts';
import { commandText, plainText } from '../../src/contract/plain-text.ts';
import type { Envelope } from '../../src/contract/wire.ts';
import { APP_RENDERERS } from './app.ts';
import { BACKUP_RENDERERS } from './backups.ts';
import { CONSENT_RENDERERS } from './consent.ts';
import { CONTINUITY_RENDERERS } from './continuity.ts';
import { CONVERSATION_RENDERERS } from './conversations.ts';
import { DIAGNOSTIC_RENDERERS } from './diagnostics.ts';
import { ENTITY_RENDERERS } from './entities.ts';
import { GATE_RENDERERS } from './gate.ts';
import { IMPORT_RENDERERS } from './imports.ts';
import { INSTALLATION_RENDERERS } from './installation.ts';
import { KEY_RENDERERS } from './keys.ts';
import { LANE_RENDERERS } from './lanes.ts';
import { paragraphs, type Renderers } from './layout.ts';
import { MACHINE_BACKUP_RENDERERS } from './machine-backups.ts';
import { ONBOARDING_RENDERERS } from './onboarding.ts';
import { OPERATION_RENDERERS } from './operations.ts';
import { PROJECTION_RENDERERS } from './projections.ts';
import { READING_RENDERERS } from './reading.ts';
import { REMOTE_RENDERERS } from './remote.ts';
import { RUN_RENDERERS } from './runs.ts';
import { SANDBOX_RENDERERS } from './sandboxes.ts';
import { SETUP_RENDERERS } from './setup.ts';
import { SHELL_RENDERERS } from './shell.ts';
import { SOURCE_RENDERERS } from './sources.ts';
import { SUGGESTION_RENDERERS } from './suggestions.ts';
import { SYNC_RENDERERS } from './sync.ts';

const RENDERERS: Renderers<Contract> = {
  ...READING_RENDERERS,
  ...GATE_RENDERERS,
  ...SETUP_RENDERERS,
  ...SOURCE_RENDERERS,
  ...OPERATION_RENDERERS,
  ...ONBOARDING_RENDERERS,
  ...PROJECTION_RENDERERS,
  ...SANDBOX_RENDERERS,
  ...MACHINE_BACKUP_RENDERERS,
  ...REMOTE_RENDERERS,
  ...SYNC_RENDERERS,
  ...APP_RENDERERS,
  ...SHELL_RENDERERS,
  ...CONSENT_RENDERERS,
  ...INSTALLATION_RENDERERS,
  ...DIAGNOSTIC_RENDERERS,
  ...CONTINUITY_RENDERERS,
  ...CONVERSATION_RENDERERS,
  ...SUGGESTION_RENDERERS,
  ...RUN_RENDERERS,
  ...LANE_RENDERERS,
  ...ENTITY_RENDERERS,
  ...IMPORT_RENDERERS,
  ...BACKUP_RENDERERS,
  ...KEY_RENDERERS,
  'dory-cli-approve/1': ({ approved }) =>
    paragraphs(...approved.map(({ answer }) => renderAnswer(answer))) || 'Nothing is waiting for approval.',
  // Only the hook receives this answer, and it writes its own reply.
  'dory-hook-context/1': () => '',
};

/** Every string is made plain here, so that no renderer can hand memory text to the terminal as commands. */
function plain<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value), (_key, field) => (typeof field === 'string' ? plainText(field) : field));
}

export function renderAnswer(answer: Envelope): string {
  return RENDERERS[answer.contract as Contract](plain(answer) as never);
}

export function renderError(error: ErrorBody): string {
  const { message, code, hint, remediation, details } = plain(error);
  const preview = Array.isArray(details.preview) ? details.preview : [];
  const commands = remediation.map(({ argv }) => commandText(argv));
  const steps = commands.filter((command) => !hint?.endsWith(command)).map((command) => `Run: ${command}`);
  return [`dory: ${message} [${code}]`, ...preview, ...(hint ? [hint] : []), ...steps].join('\n');
}

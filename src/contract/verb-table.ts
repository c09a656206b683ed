import type { Answers } from './answers/index.ts';
import type { Effect } from './effects.ts';
import { DoryError } from './errors.ts';
import { type Parameter, readValues, spelling, type Values } from './parameters.ts';
import type { Verb } from './verb.ts';
import { APP_VERBS } from './verbs/app.ts';
import { BACKUP_VERBS } from './verbs/backups.ts';
import { CONSENT_VERBS } from './verbs/consent.ts';
import { CONTINUITY_VERBS } from './verbs/continuity.ts';
import { CONVERSATION_VERBS } from './verbs/conversations.ts';
import { DIAGNOSTIC_VERBS } from './verbs/diagnostics.ts';
import { ENTITY_VERBS } from './verbs/entities.ts';
import { GATE_VERBS } from './verbs/gate.ts';
import { HOOK_VERBS } from './verbs/hooks.ts';
import { IMPORT_VERBS } from './verbs/imports.ts';
import { INSTALLATION_VERBS } from './verbs/installation.ts';
import { KEY_VERBS } from './verbs/keys.ts';
import { LANE_VERBS } from './verbs/lanes.ts';
import { MACHINE_BACKUP_VERBS } from './verbs/machine-backups.ts';
import { MCP_VERBS } from './verbs/mcp.ts';
import { ONBOARDING_VERBS } from './verbs/onboarding.ts';
import { OPERATION_VERBS } from './verbs/operations.ts';
import { PROJECTION_VERBS } from './verbs/projections.ts';
import { READING_VERBS } from './verbs/reading.ts';
import { REMOTE_VERBS } from './verbs/remote.ts';
import { RUN_VERBS } from './verbs/runs.ts';
import { SANDBOX_VERBS } from './verbs/sandboxes.ts';
import { SETUP_VERBS } from './verbs/setup.ts';
import { SHELL_VERBS } from './verbs/shell.ts';
import { SOURCE_VERBS } from './verbs/sources.ts';
import { SUGGESTION_VERBS } from './verbs/suggestions.ts';
import { SYNC_VERBS } from './verbs/sync.ts';

/** The sections of help, in order. */
export const VERB_GROUPS = {
  'Set up': { ...ONBOARDING_VERBS, ...SETUP_VERBS, ...MCP_VERBS, ...PROJECTION_VERBS, ...HOOK_VERBS },
  'Connect sources': { ...SOURCE_VERBS, ...IMPORT_VERBS },
  'Ask and inspect': { ...READING_VERBS, ...SHELL_VERBS, ...APP_VERBS, ...ENTITY_VERBS, ...RUN_VERBS },
  'Carry work on': { ...CONVERSATION_VERBS, ...CONTINUITY_VERBS, ...SUGGESTION_VERBS },
  'Use a language model': LANE_VERBS,
  'Decide what is said': GATE_VERBS,
  'Keep machines in step': SYNC_VERBS,
  'Reach memory from elsewhere': REMOTE_VERBS,
  'Confine an agent': { ...SANDBOX_VERBS, ...MACHINE_BACKUP_VERBS },
  Approve: CONSENT_VERBS,
  'Keys and backups': { ...KEY_VERBS, ...BACKUP_VERBS },
  Operate: { ...OPERATION_VERBS, ...DIAGNOSTIC_VERBS, ...INSTALLATION_VERBS },
} as const;

type Merged<Union> = (Union extends unknown ? (part: Union) => void : never) extends (whole: infer Whole) => void
  ? Whole
  : never;
type Table = Merged<(typeof VERB_GROUPS)[keyof typeof VERB_GROUPS]>;

export type VerbName = keyof Table;
export type ClientVerb = { [Name in VerbName]: Table[Name]['runs'] extends 'client' ? Name : never }[VerbName];
export type DaemonVerb = Exclude<VerbName, ClientVerb>;
/** The daemon's verbs that are always, or unless they narrow, an intent. */
export type ApprovedVerb = {
  [Name in DaemonVerb]: Table[Name]['effect'] extends 'read' | 'narrow' | 'install' ? never : Name;
}[DaemonVerb];
export type ShutVerb = { [Name in DaemonVerb]: Table[Name] extends { whileShut: string } ? Name : never }[DaemonVerb];

export type Input<Name extends VerbName> = Values<Table[Name]['parameters']>;
export type Answer<Name extends VerbName> = Answers[NonNullable<Table[Name]['answer']>];

/** The one table from which the commands, help, schemas and the daemon's authorisation derive. */
export const VERBS: Readonly<Record<VerbName, Verb>> = Object.assign({}, ...Object.values(VERB_GROUPS));

export function isVerb(name: string): name is VerbName {
  return Object.hasOwn(VERBS, name);
}

/** The verbs that can be typed. */
export const COMMANDS: readonly VerbName[] = (Object.keys(VERBS) as VerbName[]).filter(
  (name) => VERBS[name].runs !== 'internal',
);

export function readInput<Name extends VerbName>(
  name: Name,
  given: Record<string, unknown>,
  spell: typeof spelling = spelling,
): Input<Name> {
  const { parameters, oneOf } = VERBS[name];
  const input = readValues(parameters, given, spell);
  if (oneOf && oneOf.filter((key) => input[key]).length !== 1) {
    const spelled = oneOf.map((key) => spell(key, parameters[key] as Parameter));
    throw new DoryError('CLI_USAGE', `Give exactly one of ${spelled.join(', ')}.`);
  }
  return input as Input<Name>;
}

export function effectOf(name: VerbName, input: Record<string, unknown>): Effect {
  const { parameters, effect } = VERBS[name];
  return Object.entries(parameters).find(([key, parameter]) => parameter.effect && input[key])?.[1].effect ?? effect;
}

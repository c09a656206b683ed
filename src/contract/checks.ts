export const NO_CONTAINERS =
  'Dory has no containers. Its engine is the daemon, doryd, and its machines are kept sandboxes.';

/** The stages of `dory readiness`, in order, each with the checks of `dory doctor` that decide it. */
export const STAGES = {
  service: ['service'],
  socket: ['daemon'],
  key: ['protection', 'approver', 'recovery'],
  store: ['store', 'disk', 'clock', 'backup', 'ledger'],
  index: ['index'],
  model: ['model'],
  sources: ['sources', 'watchers'],
  assistants: ['launcher', 'config', 'owed', 'recall'],
} as const;

const UNSTAGED = ['node', 'descriptors', 'mac', 'sync', 'containers'] as const;

export type Check = (typeof STAGES)[keyof typeof STAGES][number] | (typeof UNSTAGED)[number];
export const CHECKS: readonly Check[] = [...Object.values(STAGES).flat(), ...UNSTAGED];

/** What `dory doctor --only` takes: a check, a stage, or a group of the automation guide's. */
export const CHECK_GROUPS: Readonly<Record<string, readonly Check[]>> = {
  ...Object.fromEntries(CHECKS.map((check) => [check, [check]])),
  ...STAGES,
  resources: ['disk', 'descriptors', 'watchers'],
  api: ['daemon'],
  docker: ['containers'],
};

import { flag, path, required, text } from '../parameters.ts';
import type { Verbs } from '../verb.ts';

const SERVICE = {
  effect: 'install',
  agentMayRun: false,
  runs: 'client',
  parameters: {},
  answer: 'dory-cli-service/1',
} as const;
const NETWORK = { runs: 'daemon', answer: 'dev.dory.corporate-connectivity.status/1' } as const;
const PROFILE = { file: required(path('profile', 'JSON with proxy, no_proxy and ca_files')) };

export const INSTALLATION_VERBS = {
  'daemon install': {
    ...SERVICE,
    summary: 'Start doryd at login, and again if it crashes',
    examples: ['daemon install'],
  },
  'daemon uninstall': {
    ...SERVICE,
    summary: 'Stop doryd and remove its login service',
    examples: ['daemon uninstall'],
  },
  'network corporate status': {
    ...NETWORK,
    summary: 'The proxy and certificates that doryd uses',
    effect: 'read',
    agentMayRun: true,
    parameters: { active: flag('Also try each destination') },
    examples: ['network corporate status'],
  },
  'network corporate plan': {
    ...NETWORK,
    summary: 'Check a network profile and show what it would do',
    effect: 'read',
    agentMayRun: true,
    parameters: PROFILE,
    examples: ['network corporate plan --file corporate-profile.json'],
  },
  'network corporate apply': {
    ...NETWORK,
    summary: "Use a profile's proxy and certificates",
    effect: 'widen',
    agentMayRun: false,
    parameters: PROFILE,
    examples: ['network corporate apply --file corporate-profile.json'],
  },
  'network corporate disable': {
    ...NETWORK,
    summary: 'Connect directly again',
    effect: 'widen',
    agentMayRun: false,
    parameters: {},
    examples: ['network corporate disable'],
  },
  update: {
    summary: 'Back up, install another build and restart; go back if it does not come up',
    effect: 'grant',
    agentMayRun: false,
    runs: 'daemon',
    prepared: true,
    parameters: {
      from: text(
        'package',
        "A release's archive; for an npm install, a tarball or a git+ URL (default: the one of the last update)",
        4096,
      ),
    },
    answer: 'dory-cli-update/1',
    waits: true,
    examples: ['update --from ./dory-0.2.0.tgz'],
  },
  'update status': {
    summary: 'How the last update ended',
    effect: 'read',
    agentMayRun: true,
    runs: 'client',
    parameters: {},
    answer: 'dory-cli-update/1',
    examples: ['update status'],
  },
  uninstall: {
    summary: 'Take Dory out of every assistant, remove its projections and service, and stop it',
    effect: 'install',
    agentMayRun: false,
    runs: 'daemon',
    prepared: true,
    parameters: { erase: { ...flag('Also erase all memory, keys and backups'), effect: 'erase' } },
    answer: 'dory-cli-uninstall/1',
    waits: true,
    examples: ['uninstall', 'uninstall --erase'],
  },
} as const satisfies Verbs;

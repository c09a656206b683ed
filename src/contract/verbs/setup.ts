import { CHECK_GROUPS } from '../checks.ts';
import { argument, assistant, flag, optionalArgument, several } from '../parameters.ts';
import type { Verbs } from '../verb.ts';

const CLIENT = { agentMayRun: true, runs: 'client' } as const;

export const SETUP_VERBS = {
  setup: {
    ...CLIENT,
    summary: 'Put Dory into an assistant, or take it out',
    effect: 'install',
    parameters: {
      assistant: optionalArgument(assistant('For example claude-code, claude-desktop, cursor, codex or gemini-cli')),
      catalogue: { ...flag('List the clients that this build knows, and how each was verified'), effect: 'read' },
      uninstall: flag('Remove exactly what setup wrote'),
      repair: flag('Show what differs from the running Dory, in this assistant or in all'),
      yes: flag('With --repair: apply it'),
    },
    answer: 'dory-cli-setup/1',
    examples: ['setup claude-code', 'setup --catalogue', 'setup --repair', 'setup codex --uninstall'],
  },
  rules: {
    ...CLIENT,
    summary: "Print an assistant's rules block, and where to paste it",
    effect: 'read',
    parameters: { assistant: argument(assistant('For example cursor')) },
    answer: 'dory-cli-rules-block/1',
    examples: ['rules cursor'],
  },
  doctor: {
    ...CLIENT,
    summary: "Check the install, and time a recall through each assistant's MCP pipe",
    effect: 'read',
    parameters: {
      only: several(Object.keys(CHECK_GROUPS), 'Only these checks or stages, like socket,store'),
      active: flag('Also read the whole ledger, the indexes and the latest backup; on a Mac, try its frameworks'),
    },
    answer: 'dory-cli-doctor/1',
    examples: ['doctor', 'doctor --only socket,store --active'],
  },
} as const satisfies Verbs;

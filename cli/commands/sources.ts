import { SOURCE_KINDS } from '../../src/contract/source-kinds.ts';
import { CONNECTABLE } from '../../src/contract/verbs/sources.ts';
import { assistantFolder } from '../../src/platform/assistant-folders.ts';
import { askWithApproval } from '../approval.ts';
import type { Commands } from '../session.ts';
import { sourceConnect } from './source-connect.ts';

export const SOURCE_COMMANDS: Commands<'source connect' | 'source discover' | 'source registry'> = {
  'source connect': sourceConnect,
  'source registry': async () => ({ answer: { contract: 'dory-cli-source-registry/1', kinds: SOURCE_KINDS } }),
  async 'source discover'(session, input) {
    // The daemon may not share the variables that move an assistant's folder.
    const usual = CONNECTABLE.map((kind) => assistantFolder(kind, { HOME: process.env.HOME }));
    const moved = CONNECTABLE.map((kind) => assistantFolder(kind)).filter((folder) => !usual.includes(folder));
    const places = [...moved, ...(input.in ?? [])];
    return { answer: await askWithApproval(session, 'source discover', places.length > 0 ? { in: places } : {}) };
  },
};

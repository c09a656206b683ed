import type { Answers } from '../../src/contract/answers/index.ts';
import { DoryError } from '../../src/contract/errors.ts';
import {
  CONNECTABLE,
  connecting,
  type FoundKind,
  isService,
  READ_KINDS,
  traitsOf,
} from '../../src/contract/source-kinds.ts';
import type { Answer } from '../../src/contract/verb-table.ts';
import type { Envelope } from '../../src/contract/wire.ts';
import { assistantFolder, editorStoreOf } from '../../src/platform/assistant-folders.ts';
import { askWithApproval } from '../approval.ts';
import type { Command, Commands } from '../session.ts';

/** The assistant's folder comes from the caller's variables, which the daemon may not share. */
const sourceConnect: Command<'source connect'> = async (session, input) => {
  const { kind } = input;
  const usual = isService(kind) ? {} : { path: assistantFolder(kind), editorStore: editorStoreOf(kind) };
  try {
    return {
      answer: await askWithApproval(session, 'source connect', { ...usual, ...input }),
    };
  } catch (error) {
    if (!(error instanceof DoryError) || !error.body.human_action) throw error;
    const action = error.body.human_action;
    const poll = {
      argv: action.next_step,
      interval_ms: action.poll_interval * 1000,
      expires_in_ms: action.expires_in * 1000,
    };
    const answer: Envelope & Answers['dory-cli-doorbell/1'] = {
      contract: 'dory-cli-doorbell/1',
      human_action: { ...action, verification_url: action.url, poll },
    };
    return { answer, error };
  }
};

function registered(kind: FoundKind): Answer<'source registry'>['kinds'][number] {
  const { reads = '', needs = '', containedAs } = traitsOf(kind);
  const path = kind === 'folder' ? '<folder>' : kind === 'import' ? '<file>' : '';
  return {
    kind,
    reads,
    needs,
    contained_by_default: containedAs !== undefined,
    argv: ['dory', ...connecting({ kind, path })],
  };
}

export const SOURCE_COMMANDS: Commands<'source connect' | 'source discover' | 'source registry'> = {
  'source connect': sourceConnect,
  'source registry': async () => ({
    answer: { contract: 'dory-cli-source-registry/1', kinds: READ_KINDS.map(registered) },
  }),
  async 'source discover'(session, input) {
    // The daemon may not share the variables that move an assistant's folder.
    const usual = CONNECTABLE.map((kind) => assistantFolder(kind, { HOME: process.env.HOME }));
    const moved = CONNECTABLE.map((kind) => assistantFolder(kind)).filter((folder) => !usual.includes(folder));
    const places = [...moved, ...(input.in ?? [])];
    return { answer: await askWithApproval(session, 'source discover', places.length > 0 ? { in: places } : {}) };
  },
};

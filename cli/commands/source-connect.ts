import type { Answers } from '../../src/contract/answers/index.ts';
import { DoryError } from '../../src/contract/errors.ts';
import type { Envelope } from '../../src/contract/wire.ts';
import { assistantFolder, cursorStore } from '../../src/platform/assistant-folders.ts';
import { askWithApproval } from '../approval.ts';
import type { Command } from '../session.ts';

/** The assistant's folder comes from the caller's variables, which the daemon may not share. */
export const sourceConnect: Command<'source connect'> = async (session, input) => {
  const { kind } = input;
  const usual =
    kind === 'notion' ? {} : { path: assistantFolder(kind), ...(kind === 'cursor' && { editorStore: cursorStore() }) };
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

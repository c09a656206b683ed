import { UNNAMED_CONVERSATION } from '../contract/wire.ts';
import type { Core } from '../daemon/services.ts';
import type { Audience } from '../gate/audience.ts';
import { ReaderThread } from './reading/reader-thread.ts';

/**
 * Whether the audience's own tools have been at a contained path in this conversation, as far as a connected
 * transcript shows. One that is there and cannot be read counts as a yes.
 */
export async function hasTouchedContained({ memory }: Core, { names, conversation }: Audience): Promise<boolean> {
  if (conversation === null || conversation.startsWith(UNNAMED_CONVERSATION)) return false;
  const thread = new ReaderThread();
  try {
    // Any assistant may pause a source, so pausing must not switch this off.
    for (const { kind, state, path } of memory.sources.all()) {
      if ((kind !== 'claude-code' && kind !== 'codex') || !names.includes(kind) || state === 'removed') continue;
      const reply = await thread.touched({ kind, root: path, conversation });
      const touched =
        'problem' in reply
          ? reply.problem.cause !== 'missing'
          : reply.result.some((each) => memory.places.isContainedPath(each));
      if (touched) return true;
    }
    return false;
  } finally {
    await thread.stop();
  }
}

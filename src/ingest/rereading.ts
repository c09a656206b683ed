import type { Memory } from '../memory/memory.ts';
import type { Source } from '../memory/sources.ts';
import type { Store } from '../store/store.ts';
import { scrubPassage } from '../text/secrets/scrub.ts';
import { type Draft, voiced } from './drafts.ts';

/**
 * A passage may have been stored, reverted or erased while it still held a credential, and is known by those words.
 * This gives it the origin that it had then and leaves out what was erased, so that it does not come back as a new one.
 */
export function asFirstRead({ store, memory }: { store: Store; memory: Memory }, source: Source, draft: Draft): Draft {
  if (!draft.passages.some(({ former }) => former)) return draft;
  const stored = store.sql<{ atom: number; text: string }>('SELECT atom, text FROM passages WHERE origin = ?');
  const reverted = store.sql('SELECT 1 FROM reverted_passages WHERE origin = ?');
  const passages = draft.passages.flatMap(({ former, ...passage }) => {
    if (!former) return passage;
    const held = stored.all(former.origin);
    // The file may show a context that the stored atoms did not.
    for (const { atom, text } of held)
      if (text === former.text && text !== passage.text) {
        store.write((tx) => memory.transitions.replace(tx, atom, passage.text, draft.title));
        store.flushLog();
      }
    const origin = held.length > 0 || reverted.get(former.origin) ? former.origin : passage.origin;
    const left =
      held.length > 0
        ? former.text
        : memory.forgotten.leftOf(former.text, {
            conversation: draft.conversation,
            source: source.id,
            origin: former.origin,
          });
    if (left === former.text) return { ...passage, origin };
    return left === ''
      ? []
      : { ...voiced(scrubPassage(left, draft.title, former.context)[0], draft.title, passage), origin };
  });
  return { ...draft, passages };
}

import { useEffect, useState } from 'preact/hooks';
import type { Answer } from '../src/contract/verb-table.ts';
import { ask, login } from './login.ts';

const POLL_MS = 1000;
/** Memory changes all the time while it fills, and each new look at it goes on the record. */
const MEMORY_MS = 3000;
/** A daemon that is silent for so long has stopped, or has closed the page's port because the login ran out. */
const GONE_MS = 15_000;

export type News = Omit<Answer<'page news'>, 'contract'> & { isSilent: boolean };

/**
 * Follows what changes in the daemon, which also keeps the login alive. It asks at once when `changes` rises. The
 * request says no memory, so a page that is left open adds nothing to the ledger by itself.
 */
export function useNews(changes: number): News | undefined {
  const [news, setNews] = useState<News>();
  useEffect(() => {
    const stale = new AbortController();
    let [timer, silentSince, memory] = [0, Number.NaN, { mark: '', at: Number.NEGATIVE_INFINITY }];
    const poll = async (): Promise<void> => {
      const answer = await ask('page news', {}, stale.signal).catch(() => undefined);
      if (stale.signal.aborted) return;
      const now = performance.now();
      if (answer) {
        silentSince = Number.NaN;
        if (answer.marks.memory !== memory.mark && now - memory.at >= MEMORY_MS)
          memory = { mark: answer.marks.memory, at: now };
        const next = { ...answer, marks: { ...answer.marks, memory: memory.mark }, isSilent: false };
        setNews((last) => (JSON.stringify(last) === JSON.stringify(next) ? last : next));
      } else {
        silentSince ||= now;
        if (now - silentSince > GONE_MS) return void login.dispatchEvent(new Event('ended'));
        setNews((last) => last && { ...last, isSilent: true });
      }
      timer = window.setTimeout(poll, POLL_MS);
    };
    void poll();
    return () => {
      clearTimeout(timer);
      stale.abort();
    };
  }, [changes]);
  return news;
}

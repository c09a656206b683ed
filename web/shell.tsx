import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { IntentRow } from '../src/contract/answers/consent.ts';
import { asDoryError } from '../src/contract/errors.ts';
import { plainText } from '../src/contract/plain-text.ts';
import { Approval, type Verdict } from './approval.tsx';
import { AtomDialog } from './atom.tsx';
import { type Desk, DeskContext } from './desk.ts';
import { ask, logOut } from './login.ts';
import { Approvals } from './views/approvals.tsx';
import { Disclosures } from './views/disclosures.tsx';
import { Home } from './views/home.tsx';
import { MemoryView } from './views/memory.tsx';
import { SharingView } from './views/sharing.tsx';

const VIEWS = { Home, Disclosures, Memory: MemoryView, Sharing: SharingView, Approvals };
const POLL_MS = 3000;
const NOTICE_MS = 6000;

function useRoute(): [name: keyof typeof VIEWS, subject: string | undefined] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  const [, view, subject] = hash.split('/');
  const name = Object.keys(VIEWS).find((each) => each.toLowerCase() === view) ?? 'Home';
  return [name as keyof typeof VIEWS, subject || undefined];
}

/**
 * Polls for intents and new deliveries, which also keeps the login alive. Neither request says any memory, so an open
 * page adds nothing to the ledger.
 */
function useNews(revision: number): { waiting: IntentRow[]; deliveries: number } {
  const [news, setNews] = useState({ waiting: [] as IntentRow[], latest: null as string | null, deliveries: 0 });
  useEffect(() => {
    const stale = new AbortController();
    const look = async (): Promise<void> => {
      const { intents } = await ask('approve list', {}, stale.signal);
      const latest = (await ask('ledger list', { answers: true, limit: 1 }, stale.signal)).entries[0]?.ref ?? '';
      setNews((last) => {
        const isNew = last.latest !== null && last.latest !== latest;
        return { waiting: intents, latest, deliveries: last.deliveries + Number(isNew) };
      });
    };
    const poll = (): void => void look().catch(() => {});
    const timer = setInterval(poll, POLL_MS);
    poll();
    return () => {
      clearInterval(timer);
      stale.abort();
    };
  }, [revision]);
  return news;
}

export function Shell(): JSX.Element {
  const [name, subject] = useRoute();
  const [changes, setChanges] = useState(0);
  const { waiting, deliveries } = useNews(changes);
  const [atom, setAtom] = useState<string>();
  const [approval, setApproval] = useState<{ intent: IntentRow; end(verdict: Verdict): void }>();
  const [notice, setNotice] = useState<{ text: string; failed?: true }>();
  useEffect(() => {
    const timer = notice?.failed ? undefined : setTimeout(() => setNotice(undefined), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);

  const verdictOn = (intent: IntentRow): Promise<Verdict> =>
    new Promise<Verdict>((end) => setApproval({ intent, end })).finally(() => setApproval(undefined));
  const announce = (news: typeof notice): void => {
    setNotice(news);
    setChanges((count) => count + 1);
  };
  const approved = async (failure: unknown): Promise<boolean> => {
    const { code, body } = asDoryError(failure);
    if (code !== 'HUMAN_ACTION_REQUIRED') throw failure;
    const intent = String(body.details.intent);
    const verdict = await verdictOn((await ask('approve list', { intent })).intents[0] as IntentRow);
    if (verdict === 'left') await ask('approve decline', { intent }).catch(() => {});
    return verdict === 'approved';
  };
  const desk: Desk = {
    revision: changes + (name === 'Home' || name === 'Disclosures' ? deliveries : 0),
    waiting,
    openAtom: setAtom,
    async review(intent) {
      const verdict = await verdictOn(intent);
      announce(verdict === 'left' ? undefined : { text: verdict === 'approved' ? 'Approved, and done.' : 'Declined.' });
    },
    async change(verb, input, done) {
      try {
        const made = await ask(verb, input).then(() => true, approved);
        announce({ text: made ? done : 'Nothing was changed.' });
        return made;
      } catch (error) {
        announce({ text: (error as Error).message, failed: true });
        return false;
      }
    },
  };

  const View = VIEWS[name];
  useEffect(() => setNotice(undefined), [name]);
  const status = (
    <div class="notices" role="status">
      {notice && <p class={notice.failed && 'failed'}>{plainText(notice.text)}</p>}
    </div>
  );
  return (
    <DeskContext.Provider value={desk}>
      <nav aria-label="Views">
        <p class="brand">
          <img src="/icon.svg" alt="" /> Dory
        </p>
        {Object.keys(VIEWS).map((each) => (
          <a key={each} href={`#/${each.toLowerCase()}`} aria-current={each === name && 'page'}>
            {each}
            {each === 'Approvals' && waiting.length > 0 && <span class="badge">{waiting.length}</span>}
          </a>
        ))}
        <button type="button" class="quiet" onClick={logOut}>
          Lock this page
        </button>
      </nav>
      <main tabIndex={-1}>
        <h1>{name}</h1>
        <View subject={subject} />
      </main>
      {atom && <AtomDialog id={atom} onClose={() => setAtom(undefined)} status={status} />}
      {approval && <Approval intent={approval.intent} onEnd={approval.end} />}
      {!atom && status}
    </DeskContext.Provider>
  );
}

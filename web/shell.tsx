import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { IntentRow } from '../src/contract/answers/consent.ts';
import { asDoryError } from '../src/contract/errors.ts';
import { Approval, type Ending } from './approval.tsx';
import { AtomDialog } from './atom.tsx';
import { type Desk, DeskContext } from './desk.ts';
import { ask, logOut } from './login.ts';
import { useNews } from './news.ts';
import { Failure, Message } from './parts.tsx';
import { Approvals } from './views/approvals.tsx';
import { Conversations } from './views/conversations.tsx';
import { Disclosures } from './views/disclosures.tsx';
import { Home } from './views/home.tsx';
import { MemoryView } from './views/memory.tsx';
import { Review } from './views/review.tsx';
import { SharingView } from './views/sharing.tsx';

const VIEWS = { Home, Review, Conversations, Memory: MemoryView, Disclosures, Sharing: SharingView, Approvals };
const NOTICE_MS = 8000;
const VERDICTS = { approved: 'Approved, and done.', declined: 'Declined.' };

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

export function Shell(): JSX.Element {
  const [name, subject] = useRoute();
  const [changes, setChanges] = useState(0);
  const news = useNews(changes);
  const [atom, setAtom] = useState<string>();
  const [approval, setApproval] = useState<{ intent: IntentRow; end(ending: Ending): void }>();
  const [notice, setNotice] = useState<{ text: string; failed?: true }>();
  const queue = useRef({ last: Promise.resolve<unknown>(undefined), asked: new Set<string>() }).current;
  useEffect(() => {
    const timer = notice?.failed ? undefined : setTimeout(() => setNotice(undefined), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);
  useEffect(() => {
    setNotice(undefined);
    scrollTo(0, 0);
  }, [name, subject]);
  if (!news) return <main class="locked loading">Waiting for Dory…</main>;

  const endingOf = (intent: IntentRow): Promise<Ending> =>
    new Promise<Ending>((end) => setApproval({ intent, end })).finally(() => setApproval(undefined));
  const announce = (told: typeof notice): void => {
    setNotice(told);
    setChanges((count) => count + 1);
  };
  const approved = async (failure: unknown): Promise<unknown> => {
    const { code, body } = asDoryError(failure);
    if (code !== 'HUMAN_ACTION_REQUIRED') throw failure;
    const intent = String(body.details.intent);
    const { verdict, answer } = await endingOf((await ask('approve list', { intent })).intents[0] as IntentRow);
    if (verdict === 'left') await ask('approve decline', { intent }).catch(() => {});
    return answer;
  };
  const make: Desk['change'] = async (verb, input, done) => {
    try {
      const answer = (await ask(verb, input).catch(approved)) as
        | Awaited<ReturnType<typeof ask<typeof verb>>>
        | undefined;
      announce({ text: !answer ? 'Nothing was changed.' : typeof done === 'string' ? done : await done(answer) });
      return answer;
    } catch (error) {
      announce({ text: (error as Error).message, failed: true });
      return undefined;
    }
  };
  const desk: Desk = {
    ...{ news, changes, openAtom: setAtom },
    tell: (text) => setNotice({ text }),
    async review(intent) {
      const { verdict } = await endingOf(intent);
      announce(verdict === 'left' ? undefined : { text: VERDICTS[verdict] });
    },
    // Changes are made in the order of their clicks, and one that is under way is not asked for again.
    async change(verb, input, done) {
      const key = JSON.stringify([verb, input]);
      if (queue.asked.has(key)) return undefined;
      queue.asked.add(key);
      const made = queue.last.then(() => make(verb, input, done)).finally(() => queue.asked.delete(key));
      queue.last = made;
      return made;
    },
  };

  const View = VIEWS[name];
  const status = (
    <div class="notices" role="status">
      {notice && (
        <p class={notice.failed && 'failed'}>
          <Message text={notice.text} />
        </p>
      )}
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
            {each === 'Approvals' && news.intents.length > 0 && <span class="badge">{news.intents.length}</span>}
          </a>
        ))}
        <button type="button" class="quiet" onClick={logOut}>
          Lock this page
        </button>
      </nav>
      <main tabIndex={-1}>
        <h1>{name}</h1>
        {news.isSilent && <Failure text="Dory is not answering, so this may be out of date. Trying again…" />}
        <View subject={subject} />
      </main>
      {atom && <AtomDialog id={atom} onClose={() => setAtom(undefined)} status={status} />}
      {approval && <Approval key={approval.intent.intent} intent={approval.intent} onEnd={approval.end} />}
      {!atom && status}
    </DeskContext.Provider>
  );
}

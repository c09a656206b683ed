import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { IntentRow } from '../src/contract/answers/consent.ts';
import type { Effect } from '../src/contract/effects.ts';
import { asDoryError } from '../src/contract/errors.ts';
import { isVerb, VERBS } from '../src/contract/verb-table.ts';
import { submitted, useAnswer } from './desk.ts';
import { ask } from './login.ts';
import { Dialog, Failure, Shown } from './parts.tsx';
import { inPageWords } from './words.ts';

const EFFECT_TITLES: Partial<Record<Effect, string>> = {
  widen: 'Let Dory say or do more',
  grant: 'Let Dory take in more',
  spend: 'Spend tokens',
  erase: 'Erase for good',
  reveal: 'Show what is withheld',
};

/** These are signed like a widening, whichever way they go. */
const VERB_TITLES: Record<string, string> = { correct: 'Correct a memory', tighten: 'Hold more back' };
const POLL_MS = 1000;

export function titleOf({ verb, effect }: IntentRow): string {
  return VERB_TITLES[verb] ?? EFFECT_TITLES[effect] ?? 'Approve';
}

export function Summary({ intent }: { intent: IntentRow }): JSX.Element {
  const { answer, failure } = useAnswer('approver review', { intents: [intent.intent] });
  return (
    <ul class="summary">
      {intent.summary.map((line) => (
        <li key={line}>{inPageWords(line)}</li>
      ))}
      {answer?.details[0]?.map((line) => (
        <li key={line}>
          <strong>{inPageWords(line)}</strong>
        </li>
      ))}
      {!answer && !failure && <li>Working out what this concerns…</li>}
    </ul>
  );
}

export interface Ending {
  verdict: 'approved' | 'declined' | 'left';
  /** The approved verb's own. */
  answer?: unknown;
}

/** Why the request can no longer be answered: it has expired, has failed, or was answered elsewhere. */
function useLapse({ intent }: IntentRow, isBusy: boolean): string | undefined {
  const [lapse, setLapse] = useState<string>();
  useEffect(() => {
    if (isBusy) return;
    const stale = new AbortController();
    const look = (): Promise<unknown> =>
      ask('approve list', { intent }, stale.signal).catch((error: unknown) => {
        const { code, message } = asDoryError(error);
        if (code.startsWith('INTENT_')) setLapse(message);
      });
    const timer = setInterval(look, POLL_MS);
    void look();
    return () => {
      clearInterval(timer);
      stale.abort();
    };
  }, [intent, isBusy]);
  return lapse;
}

/** The login is no proof: each change is signed with the passphrase or a touch, as at a terminal. */
export function Approval({ intent, onEnd }: { intent: IntentRow; onEnd(ending: Ending): void }): JSX.Element {
  const status = useAnswer('approver status', {});
  const [failure, setFailure] = useState('');
  const [busy, setBusy] = useState(false);
  const lapse = useLapse(intent, busy);
  const field = useRef<HTMLInputElement>(null);
  const attempt = (answering: () => Promise<Ending>): void => {
    if (busy) return;
    setBusy(true);
    setFailure('');
    answering().then(onEnd, (error: Error) => {
      setFailure(error.message);
      setBusy(false);
      field.current?.focus();
    });
  };
  const approve = (event: Event): void => {
    const { passphrase, secret } = submitted(event);
    const secrets = secret ? [secret.trim()] : [];
    if (field.current) field.current.value = '';
    attempt(async () => {
      const { approved } = await ask('approver sign', { intents: [intent.intent], passphrase, secrets });
      return { verdict: 'approved', answer: approved[0]?.answer };
    });
  };
  const decline = (): void =>
    attempt(() => ask('approve decline', { intent: intent.intent }).then(() => ({ verdict: 'declined' })));
  // Its answer goes to whoever gives the proof and is never given again, and the page has no place for it.
  const needsTerminal = intent.effect === 'reveal' || (isVerb(intent.verb) && VERBS[intent.verb].reopensStore);

  return (
    <Dialog title={titleOf(intent)} onClose={() => onEnd({ verdict: 'left' })}>
      <Summary intent={intent} />
      {lapse && <Failure text={failure || lapse} />}
      <Shown asked={status}>
        {({ approver }) =>
          !lapse && (
            <form onSubmit={approve} ref={focusFirst}>
              {needsTerminal && (
                <p class="note">
                  This page cannot show the answer. At a terminal, run <code>dory approve {intent.intent}</code>
                </p>
              )}
              {!needsTerminal && intent.needs_secret && (
                <label class="field">
                  <span>Paste {intent.needs_secret}</span>
                  <input name="secret" type="password" autocomplete="off" required />
                </label>
              )}
              {!needsTerminal && approver === 'passphrase' && (
                <label class="field">
                  <span>Your Dory passphrase</span>
                  <input ref={field} name="passphrase" type="password" autocomplete="off" required />
                </label>
              )}
              {failure && <Failure text={failure} />}
              <div class="actions">
                {!needsTerminal && (
                  <button type="submit" class={intent.effect === 'erase' ? 'danger' : 'primary'} aria-busy={busy}>
                    {approver === 'enclave' ? 'Approve with Touch ID' : 'Approve'}
                  </button>
                )}
                <button type="button" onClick={decline}>
                  Decline
                </button>
              </div>
            </form>
          )
        }
      </Shown>
    </Dialog>
  );
}

function focusFirst(form: HTMLFormElement | null): void {
  queueMicrotask(() => form?.querySelector<HTMLElement>('input, button')?.focus());
}

import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { IntentRow } from '../src/contract/answers/consent.ts';
import type { Effect } from '../src/contract/effects.ts';
import { plainText } from '../src/contract/plain-text.ts';
import { isVerb, VERBS } from '../src/contract/verb-table.ts';
import { submitted, useAnswer } from './desk.ts';
import { ask } from './login.ts';
import { Dialog, Failure, Shown } from './parts.tsx';

export const EFFECT_TITLES: Partial<Record<Effect, string>> = {
  widen: 'Let Dory say or do more',
  grant: 'Let Dory take in more',
  spend: 'Spend tokens',
  erase: 'Erase for good',
  reveal: 'Show what is withheld',
};

export function Summary({ intent }: { intent: IntentRow }): JSX.Element {
  const { answer, failure } = useAnswer('approver review', { intents: [intent.intent] });
  return (
    <ul class="summary">
      {intent.summary.map((line) => (
        <li key={line}>{plainText(line)}</li>
      ))}
      {answer?.details[0]?.map((line) => (
        <li key={line}>
          <strong>{plainText(line)}</strong>
        </li>
      ))}
      {!answer && <li>{failure ?? 'Working out what this concerns…'}</li>}
    </ul>
  );
}

export type Verdict = 'approved' | 'declined' | 'left';

/** The login is no proof: each change is signed with the passphrase or a touch, as at a terminal. */
export function Approval({ intent, onEnd }: { intent: IntentRow; onEnd(verdict: Verdict): void }): JSX.Element {
  const status = useAnswer('approver status', {});
  const [failure, setFailure] = useState('');
  const [busy, setBusy] = useState(false);
  const attempt = (answering: Promise<unknown>, verdict: Verdict): void => {
    setBusy(true);
    setFailure('');
    answering.then(
      () => onEnd(verdict),
      (error: Error) => {
        setFailure(error.message);
        setBusy(false);
      },
    );
  };
  const approve = (event: Event): void => {
    const { passphrase, secret } = submitted(event);
    const secrets = secret ? [secret.trim()] : [];
    if (!busy) attempt(ask('approver sign', { intents: [intent.intent], passphrase, secrets }), 'approved');
  };
  const decline = (): void => attempt(ask('approve decline', { intent: intent.intent }), 'declined');
  // Its answer goes to whoever gives the proof and is never given again, and the page has no place for it.
  const needsTerminal = intent.effect === 'reveal' || (isVerb(intent.verb) && VERBS[intent.verb].reopensStore);

  return (
    <Dialog title={EFFECT_TITLES[intent.effect] ?? 'Approve'} onClose={() => onEnd('left')}>
      <Summary intent={intent} />
      <Shown asked={status}>
        {({ approver }) => (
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
                <input name="passphrase" type="password" autocomplete="off" required />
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
        )}
      </Shown>
    </Dialog>
  );
}

function focusFirst(form: HTMLFormElement | null): void {
  queueMicrotask(() => form?.querySelector<HTMLElement>('input, button')?.focus());
}

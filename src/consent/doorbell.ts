import type { IntentRow } from '../contract/answers/consent.ts';
import { anyoneRuns, DoryError, personRuns } from '../contract/errors.ts';
import { iso } from '../platform/clock.ts';
import { changeOf, type Intent } from './intents.ts';

const POLL_SECONDS = 2;

export function intentRow(intent: Intent): IntentRow {
  const { summary, preview, secret, caller } = changeOf(intent);
  return {
    intent: intent.id,
    url: `dory://approve/${intent.id}`,
    verb: intent.verb,
    effect: intent.effect,
    asked_by: [...new Set([caller.assistant, ...caller.signs])].join(' in '),
    summary: [...summary, ...preview],
    needs_secret: secret,
    expires_at: iso(intent.expiresAt),
  };
}

/** Exit 4: what to hand the person, and how to wait for their answer. */
export function doorbell(intent: Intent, now: number): DoryError {
  const row = intentRow(intent);
  const wait = anyoneRuns('read', 'approve', 'wait', intent.id, '--json');
  const running = intent.state === 'running';
  return new DoryError(
    'HUMAN_ACTION_REQUIRED',
    running ? 'The person approved, and it is still being carried out.' : "This needs the person's approval.",
    {
      hint: running ? 'Wait again.' : `Ask them to run: dory approve ${intent.id}`,
      remediation: running ? [wait] : [personRuns(intent.effect, 'approve', intent.id), wait],
      human_action: {
        kind: 'approve',
        url: row.url,
        expires_in: Math.max(0, Math.ceil((intent.expiresAt - now) / 1000)),
        poll_interval: POLL_SECONDS,
        next_step: wait.argv,
      },
      details: {
        intent: row.intent,
        verb: row.verb,
        effect: row.effect,
        state: intent.state,
        preview: changeOf(intent).preview,
      },
    },
  );
}

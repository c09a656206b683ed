import type { JSX } from 'preact';
import { Summary, titleOf } from '../approval.tsx';
import { useDesk } from '../desk.ts';
import { Card, Empty } from '../parts.tsx';
import { assistantTitle, timeOf } from '../words.ts';

export function Waiting({ note }: { note?: string }): JSX.Element {
  const { news, review, change } = useDesk();
  const waiting = news.intents;
  return (
    <Card title="Waiting for you" note={note}>
      {waiting.length === 0 && <Empty>Nothing needs your approval.</Empty>}
      <ul class="rows">
        {waiting.map((intent) => (
          <li key={intent.intent}>
            <div class="grow">
              <strong>{titleOf(intent)}</strong>
              <Summary intent={intent} />
              <p class="meta">
                Asked for by {assistantTitle(intent.asked_by)} · lapses at {timeOf(intent.expires_at)}
              </p>
            </div>
            <div class="actions">
              <button type="button" class="primary" onClick={() => review(intent)}>
                Approve…
              </button>
              <button type="button" onClick={() => change('approve decline', { intent: intent.intent }, 'Declined.')}>
                Decline
              </button>
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function Approvals(): JSX.Element {
  return (
    <Waiting note="An assistant can ask Dory to read or say more, but only you can allow it. A request lapses after ten minutes." />
  );
}

import type { JSX } from 'preact';
import { machineText } from '../../src/contract/sync-words.ts';
import { useAnswer, useDesk } from '../desk.ts';
import { Card, Message, QuotedText, Tag } from '../parts.tsx';
import { capitalised } from '../words.ts';

function Problems({ problems }: { problems: { message: string }[] }): JSX.Element {
  return (
    <>
      {problems.map(({ message }) => (
        <p key={message}>
          <Message text={message} />
        </p>
      ))}
    </>
  );
}

export function Machines(): JSX.Element | null {
  const { change } = useDesk();
  const { answer } = useAnswer('sync status', {});
  if (!answer || answer.state === 'off') return null;
  return (
    <Card title="Your machines">
      <Problems problems={answer.problems} />
      <ul class="rows">
        {answer.machines.map((machine) => (
          <li key={machine.machine_id}>
            <div class="grow">
              <strong>
                <QuotedText text={machine.name} />
              </strong>
              <p class="meta">
                {machine.self ? 'This machine' : capitalised(machineText(machine))}
                {machine.takes === 'work' && <Tag>takes work alone</Tag>}
              </p>
              <Problems problems={machine.problems} />
            </div>
            {machine.self && (
              <button type="button" onClick={() => change('sync now', {}, 'Synced.')}>
                Sync now
              </button>
            )}
          </li>
        ))}
      </ul>
    </Card>
  );
}

import { DoryError } from '../../src/contract/errors.ts';
import { approveIntents, approvesByTouch, canApprove, pendingIntent } from '../approval.ts';
import { answerOf, type Command } from './command.ts';

export const approveCommand: Command<'approve'> = async (session, { intent, all }) => {
  if (intent && all) throw new DoryError('CLI_USAGE', 'Give an intent or --all, not both.');
  const waiting = intent
    ? [await pendingIntent(session, intent)]
    : (await session.client.ask('approve list', {})).intents;
  const [first] = waiting;
  if (!first) return { answer: answerOf('approve', { approved: [] }) };
  // Without a way to get the proof, this rings the doorbell again.
  if (!canApprove(session) && !(await approvesByTouch(session)))
    return { answer: await session.client.ask('approve wait', { intent: first.intent, forMs: 0 }) };
  if (all || waiting.length === 1) return { answer: await approveIntents(session, waiting) };
  if (!session.interactive) throw new DoryError('CLI_USAGE', 'Several intents are waiting. Name one, or give --all.');

  session.tell(
    `${waiting.length} changes are waiting. This is the oldest; \`dory approve --all\` takes them together.`,
  );
  return { answer: await approveIntents(session, [first]) };
};

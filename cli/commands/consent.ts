// The commands whose work in this process is to get the person's approval.
import { spawn } from 'node:child_process';
import { DoryError } from '../../src/contract/errors.ts';
import type { Input } from '../../src/contract/verb-table.ts';
import { approveIntents, approvesByTouch, askWithApproval, canApprove, pendingIntent } from '../approval.ts';
import { answerOf, type Command, type Commands } from '../session.ts';

export const approveCommand: Command<'approve'> = async (session, { intent, all }) => {
  if (intent && all) throw new DoryError('CLI_USAGE', 'Give an intent or --all, not both.');
  const waiting = intent
    ? [await pendingIntent(session, intent)]
    : (await session.client.ask('approve list', {})).intents;
  const [first] = waiting;
  if (!first) return { answer: answerOf('approve', { approved: [] }) };
  // Without a way to get the person's proof, waiting fails with the error that tells the caller how to ask for it.
  if (!canApprove(session) && !(await approvesByTouch(session)))
    return { answer: await session.client.ask('approve wait', { intent: first.intent, forMs: 0 }) };
  if (all || waiting.length === 1) return { answer: await approveIntents(session, waiting) };
  if (!session.interactive) throw new DoryError('CLI_USAGE', 'Several intents are waiting. Name one, or give --all.');

  session.tell(
    `${waiting.length} changes are waiting. This is the oldest; \`dory approve --all\` takes them together.`,
  );
  return { answer: await approveIntents(session, [first]) };
};

/** On a Mac the link stays out of every command line, where another program could read it and use it first. */
function openInBrowser(url: string): void {
  const onMac = process.platform === 'darwin';
  const opener = spawn(onMac ? '/usr/bin/osascript' : 'xdg-open', onMac ? [] : [url], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // The link is printed too, so a machine without a browser loses nothing.
  opener.on('error', () => {}).unref();
  opener.stdin.on('error', () => {}).end(onMac ? `open location ${JSON.stringify(url)}` : '');
}

export const app: Command<'app'> = async (session, { open, prompt }) => {
  const attended = canApprove(session) || (prompt === true && (await approvesByTouch(session)));
  const answer = await askWithApproval(session, 'app', {}, { attended });
  if (open ?? (session.interactive || prompt)) openInBrowser(answer.url);
  return { answer: answerOf('app', answer) };
};

type Change = 'task start' | 'task hold' | 'task resume' | 'task decide' | 'task learn' | 'task done';

/**
 * Records a task change as the person's own when they can approve it, unless they name an assistant or run inside one.
 */
function change<Name extends Change>(verb: Name): Command<Name> {
  return async (session, input) => {
    const { assistant } = input as Input<Change>;
    const insideAssistant = session.interactive && session.client.caller.signs.length > 0;
    const mine = canApprove(session) && assistant === undefined && !insideAssistant;
    return { answer: await askWithApproval(session, verb, { mine, ...input }) };
  };
}

export const CONTINUITY_COMMANDS: Commands<Change> = {
  'task start': change('task start'),
  'task hold': change('task hold'),
  'task resume': change('task resume'),
  'task decide': change('task decide'),
  'task learn': change('task learn'),
  'task done': change('task done'),
};

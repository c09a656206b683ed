import { spawn } from 'node:child_process';
import { approvesByTouch, askWithApproval, canApprove } from '../approval.ts';
import { answerOf, type Command } from './command.ts';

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
  const answer = await askWithApproval(session, 'app', {}, attended);
  if (open ?? (session.interactive || prompt)) openInBrowser(answer.url);
  return { answer: answerOf('app', answer) };
};

import { existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { thisCaller } from '../../src/client/caller.ts';
import { exchange } from '../../src/client/exchange.ts';
import { ASSISTANT_TRAITS, isKnownAssistant, type KnownAssistant } from '../../src/contract/assistants.ts';
import { capsuleText } from '../../src/contract/capsule-text.ts';
import type { Answer, Input } from '../../src/contract/verb-table.ts';
import { type Envelope, PROTOCOL, type Reply, type Request } from '../../src/contract/wire.ts';
import { livePid } from '../../src/platform/daemon-pid.ts';
import { doryPaths } from '../../src/platform/paths.ts';
import { eventOf, type HookEvent, readPayload, replyTo } from './event.ts';

/** The hook's deadline, counted from the start of the process. It leaves room to exit within 300 ms. */
const GIVE_UP_MS = 250;
/** The daemon gets at least this long, even on a machine so busy that Node's own start used up the deadline. */
const LEAST_MS = 150;
/** The deadline for a conversation's opening capsule, which has the person's holds. */
const OPENING_MS = 1950;
const AGAIN_MS = 40;

const NOT_LOADED =
  "Dory's memory did not load, so the person's holds, rules and earlier work are unknown here. `dory task show` tries again, and `dory doctor` says why.";

/** Whether the sender is running another assistant's hook beside its own, so that it would be answered twice. */
function isDuplicate(sender: KnownAssistant, named: string | undefined): boolean {
  const borrows = ASSISTANT_TRAITS[sender].hook?.borrows;
  if (!borrows || borrows.from !== named) return false;
  const hooks = `${process.env.HOME}/${borrows.ownFile}`;
  return existsSync(hooks) && readFileSync(hooks, 'utf8').includes(`hook --assistant ${sender}`);
}

function isIgnored(assistant: string, event: string): boolean {
  return isKnownAssistant(assistant) && ASSISTANT_TRAITS[assistant].hook?.ignoredEvent === event;
}

/** A daemon that is starting has a process before it has a socket, and one that is busy may say to come back. */
async function askUntil(socket: string, request: Request, until: number): Promise<Reply | undefined> {
  for (;;) {
    const reply = await exchange(socket, request, Math.max(1, until - Date.now())).catch(() => undefined);
    const mayMend = reply ? 'error' in reply && reply.error.code === 'DAEMON_NOT_READY' : livePid(socket) !== null;
    if (!mayMend || Date.now() + 2 * AGAIN_MS > until) return reply;
    await new Promise((resolve) => setTimeout(resolve, AGAIN_MS));
  }
}

/** Null for an event that is not Dory's to answer. */
function requestFor(event: HookEvent, named: string | undefined, until: number): Request | null {
  const { moment, prompt, failure, sender, folder, conversation } = event;
  const caller = thisCaller(named ?? sender ?? 'claude-code', 'hook');
  if (moment === null || isIgnored(caller.assistant, event.name)) return null;
  if (sender && isDuplicate(sender, named)) return null;
  return {
    protocol: PROTOCOL,
    verb: 'hook context',
    input: { moment, prompt, ...failure, until } satisfies Input<'hook context'>,
    caller: {
      ...caller,
      signs: sender ? [...caller.signs, sender] : caller.signs,
      folder: folder ?? caller.folder,
      conversation: conversation ?? caller.conversation,
    },
  };
}

function contextIn(answer: Envelope): string | undefined {
  const { disclosure_ref, lines, state } = answer as Envelope & Answer<'hook context'>;
  return disclosure_ref && lines.length > 0 ? capsuleText({ disclosure_ref, lines, state }) : undefined;
}

/** What to print for the event on standard input. It resolves in time and never rejects: a prompt must go through. */
export function answerHook(input: Input<'hook'>): Promise<string> {
  const deadline = (ms: number): number => Date.now() + Math.max(LEAST_MS, Math.floor(ms - process.uptime() * 1000));
  let until = deadline(GIVE_UP_MS);
  let event = eventOf({}, input.event);
  /** What the assistant is told if no answer comes. */
  let failing: string | undefined;
  return new Promise((resolve) => {
    let timer: NodeJS.Timeout | undefined;
    const finish = (context: string | undefined): void => {
      clearTimeout(timer);
      resolve(replyTo(event, context));
    };
    const giveUpInTime = (): void => {
      clearTimeout(timer);
      // One more turn of the event loop reads a reply that has already arrived, since the ledger records it as said.
      timer = setTimeout(() => setImmediate(() => finish(failing)), until - Date.now());
    };
    const answer = async (): Promise<string | undefined> => {
      const payload = await readPayload(process.stdin);
      if (!payload) return undefined;
      event = eventOf(payload, input.event);
      if (event.opens) until = deadline(OPENING_MS);
      const [request, { socket }] = [requestFor(event, input.assistant, until), doryPaths()];
      // Where Dory was never set up, or was removed, there is no memory to miss.
      if (!request || !existsSync(dirname(socket))) return undefined;
      if (event.opens) failing = NOT_LOADED;
      giveUpInTime();
      const reply = await (event.opens
        ? askUntil(socket, request, until)
        : exchange(socket, request, Math.max(1, until - Date.now())));
      return reply && 'answer' in reply ? contextIn(reply.answer) : failing;
    };
    giveUpInTime();
    answer().then(finish, () => finish(failing));
  });
}

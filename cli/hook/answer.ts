import { existsSync, readFileSync } from 'node:fs';
import { thisCaller } from '../../src/client/caller.ts';
import { exchange } from '../../src/client/exchange.ts';
import { ASSISTANT_TRAITS, isKnownAssistant, type KnownAssistant } from '../../src/contract/assistants.ts';
import { capsuleText } from '../../src/contract/capsule-text.ts';
import type { Answer, Input } from '../../src/contract/verb-table.ts';
import { type Envelope, PROTOCOL } from '../../src/contract/wire.ts';
import { doryPaths } from '../../src/platform/paths.ts';
import { eventOf, type HookEvent, readPayload, replyTo } from './event.ts';

/** The hook's deadline, counted from the start of the process. It leaves room to exit within 300 ms. */
const GIVE_UP_MS = 250;
/** The daemon gets at least this long, even on a machine so busy that Node's own start used up the deadline. */
const LEAST_MS = 150;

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

async function contextFor(event: HookEvent, named: string | undefined, until: number): Promise<string | undefined> {
  const { moment, prompt, failure, sender, folder, conversation } = event;
  const caller = thisCaller(named ?? sender ?? 'claude-code', 'hook');
  if (moment === null || isIgnored(caller.assistant, event.name)) return undefined;
  if (sender && isDuplicate(sender, named)) return undefined;
  const request = {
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
  const reply = await exchange(doryPaths().socket, request, Math.max(1, until - Date.now()));
  if ('error' in reply) return undefined;
  const { disclosure_ref, lines, state } = reply.answer as Envelope & Answer<'hook context'>;
  return disclosure_ref && lines.length > 0 ? capsuleText({ disclosure_ref, lines, state }) : undefined;
}

/** What to print for the event on standard input. It resolves in time and never rejects: a prompt must go through. */
export function answerHook(input: Input<'hook'>): Promise<string> {
  const patience = Math.max(LEAST_MS, Math.floor(GIVE_UP_MS - process.uptime() * 1000));
  const until = Date.now() + patience;
  let event = eventOf({}, input.event);
  return new Promise((resolve) => {
    const finish = (context?: string): void => {
      clearTimeout(timer);
      resolve(replyTo(event, context));
    };
    // One more turn of the event loop reads a reply that has already arrived, since the ledger records it as said.
    const timer = setTimeout(() => setImmediate(() => finish()), patience);
    readPayload(process.stdin)
      .then((payload) => {
        if (!payload) return undefined;
        event = eventOf(payload, input.event);
        return contextFor(event, input.assistant, until);
      })
      .then(finish, () => finish());
  });
}

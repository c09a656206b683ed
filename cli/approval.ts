import { isatty } from 'node:tty';
import { Client } from '../src/client/client.ts';
import type { IntentRow } from '../src/contract/answers/consent.ts';
import { DoryError, personRuns } from '../src/contract/errors.ts';
import { plainText } from '../src/contract/plain-text.ts';
import type { Answer, DaemonVerb, Input } from '../src/contract/verb-table.ts';
import type { Envelope } from '../src/contract/wire.ts';
import { pipedLine, pipedPassphrase, typedPassphrase, typedYes } from './passphrase.ts';
import type { CliSession } from './session.ts';

const TRIES = 3;

function show(session: CliSession, intents: IntentRow[]): void {
  for (const { verb, asked_by, summary } of intents) {
    session.tell(`\n${plainText(`${verb}, asked for by ${asked_by}`)}`);
    for (const line of summary) session.tell(`  ${plainText(line)}`);
  }
  session.tell('');
}

/** Whether this run has any way to get the person's proof. */
export function canApprove(session: CliSession): boolean {
  return session.interactive || session.flags.passphraseStdin === true;
}

/** Whether the daemon gets the proof itself, with a prompt on the Mac's screen. */
export async function approvesByTouch({ client }: CliSession): Promise<boolean> {
  return (await client.ask('approver status', {})).approver === 'enclave';
}

/** Reads a secret for each intent that needs one. It stops at the first that is not given, which the daemon reports. */
async function secretsFor(intents: IntentRow[], read: (what: string) => Promise<string | null>): Promise<string[]> {
  const secrets: string[] = [];
  for (const what of intents.flatMap(({ needs_secret }) => needs_secret ?? [])) {
    const secret = await read(what);
    if (secret === null) break;
    secrets.push(secret.trim());
  }
  return secrets;
}

async function decline({ client }: CliSession, ids: string[]): Promise<never> {
  for (const intent of ids) await client.ask('approve decline', { intent });
  throw new DoryError('INTENT_DECLINED', 'Declined. Nothing was changed.');
}

/** A terminal can be faked, so what is private is shown only for the passphrase. With nothing to add, it asks nothing. */
async function agreesToDetails(session: CliSession, intents: IntentRow[], passphrase: string): Promise<boolean> {
  const { details } = await session.client.ask('approver review', {
    intents: intents.map(({ intent }) => intent),
    passphrase,
  });
  if (details.flat().length === 0) return true;
  show(
    session,
    intents.flatMap((intent, at) => {
      const lines = details[at] ?? [];
      return lines.length > 0 ? [{ ...intent, summary: [...intent.summary.slice(0, 1), ...lines] }] : [];
    }),
  );
  return typedYes('Go ahead? [y/N] ');
}

/** Gets the person's proof for exactly these intents, and returns what they answered once carried out. */
export async function approveIntents(
  session: CliSession,
  intents: IntentRow[],
  login?: string,
): Promise<Envelope & Answer<'approve'>> {
  const ids = intents.map(({ intent }) => intent);
  if (session.interactive) show(session, intents);
  const piped = session.flags.passphraseStdin ? await pipedPassphrase(session) : undefined;
  const secrets = await secretsFor(intents, (what) =>
    isatty(0) && !piped ? typedPassphrase(`Paste ${plainText(what)} (it is not shown): `) : pipedLine(),
  );
  const sign = (passphrase?: string): ReturnType<typeof approveIntents> =>
    session.client.ask('approver sign', { intents: ids, passphrase, secrets, login });
  if (piped) {
    const answer = await session.client.ask('approver sign', {
      intents: ids,
      passphrase: piped,
      secrets,
      login,
      detailed: true,
    });
    session.details.push(...answer.approved.flatMap(({ details = [] }) => details));
    return { ...answer, approved: answer.approved.map(({ details: _apart, ...done }) => done) };
  }
  if (!session.interactive || secrets.length < intents.filter(({ needs_secret }) => needs_secret).length) return sign();
  if (await approvesByTouch(session)) {
    session.tell('Approve with Touch ID or your login password, or press Cancel to decline.');
    return sign();
  }

  for (let tries = 1; ; tries++) {
    const passphrase = await typedPassphrase('Passphrase to approve (or Enter to decline): ');
    if (passphrase === null) return decline(session, ids);
    try {
      return (await agreesToDetails(session, intents, passphrase))
        ? await sign(passphrase)
        : await decline(session, ids);
    } catch (error) {
      if (!(error instanceof DoryError) || error.code !== 'PASSPHRASE_WRONG') throw error;
      error.body.remediation = [personRuns('widen', 'approve', ...(ids.length === 1 ? ids : ['--all']))];
      if (tries === TRIES) throw error;
      session.tell(error.message);
    }
  }
}

/** Finds the pending intent with this id or link. If none is pending, the daemon's error says what became of it. */
export async function pendingIntent({ client }: CliSession, idOrUrl: string): Promise<IntentRow> {
  return (await client.ask('approve list', { intent: idOrUrl })).intents[0] as IntentRow;
}

interface Asking {
  /** Whether the person is at hand. */
  attended?: boolean;
  /** For `shell`: the secret that the approval makes a login. */
  login?: string;
}

/** Asks the daemon. If the request files an intent and the person is at hand, they are asked to approve it at once. */
export async function askWithApproval<Name extends DaemonVerb>(
  session: CliSession,
  verb: Name,
  input: Input<Name>,
  { attended = canApprove(session), login }: Asking = {},
): Promise<Envelope & Answer<Name>> {
  try {
    const { client } = session;
    return await new Client(client.socket, { ...client.caller, attended }, client.cancel, client.login).ask(
      verb,
      input,
    );
  } catch (error) {
    const filed = error instanceof DoryError && error.code === 'HUMAN_ACTION_REQUIRED' && verb !== 'approve wait';
    if (!filed || !attended) throw error;
    const intent = await pendingIntent(session, String(error.body.details.intent));
    const { approved } = await approveIntents(session, [intent], login);
    return approved[0]?.answer as Envelope & Answer<Name>;
  }
}

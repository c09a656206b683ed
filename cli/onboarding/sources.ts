import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { IntentRow } from '../../src/contract/answers/consent.ts';
import { DoryError } from '../../src/contract/errors.ts';
import { CONNECTABLE, type Connectable } from '../../src/contract/verbs/sources.ts';
import { assistantFolder } from '../../src/platform/assistant-folders.ts';
import { realPath } from '../../src/platform/repository.ts';
import { approve, pendingIntent } from '../approval.ts';
import type { Session } from '../session.ts';
import type { Onboarding, Report, Step } from './step.ts';

/** A source is named by its kind, or by the absolute path of its folder. */
function isKind(source: string): source is Connectable {
  return (CONNECTABLE as readonly string[]).includes(source);
}

/** The real path of the folder that the person typed, or null if there is none. */
export function folderNamed(given: string): string | null {
  const path = realPath(resolve(given.replace(/^~(?=\/|$)/, homedir())));
  try {
    return statSync(path).isDirectory() ? path : null;
  } catch {
    return null;
  }
}

export function sourceNamed(given: string): string {
  const source = isKind(given) ? given : folderNamed(given);
  if (source) return source;
  throw new DoryError('CLI_USAGE', `--source takes ${CONNECTABLE.join(', ')} or a folder that exists.`);
}

export function transcriptsOf(kind: Connectable): string {
  return realPath(join(assistantFolder(kind), 'projects'));
}

/** The test for sources that Dory reads already. */
export async function connected({ client }: Session): Promise<(source: string) => boolean> {
  const active = (await client.ask('source status', {})).sources.filter(({ state }) => state === 'active');
  return (source) =>
    active.some(({ kind, path }) =>
      isKind(source) ? kind === source && (path === null || path === transcriptsOf(source)) : path === source,
    );
}

/** Rings the doorbell for a source. Asking again gives the same intent. */
export async function fileIntent(session: Session, source: string, skip?: string[]): Promise<IntentRow> {
  const { client } = session;
  const error: unknown = await (isKind(source)
    ? client.ask('source connect', { kind: source, path: assistantFolder(source), skip })
    : client.ask('source add-root', { folder: source })
  ).catch((refusal: unknown) => refusal);
  if (!(error instanceof DoryError) || error.code !== 'HUMAN_ACTION_REQUIRED') throw error;
  return pendingIntent(session, String(error.body.details.intent));
}

function owing({ intent, url, summary }: IntentRow): Report {
  const owed = { step: 'source', why: summary.join(' '), argv: ['dory', 'approve', intent], url, intent };
  return { step: 'source', state: 'owed', detail: summary[0] as string, owed: [owed] };
}

/** A bare --resume waits for every source that is waiting for the person. One that they decline is an error. */
async function awaited({ session, input, until }: Onboarding): Promise<Map<string, IntentRow | undefined>> {
  const { intents } = await session.client.ask('approve list', {});
  const asked = intents.filter(({ verb }) => input.resume && /^source (connect|add-root)$/.test(verb));
  const outcomes = new Map<string, IntentRow | undefined>();
  for (const intent of input.intent ?? asked.map((row) => row.intent)) {
    const forMs = session.flags.passphraseStdin ? 0 : Math.max(0, until - Date.now());
    try {
      await session.client.ask('approve wait', { intent, forMs });
      outcomes.set(intent, undefined);
    } catch (error) {
      if (!(error instanceof DoryError) || error.code !== 'HUMAN_ACTION_REQUIRED') throw error;
      outcomes.set(intent, await pendingIntent(session, intent));
    }
  }
  return outcomes;
}

export const sourcesStep: Step = async (onboarding) => {
  const { session, input } = onboarding;
  const sources = input.source ?? [];
  if ((await session.client.ask('status', {})).approver === 'none')
    return sources.map((source) => ({
      step: 'source',
      state: 'owed',
      detail: `${source}, once there is an approver.`,
    }));

  const outcomes = await awaited(onboarding);
  const isConnected = await connected(session);
  const filed: IntentRow[] = [];
  for (const source of sources) if (!isConnected(source)) filed.push(await fileIntent(session, source));
  // A piped passphrase approves what this command line names, and nothing that another caller slipped in.
  const named = input.intent ? [...outcomes.values()].filter((row) => row !== undefined) : [];
  const signed = session.flags.passphraseStdin ? [...named, ...filed] : [];
  if (signed.length > 0) await approve(session, signed);

  const done = (detail: string): Report => ({ step: 'source', state: 'done', detail });
  const all = new Map([...outcomes, ...filed.map((row) => [row.intent, row] as const)]);
  return [
    ...sources.filter(isConnected).map((source) => done(`${source} is connected.`)),
    ...[...all].map(([intent, row]) => {
      if (!row) return done(`${intent} was approved.`);
      return signed.some((each) => each.intent === intent) ? done(row.summary.join(' ')) : owing(row);
    }),
  ];
};

// The checklist that tests, on a real Mac, that Apple's frameworks behave as Dory assumes. It uses throwaway keys only.
import type { Finding } from '../contract/answers/setup.ts';
import { asDoryError, personRuns } from '../contract/errors.ts';
import type { Answer } from '../contract/verb-table.ts';
import { type MacStep, TRIAL_ITEM } from '../contract/verbs/consent.ts';
import { loadMac } from '../platform/mac.ts';
import { failureOf } from '../platform/processes.ts';
import type { Client } from './client.ts';
import { fault, finding } from './findings/finding.ts';

export interface Person {
  tell(line: string): void;
  confirm(question: string): Promise<boolean>;
  /** Waits while the person does what they were told to. */
  allow(seconds: number): Promise<void>;
}

type Tried = Answer<'mac check'>;
type Try = (step: MacStep) => Promise<Tried>;

const STEP_MS = 120_000;
const SECONDS_TO_ACT = 10;

const ok = (detail: string): Finding => finding('mac', 'ok', detail);
const warning = (detail: string): Finding => finding('mac', 'warning', detail);
const broken = (detail: string): Finding => finding('mac', 'broken', detail);
const told = ({ result, detail }: Tried): string => detail ?? `The result was: ${result}.`;

async function session(attempt: Try): Promise<Finding> {
  const tried = await attempt('session');
  if (tried.result === 'done') return ok('doryd runs as the LaunchAgent, in the desktop session.');
  const install = personRuns('install', 'daemon', 'install');
  if (tried.result === 'not_launchd')
    return finding('mac', 'warning', 'doryd was not started by launchd, so prompts from there go unchecked.', install);
  return finding('mac', 'warning', told(tried), ...(tried.result === 'no_desktop' ? [install] : []));
}

async function keychain(attempt: Try): Promise<Finding> {
  // The second write takes the path that replaces an item.
  for (const step of ['write', 'write', 'read', 'delete'] as const) {
    const tried = await attempt(step);
    if (tried.result !== 'done') return broken(`doryd could not ${step} a Keychain item. ${told(tried)}`);
  }
  return ok('doryd adds, replaces, reads and deletes a Keychain item.');
}

async function approving(attempt: Try, person: Person): Promise<Finding[]> {
  const where = process.env.SSH_CONNECTION ? 'Asked over SSH, a' : 'A';
  person.tell("A Touch ID prompt is about to appear on the Mac's screen. Approve it.");
  const tried = await attempt('sign');
  if (tried.result !== 'done') return [broken(`${where} prompt gave no signature. ${told(tried)}`)];
  return [
    ok(`${where} prompt from doryd gave a valid signature.`),
    (await person.confirm('Did macOS ask you exactly once?'))
      ? ok('One approval takes one prompt.')
      : broken('One approval did not take exactly one prompt.'),
    (await person.confirm('Did the prompt name Dory as the program that asks?'))
      ? ok('The prompt names Dory.')
      : warning('The prompt names another program, probably node. Go by the change that it describes.'),
  ];
}

async function cancelling(attempt: Try, person: Person): Promise<Finding> {
  person.tell('Another prompt is about to appear. Press Cancel.');
  const tried = await attempt('sign');
  return tried.result === 'declined'
    ? ok('Cancel declines.')
    : broken(`The prompt that was to be cancelled did not count as declined. ${told(tried)}`);
}

async function away(attempt: Try, person: Person, act: string, state: string): Promise<Finding> {
  if (!(await person.confirm(`Try a prompt with ${state}?`))) return warning(`Not tried: a prompt with ${state}.`);
  person.tell(`${act} within ${SECONDS_TO_ACT} seconds, answer no prompt, and come back in a minute.`);
  await person.allow(SECONDS_TO_ACT);
  const tried = await attempt('sign');
  return ['done', 'declined'].includes(tried.result)
    ? broken(`With ${state}, the prompt counted as your own answer (${tried.result}).`)
    : ok(`With ${state}, an intent would stay pending. ${told(tried)}`);
}

async function borrowedKey(handle: string, person: Person): Promise<Finding> {
  const { mac, reason } = await loadMac();
  if (!mac) return warning(`Not tried: a second program with doryd's key. ${reason}`);
  person.tell("This command is about to try a key of doryd's, as another program might. Approve any prompt.");
  const prompt = { reason: "try another program's key. This approves nothing" };
  return mac.sign(Buffer.from(handle, 'base64'), Buffer.from('trial'), prompt).then(
    () => warning("A program that gets hold of a key's handle can ask for your touch in its own words."),
    (error: unknown) => ok(`A second program got no signature from doryd's key. ${asDoryError(error).message}`),
  );
}

async function borrowedItem(attempt: Try, person: Person): Promise<Finding[]> {
  const item = ['-s', TRIAL_ITEM.service, '-a', TRIAL_ITEM.account];
  const can = async (act: string, ...more: string[]): Promise<boolean> =>
    !(await failureOf('security', [`${act}-generic-password`, ...item, ...more], process.env));
  const verdict = (could: boolean, act: string): Finding =>
    could ? warning(`A second program could ${act}.`) : ok(`A second program could not ${act}.`);

  person.tell('The `security` tool is about to try a throwaway Keychain item. Press Deny in every dialog.');
  await attempt('write');
  const [read, deleted] = [await can('find', '-w'), await can('delete')];
  await attempt('delete');
  const planted = (await can('add', '-A', '-w', 'planted')) && (await attempt('read')).result === 'planted';
  await can('delete');
  return [
    verdict(read, "read doryd's Keychain item"),
    verdict(deleted, "delete doryd's Keychain item"),
    verdict(planted, 'plant a Keychain item that doryd then reads'),
  ];
}

/** The app quits after every link, so each is a cold start. */
async function link(person: Person): Promise<Finding> {
  const failure = await failureOf('open', ['dory://approve/int_check'], process.env);
  if (failure)
    return finding('mac', 'warning', `No app opens dory:// links. ${failure}`, personRuns('install', 'onboard'));
  return (await person.confirm('Did Dory.app say "No intent has that id"?'))
    ? ok('A dory:// link starts Dory.app, which reaches doryd.')
    : broken('A dory:// link was opened, and Dory.app did not reach doryd.');
}

async function documents(attempt: Try, person: Person): Promise<Finding> {
  person.tell('doryd is about to open your Documents folder, and reads nothing in it. macOS may ask you.');
  const tried = await attempt('documents');
  return tried.result === 'done'
    ? ok('doryd may open Documents.')
    : warning(`doryd cannot open Documents. ${told(tried)}`);
}

async function* checklist(attempt: Try, person: Person | null): AsyncGenerator<Finding> {
  const library = await attempt('library');
  if (library.result !== 'done') {
    if (process.platform === 'darwin') yield warning(told(library));
    return;
  }
  yield ok('The addon loads the Swift library.');
  yield await session(attempt);
  const key = await attempt('key');
  yield key.handle ? ok('The Secure Enclave makes a signing key for this build.') : warning(told(key));
  yield await keychain(attempt);
  if (!person) {
    const detail = 'Not tried, as they need you at a terminal: prompts, other programs, links and Documents.';
    yield finding('mac', 'warning', detail, personRuns('read', 'doctor', '--active'));
    return;
  }
  if (!(await person.confirm('Go through the Mac checklist? It shows several prompts and takes about three minutes.')))
    return;
  if (key.handle) {
    yield* await approving(attempt, person);
    yield await cancelling(attempt, person);
    yield await away(attempt, person, 'Lock the screen', 'the screen locked');
    yield await away(attempt, person, 'Shut the lid', 'the lid shut');
    yield await borrowedKey(key.handle, person);
  }
  yield* await borrowedItem(attempt, person);
  yield await link(person);
  yield await documents(attempt, person);
}

/**
 * Runs the Mac checklist, which finds nothing on other systems. Without a person it runs only the steps that show no
 * prompt. It never rejects.
 */
export async function firstRunFindings(client: Client, person: Person | null): Promise<Finding[]> {
  const findings: Finding[] = [];
  try {
    for await (const found of checklist((step) => client.ask('mac check', { step }, STEP_MS), person))
      findings.push(found);
  } catch (error) {
    findings.push(fault('mac', error));
  }
  return findings;
}

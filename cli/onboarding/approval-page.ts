import type { IntentRow } from '../../src/contract/answers/consent.ts';
import { CLI } from '../../src/contract/assistants.ts';
import { sharingText } from '../../src/contract/gate-words.ts';
import { approvesByTouch } from '../approval.ts';
import { provenPassphrase } from './approving.ts';
import { filedBy, laneIntents } from './requests.ts';
import type { GuidePage, Visit } from './screen.ts';
import { askForSource } from './sources.ts';

/** Describes who hears what under the current sharing. Any assistant that hears more than the default is listed too. */
async function whoHears({ session, installed, assistants, seals, skips }: Visit): Promise<string[]> {
  const all = (await session.client.ask('permissions', {})).assistants;
  const groups = new Map<string, string[]>();
  for (const each of all) {
    const wider = each.sharing.includes('personal') || each.topics.length > 0;
    if (!wider && ![CLI, ...installed, ...assistants].includes(each.assistant)) continue;
    const name = each.assistant === CLI ? 'any program with your shell' : each.assistant;
    groups.set(sharingText(each), [...(groups.get(sharingText(each)) ?? []), name]);
  }
  return [
    ...[...groups].map(([what, names]) => `${[...names.slice(1), names[0]].join(', ')}: ${what}`),
    ...seals.map((root) => `${root} is sealed: only those working in it hear it`),
    ...skips.map((root) => `${root} is skipped: nobody hears its conversations`),
    'Nobody hears the rest, or a journal. Credentials are never stored.',
  ];
}

/** The summaries that will be signed. A sentence that several share is shown once, so that all fit on one screen. */
function changesIn(filed: IntentRow[]): string[] {
  const lines = filed.flatMap(({ summary }) => summary);
  const shared = (line: string): boolean =>
    line.startsWith('Each statement') && lines.indexOf(line) !== lines.lastIndexOf(line);
  return [
    ...filed.map(({ summary }) => summary.filter((line) => !shared(line)).join(' ')),
    ...new Set(lines.filter(shared)),
  ].map((change) => change.replace('--no-contained overrules', '`dory source set` can overrule'));
}

async function pastedSecrets({ screen }: Visit, filed: IntentRow[]): Promise<string[]> {
  const secrets: string[] = [];
  const validate = (typed = ''): string | undefined => (typed.trim() ? undefined : 'It is needed (Ctrl-C declines).');
  for (const what of filed.flatMap(({ needs_secret }) => needs_secret ?? []))
    secrets.push((await screen.answer(screen.prompts.password({ message: `Paste ${what}`, validate }))).trim());
  return secrets;
}

export const approvalPage: GuidePage = async (visit) => {
  const { screen, session, sources, imports, skips, seals, assistants } = visit;
  const { client } = session;
  const filed = await laneIntents(visit);
  if (filed.length + sources.length + imports.length + assistants.length === 0) return;
  try {
    const skip = skips.length > 0 ? skips : undefined;
    for (const source of sources) filed.push(...(await filedBy(session, askForSource(session, source, skip))));
    for (const file of imports) {
      // A file that only looked like an export is no reason to stop the rest.
      await filedBy(session, client.ask('import', { file, wait: false })).then(
        (intents) => filed.push(...intents),
        (error: Error) => screen.tell('warn', `${file} is left out. ${error.message}`),
      );
    }
    const changes = [
      ...changesIn(filed),
      ...(assistants.length > 0 ? [`Add Dory to the settings of ${assistants.join(', ')}, after a backup.`] : []),
    ];
    screen.box('What will change', changes);
    screen.box('Who can hear what', await whoHears(visit));
    if (filed.length === 0) {
      if (!(await screen.answer(screen.prompts.confirm({ message: 'Go ahead?' })))) visit.assistants = [];
      return;
    }
    const secrets = await pastedSecrets(visit, filed);
    const how = (await approvesByTouch(session)) ? ' with Touch ID' : '';
    if (how || session.provenPassphrase !== undefined)
      await screen.answer(screen.prompts.text({ message: `Press Enter to approve${how} (Ctrl-C declines)` }));
    // This comes before any change, so that giving up here leaves no seal behind.
    const passphrase = await provenPassphrase(visit);
    // Projects are sealed before the sources are approved, so that none is ever read while it is still open.
    for (const project of seals) await client.ask('project seal', { project });
    await client.ask('approver sign', { intents: filed.map(({ intent }) => intent), passphrase, secrets });
  } catch (error) {
    // The intents are declined because, if they were approved later, the sources would be read without the seals.
    await Promise.allSettled(filed.map(({ intent }) => client.ask('approve decline', { intent })));
    throw error;
  }
};

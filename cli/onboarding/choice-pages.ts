import { withAssistants } from '../../src/assistants/index.ts';
import { counted } from '../../src/contract/plain-text.ts';
import { isWithin } from '../../src/platform/paths.ts';
import { surveyHistory, type UsedProject } from './history.ts';
import type { Choice } from './screen.ts';
import { connected, folderNamed, transcriptsOf } from './sources.ts';
import type { Page, Visit } from './visit.ts';

const HISTORY = 'claude-code';
const ANOTHER = 'another';

export const assistantsPage: Page = async (visit) => {
  const { screen, session, input } = visit;
  const named = input.assistant ?? [];
  const found = withAssistants(({ catalogue }) => catalogue(session.paths, process.env)).filter(
    ({ name, detected, parts }) => parts.length > 0 && (detected || named.includes(name)),
  );
  const installed = found.filter((each) => each.installed);
  const offered = found.filter((each) => !each.installed).map(({ name, title }) => ({ value: name, label: title }));
  if (found.length === 0) screen.tell('message', 'No assistant was found. `dory setup <assistant>` adds one later.');
  if (installed.length > 0) screen.tell('success', `Dory is in ${installed.map(({ title }) => title).join(', ')}.`);
  visit.installed = installed.map(({ name }) => name);
  // On a later run, what is left is what the person passed over before.
  const ticked = input.assistant ?? (installed.length > 0 ? [] : offered.map(({ value }) => value));
  visit.assistants = await screen.choose('Which assistants should be able to ask Dory?', offered, ticked);
};

function projectChoice({ root, conversations }: UsedProject): Choice {
  return { value: root, label: `${root} (${counted(conversations, 'conversation')})` };
}

async function keepApart(visit: Visit, projects: UsedProject[]): Promise<void> {
  const { screen } = visit;
  const message = `They span ${counted(projects.length, 'project')}. Skip or seal any, such as a client's?`;
  if (projects.length === 0 || !(await screen.answer(screen.prompts.confirm({ message, initialValue: false })))) return;
  visit.skips = await screen.choose('Skip: Dory never reads these conversations.', projects.map(projectChoice));
  visit.seals = await screen.choose(
    'Seal: only an assistant working in the project hears about it.',
    projects.filter(({ root, exists }) => exists && !isSkipped(visit, root)).map(projectChoice),
  );
}

function isSkipped({ skips }: Visit, folder: string): boolean {
  return skips.some((root) => isWithin(folder, root));
}

async function typedFolder({ screen }: Visit, message: string): Promise<string[]> {
  // Dragging a folder into a terminal quotes or escapes its path.
  const folderIn = (typed: string): string | null =>
    folderNamed(typed) ?? folderNamed(typed.trim().replace(/^['"]|['"]$|\\(?=.)/g, ''));
  const typed = await screen.answer(
    screen.prompts.text({
      message,
      placeholder: 'Type its path, or press Enter for none',
      validate: (value) => (!value?.trim() || folderIn(value) ? undefined : 'There is no such folder.'),
    }),
  );
  const folder = typed.trim() && folderIn(typed);
  return folder ? [folder] : [];
}

export const sourcesPage: Page = async (visit) => {
  const { screen, session, input } = visit;
  const isConnected = await connected(session);
  const { conversations, projects } = surveyHistory(transcriptsOf(HISTORY));
  const named = (input.source ?? []).filter((source) => !isConnected(source));

  if (isConnected(HISTORY)) screen.tell('success', 'Dory reads your Claude Code history.');
  else if (conversations > 0 || named.includes(HISTORY)) {
    const message = `Remember what you typed to Claude Code (${counted(conversations, 'conversation')})?`;
    if (await screen.answer(screen.prompts.confirm({ message }))) {
      visit.sources.push(HISTORY);
      await keepApart(visit, projects);
    }
  }

  const used = projects.filter(({ root, exists }) => exists && !isSkipped(visit, root)).map(({ root }) => root);
  const folders = [...new Set([...named, ...used])].filter((source) => source !== HISTORY && !isConnected(source));
  const message = 'Read the Markdown and text in a folder?';
  if (folders.length === 0) return void visit.sources.push(...(await typedFolder(visit, message)));
  const choices = [
    { value: ANOTHER, label: 'A folder that is not listed' },
    ...folders.map((value) => ({ value, label: value })),
  ];
  const chosen = await screen.choose(message, choices, named);
  const typed = chosen.includes(ANOTHER) ? await typedFolder(visit, 'Which folder?') : [];
  visit.sources.push(...new Set([...chosen, ...typed].filter((source) => source !== ANOTHER && !isConnected(source))));
};

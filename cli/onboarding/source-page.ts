import { counted } from '../../src/contract/plain-text.ts';
import { type Connectable, connecting, isConnectable, SERVICES, traitsOf } from '../../src/contract/source-kinds.ts';
import { discover, type Found } from '../../src/platform/discovery.ts';
import { isWithin } from '../../src/platform/paths.ts';
import { type UsedProject, usedProjects } from './history.ts';
import type { GuidePage, PromptOption, Visit } from './screen.ts';
import { connected, folderNamed } from './sources.ts';

const ANOTHER = 'another';

function projectChoice({ root, conversations }: UsedProject): PromptOption {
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

/** Asks about each assistant's history, and gives the projects that those conversations were held in. */
async function chooseHistories(
  visit: Visit,
  found: Found[],
  isConnected: (source: string) => boolean,
): Promise<UsedProject[]> {
  const { screen, sources } = visit;
  const read: Connectable[] = [];
  for (const { kind, what, conversations } of found) {
    if (!isConnectable(kind)) continue;
    const theirs = what.replace(/^Y/, 'y');
    const message = `Remember ${theirs}${conversations ? ` (${conversations})` : ''}?`;
    if (isConnected(kind)) screen.tell('success', `Dory reads ${theirs}.`);
    else if (await screen.answer(screen.prompts.confirm({ message }))) sources.push(kind);
    else continue;
    read.push(kind);
  }
  const projects = usedProjects(read);
  if (sources.length > 0) await keepApart(visit, projects);
  return projects;
}

async function chooseFolders(visit: Visit, offered: PromptOption[], ticked: string[]): Promise<string[]> {
  const message = 'Read the documents in a folder?';
  if (offered.length === 0) return typedFolder(visit, message);
  const chosen = await visit.screen.choose(
    message,
    [...offered, { value: ANOTHER, label: 'A folder that is not listed' }],
    ticked,
  );
  const typed = chosen.includes(ANOTHER) ? await typedFolder(visit, 'Which folder?') : [];
  return [...new Set([...chosen, ...typed])].filter((source) => source !== ANOTHER);
}

export const sourcesPage: GuidePage = async (visit) => {
  const { screen, session, input } = visit;
  const isConnected = await connected(session);
  const { found, closed } = await discover();
  for (const { path, message } of closed) screen.tell('warn', `Dory could not look into ${path}. ${message}`);
  const isNew = (source: string): boolean => !isConnected(source) && !visit.sources.includes(source);
  const foundAs = (wanted: Found['kind']): PromptOption[] =>
    found
      .filter(({ kind, path }) => kind === wanted && isNew(path))
      .map(({ path, what }) => ({ value: path, label: `${path} (${what})` }));

  const projects = await chooseHistories(visit, found, isConnected);
  const used = projects.filter(({ root, exists }) => exists && !isSkipped(visit, root)).map(({ root }) => root);
  const named = (input.source ?? []).filter((source) => source.startsWith('/'));
  const known = [...named, ...used].filter(isNew).map((value) => ({ value, label: value }));
  const offered = [...new Map([...known, ...foundAs('folder')].map((each) => [each.value, each])).values()];
  visit.sources.push(...(await chooseFolders(visit, offered, named.filter(isNew))).filter(isNew));
  visit.imports = await screen.choose('Import any of these?', foundAs('import'));

  // A service is approved by itself, with its token.
  for (const kind of SERVICES) {
    if (!isNew(kind) || !(input.source?.includes(kind) || found.some((each) => each.kind === kind))) continue;
    const why = `Dory can read ${traitsOf(kind).name} with a token of yours.`;
    visit.owed.push({ step: 'source', why, argv: ['dory', ...connecting({ kind, path: '' })], url: null });
  }
};

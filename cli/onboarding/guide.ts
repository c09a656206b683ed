import { setTimeout } from 'node:timers/promises';
import { withAssistants } from '../../src/assistants/index.ts';
import type { AtomRow } from '../../src/contract/answers/fields.ts';
import { DoryError } from '../../src/contract/errors.ts';
import { backfillText } from '../../src/contract/gate-words.ts';
import { counted } from '../../src/contract/plain-text.ts';
import { LONGEST_QUESTION } from '../../src/contract/verbs/reading.ts';
import { approvalPage } from './approval-page.ts';
import { approverPage } from './approver-page.ts';
import { cardPage } from './card-page.ts';
import { closingPage } from './closing-page.ts';
import { type GuidePage, lineText, Screen, type Visit } from './screen.ts';
import { sourcesPage } from './source-page.ts';
import type { Onboarding } from './step.ts';
import { appStep, assistantsStep, daemonStep, modelStep } from './steps.ts';
import { suggestionPage } from './suggestion-page.ts';

const FRAME_MS = 150;
/** The newest conversations are read first, so a first recall need not wait for years of history. */
const READING_MS = 20_000;
const SHOWN_LINES = 4;
/** How many of the latest passages are looked through for a few that are worth showing. */
const SAMPLED = 300;

const welcomePage: GuidePage = async (visit) => {
  const { screen, session, input } = visit;
  screen.prompts.intro('Dory');
  screen.tell(
    'message',
    'Dory remembers what you have said, and tells each assistant only what you allow. Its memory is encrypted and stays on this machine.',
  );
  for (const step of [daemonStep, appStep]) {
    for (const { step: name, state, detail } of await step(visit)) {
      if (state === 'unavailable') screen.tell('warn', detail);
      else if (state === 'done' && (name === 'service' || name === 'app')) screen.tell('success', detail);
    }
  }
  if ((await session.client.ask('approver status', {})).approver === 'none')
    screen.tell(
      'message',
      'To bring your memory from another machine instead, press Ctrl-C and run',
      '`dory recovery restore --from <backup>`.',
    );
  // The daemon goes on downloading while the person chooses. The model's page reports how that ended.
  if (input.model !== false) await session.client.ask('model fetch', { reranker: false }, FRAME_MS).catch(() => {});
};

const installPage: GuidePage = async (visit) => {
  const installed: string[] = [];
  for (const name of visit.assistants) {
    try {
      const [report] = await assistantsStep({ ...visit, input: { assistant: [name] } });
      installed.push(name);
      visit.owed.push(...(report?.owed ?? []));
    } catch (error) {
      // One assistant's broken settings are no reason to stop the rest.
      if (!(error instanceof DoryError)) throw error;
      visit.owed.push({ step: 'assistant', why: error.message, argv: ['dory', 'setup', name], url: null });
      visit.screen.tell('warn', `Dory could not be set up in ${name}.`);
    }
  }
  if (installed.length > 0) visit.screen.tell('success', `Dory is set up in ${installed.join(', ')}.`);
};

interface Frame {
  share: number;
  label: string;
}

/** Draws a bar until `next` has no frame to give. Work that is done at once shows none. */
async function showProgress(screen: Screen, next: () => Promise<Frame | null>): Promise<void> {
  let frame = await next();
  if (!frame) return;
  const bar = screen.prompts.progress({
    max: 1,
    size: 24,
    withGuide: false,
    cancelMessage: 'Dory carries on in the background.',
  });
  bar.start(frame.label);
  try {
    for (let drawn = 0; frame; frame = await next()) {
      bar.advance(Math.max(0, frame.share - drawn), frame.label);
      drawn = Math.max(drawn, frame.share);
      await setTimeout(FRAME_MS);
    }
  } finally {
    bar.clear();
  }
}

const modelPage: GuidePage = async (visit) => {
  const { screen, session } = visit;
  const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1);
  await showProgress(screen, async () => {
    const [model] = (await session.client.ask('model status', {})).models;
    if (model?.state !== 'downloading') return null;
    const [done, total] = [model.done_bytes ?? 0, model.total_bytes ?? 0];
    const amount = total > 0 ? `: ${megabytes(done)} of ${megabytes(total)} MB` : '';
    return { share: done / (total || 1), label: `Downloading the model${amount}` };
  });
  const [report] = await modelStep(visit);
  if (report?.state === 'done') screen.tell('success', 'The search model is ready. It runs on this machine.');
  else screen.tell('warn', `There is no search model yet. ${report?.detail}`);
};

const readingPage: GuidePage = async ({ screen, session: { client } }) => {
  const began = Date.now();
  let status = await client.ask('status', {});
  const busy = (): boolean => status.memory === 'reading' || status.memory === 'labelling';
  await showProgress(screen, async () => {
    status = await client.ask('status', {});
    const ready = status.atoms - status.atoms_waiting;
    if (!busy() || (ready > 0 && Date.now() - began > READING_MS)) return null;
    const { backfill } = status;
    return {
      share: (backfill?.percent ?? 0) / 100,
      label: backfill ? `Reading: ${backfillText(backfill)}` : 'Reading',
    };
  });
  if (status.sources === 0) return;
  const progress = status.backfill ? `: ${backfillText(status.backfill)}` : '';
  const rest = busy() ? ` so far, the newest first. It reads the rest in the background${progress}` : '';
  screen.tell('success', `Dory remembers ${counted(status.atoms - status.atoms_waiting, 'passage')}${rest}.`);
};

/** The person's own statements come first, then any other words. A command or an edit says little by itself. */
function mostTelling(atoms: AtomRow[]): AtomRow[] {
  const rank = ({ role, form, kind }: AtomRow): number => {
    if (form === 'action') return 3;
    if (role !== 'person') return 2;
    return kind === 'remark' || kind === 'task' ? 1 : 0;
  };
  return atoms.toSorted((first, second) => rank(first) - rank(second));
}

/** A question that finds nothing is followed by another, so that the guide ends on a memory. */
async function recallOnce({ screen, session: { client } }: Visit, sample: AtomRow[]): Promise<void> {
  let message = 'Try it: ask about something that you have said';
  for (;;) {
    const placeholder = 'Or press Enter to see what Dory has picked up';
    const question = (await screen.answer(screen.prompts.text({ message, placeholder, defaultValue: '' }))).trim();
    const found = question
      ? (await client.ask('recall', { question: question.slice(0, LONGEST_QUESTION) })).lines
      : sample;
    if (found.length > 0) return screen.box('Dory recalls', found.slice(0, SHOWN_LINES).map(lineText));
    const { memory } = await client.ask('status', {});
    message = `Nothing on that${memory === 'idle' ? '' : ' yet, but Dory is still reading'}. Try another?`;
  }
}

const firstRecallPage: GuidePage = async (visit) => {
  const { screen, session } = visit;
  const { atoms } = await session.client.ask('brain list', { limit: SAMPLED });
  const status = await session.client.ask('status', {});
  if (atoms.length > 0) await recallOnce(visit, mostTelling(atoms));
  else if (status.atoms > 0)
    screen.tell('message', 'None of it is open to assistants here. `dory shell` shows it to you.');
  else screen.tell('message', 'Dory has nothing to recall yet. Try: dory remember "I prefer pnpm to npm"');
};

const assistantsPage: GuidePage = async (visit) => {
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
  // On a later run nothing is ticked, since the assistants still on offer are those that the person passed over.
  const ticked = input.assistant ?? (installed.length > 0 ? [] : offered.map(({ value }) => value));
  visit.assistants = await screen.choose('Which assistants should be able to ask Dory?', offered, ticked);
};

/** No source is connected, no project sealed and no assistant changed before the approval. */
const PAGES: readonly GuidePage[] = [
  welcomePage,
  approverPage,
  assistantsPage,
  sourcesPage,
  approvalPage,
  installPage,
  cardPage,
  modelPage,
  readingPage,
  firstRecallPage,
  suggestionPage,
  closingPage,
];

/** Onboarding at a terminal. Each page passes over what is done, so the guide can be stopped and run again. */
export async function guide(onboarding: Onboarding): Promise<void> {
  const visit: Visit = {
    ...onboarding,
    screen: new Screen(),
    installed: [],
    assistants: [],
    sources: [],
    imports: [],
    skips: [],
    seals: [],
    owed: [],
  };
  for (const page of PAGES) await page(visit);
}

import { approvalPage, passphrasePage } from './approval-pages.ts';
import { assistantsPage, sourcesPage } from './choice-pages.ts';
import { firstRecallPage, installPage, modelPage, readingPage, welcomePage } from './progress-pages.ts';
import { Screen } from './screen.ts';
import type { Onboarding } from './step.ts';
import type { Page, Visit } from './visit.ts';

/** No source is connected, no project sealed and no assistant changed before the approval. */
const PAGES: readonly Page[] = [
  welcomePage,
  passphrasePage,
  assistantsPage,
  sourcesPage,
  approvalPage,
  installPage,
  modelPage,
  readingPage,
  firstRecallPage,
];

/** Onboarding at a terminal. Each page passes over what is done, so the guide can be stopped and run again. */
export async function guide(onboarding: Onboarding): Promise<void> {
  const visit: Visit = {
    ...onboarding,
    screen: new Screen(),
    installed: [],
    assistants: [],
    sources: [],
    skips: [],
    seals: [],
    owed: [],
  };
  for (const page of PAGES) await page(visit);
}

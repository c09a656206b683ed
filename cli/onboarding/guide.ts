import { approvalPage } from './approval-page.ts';
import { approverPage, cardPage } from './approver-pages.ts';
import { assistantsPage } from './assistants-page.ts';
import { firstRecallPage, installPage, modelPage, readingPage, welcomePage } from './progress-pages.ts';
import { Screen } from './screen.ts';
import { sourcesPage } from './source-page.ts';
import type { Onboarding } from './step.ts';
import type { GuidePage, Visit } from './visit.ts';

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

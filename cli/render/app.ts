import type { APP_ANSWERS } from '../../src/contract/answers/app.ts';
import { verdictText } from '../../src/contract/gate-words.ts';
import { day, paragraphs, type Renderers, reachLine, table } from './layout.ts';

export const APP_RENDERERS: Renderers<keyof typeof APP_ANSWERS> = {
  'dory-cli-app/1': ({ url, expires_in }) =>
    paragraphs(`This link works once, within ${expires_in / 60} minutes. Give it to no assistant.`, url),

  // Only the page receives this answer.
  'dory-page-news/1': () => '',

  'dory-cli-gate-preview/1': ({ for: assistant, lines, held_back, reach }) =>
    paragraphs(
      lines.length > 0 ? `${assistant} would be told:` : `${assistant} would be told nothing.`,
      lines.length > 0 &&
        table(
          null,
          lines.map(({ atom_id, said_at, text }) => [atom_id, day(said_at), text]),
        ),
      ...(held_back?.length
        ? [
            'Held back:',
            table(
              null,
              held_back.map((each) => [each.atom_id, day(each.said_at), `${each.text} (${verdictText(each)})`]),
            ),
          ]
        : []),
      reachLine(reach),
    ),
};

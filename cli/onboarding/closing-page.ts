import type { ConversationRow } from '../../src/contract/answers/conversations.ts';
import { commandText, plainText } from '../../src/contract/plain-text.ts';
import { day } from '../render/layout.ts';
import { type GuidePage, lineText, shortened } from './screen.ts';

const SHOWN_PROJECTS = 3;
const SHOWN_RULES = 4;
/** Enough of the latest conversations to find a few projects among them. */
const SEARCHED = 50;

function stoppingPoint({ project, ended_at, title, asked, ended }: ConversationRow): string {
  // What follows a reply's first paragraph is mostly Markdown, which makes no sense on one line.
  const end = ended ? ` It ended: “${shortened(ended.text.replace(/\n\s*\n.*/s, ''))}”` : '';
  return `${project}, ${day(ended_at)}: “${shortened(title ?? asked?.text ?? '')}”${end}`;
}

/** The latest conversation of each project, and the command that takes up the very latest. */
const showStoppingPoints: GuidePage = async ({ screen, session: { client } }) => {
  const { conversations } = await client.ask('conversation list', { all: true, limit: SEARCHED });
  const held = conversations.filter(({ project, asked }) => project && asked);
  const latest = held.filter((each) => held.find(({ project }) => project === each.project) === each);
  const [first] = latest;
  if (!first?.id) return;
  screen.box('Where you left off', latest.slice(0, SHOWN_PROJECTS).map(stoppingPoint));
  // Not every client can resume a conversation.
  const resume = await client.ask('conversation resume', { id: first.id }).catch(() => null);
  // The command is not wrapped, so that it can be copied.
  if (resume) screen.prompts.log.message(`To take up the latest:\n${plainText(resume.shell_line)}`);
};

export const closingPage: GuidePage = async (visit) => {
  const { screen, session, owed } = visit;
  screen.tell(
    'message',
    'dory shell             search and read all of it, under one approval',
    'dory app               see who was told what, and decide who hears what',
    'dory suggestion list   choose the rules that every conversation is told',
  );
  const standing = await session.client.ask('suggestion list', { all: true, state: 'standing', limit: SHOWN_RULES });
  if (standing.suggestions.length > 0) screen.box('What you need not say again', standing.suggestions.map(lineText));
  await showStoppingPoints(visit);
  if (owed.length > 0)
    screen.box(
      'Left for you',
      owed.map(({ why, argv }) => `${why} Run: ${commandText(argv)}`),
    );
  screen.prompts.outro(visit.assistants.length > 0 ? 'Done. Restart your assistants to load Dory.' : 'Done.');
};

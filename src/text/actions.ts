// An action is stored as a line or a few of text, so that it is scrubbed, searched, gated and erased like any atom.
// This is how each sort is written and known again. Stored atoms keep these forms, so they only ever grow.

export type Outcome = 'ok' | 'failed' | 'refused' | 'unknown';

export type Action =
  /** `purpose` is the assistant's own description. `errors` are the telling lines of a failure. */
  | { act: 'command'; command: string; purpose?: string; outcome: Outcome; errors?: string }
  /** The path is relative to the conversation's folder, where it lies in it. */
  | { act: 'edit'; path: string }
  | { act: 'commit'; id: string; branch?: string; message: string }
  | { act: 'pull request'; url: string; title?: string }
  /** The branch that the conversation is on from here, or the name that the client or the person gave it. */
  | { act: 'branch' | 'title'; name: string };

export type Act = Action['act'];

const OPENINGS: Record<Act, string> = {
  command: '$ ',
  edit: 'Edited ',
  commit: 'Committed ',
  'pull request': 'Pull request ',
  branch: 'On branch ',
  title: 'Titled: ',
};
/** What stands before the message of a commit or the title of a pull request. */
export const ACTION_LEAD_IN: RegExp = /(?:Committed \w+(?: on \S+)?|Pull request \S+): /;
const OUTCOME = /^→ (ok|failed|refused)\b/m;

/** Stands where text was left out. */
export const GAP = '[…]';
export const GAP_OF_LINES = /\[… \d+ lines?\]/g;

export function gapOf(text: string): string {
  const lines = text.trim().split('\n').length;
  return `[… ${lines} line${lines === 1 ? '' : 's'}]`;
}

function bodyOf(action: Action): string {
  switch (action.act) {
    case 'command': {
      const outcome = action.outcome === 'unknown' ? '' : `→ ${action.outcome}`;
      return [action.command, action.purpose && `# ${action.purpose}`, outcome, action.errors]
        .filter(Boolean)
        .join('\n');
    }
    case 'edit':
      return action.path;
    case 'commit':
      return `${action.id}${action.branch ? ` on ${action.branch}` : ''}: ${action.message}`;
    case 'pull request':
      return action.title ? `${action.url}: ${action.title}` : action.url;
    case 'branch':
    case 'title':
      return action.name;
  }
}

export function actionText(action: Action): string {
  return OPENINGS[action.act] + bodyOf(action);
}

/** What sort of action an atom's text is, and the rest of it. Null for a later passage of a long one. */
export function actIn(text: string): { act: Act; rest: string } | null {
  const found = Object.entries(OPENINGS).find(([, opening]) => text.startsWith(opening));
  return found ? { act: found[0] as Act, rest: text.slice(found[1].length) } : null;
}

export function outcomeIn(text: string): Outcome {
  return (OUTCOME.exec(text)?.[1] as Outcome | undefined) ?? 'unknown';
}

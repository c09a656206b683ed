import type { REMOTE_ANSWERS } from '../../src/contract/answers/remote.ts';
import { sharingText } from '../../src/contract/gate-words.ts';
import { counted } from '../../src/contract/plain-text.ts';
import { day, dayAndTime, facts, paragraphs, type Renderers, table } from './layout.ts';

export const REMOTE_RENDERERS: Renderers<keyof typeof REMOTE_ANSWERS> = {
  'dory-cli-remote-reach/1'({ state, url, hosts, cause, connections, credentials }) {
    if (state === 'off') return 'Remote reach is off.';
    if (state === 'failed') return `Remote reach is on, but doryd cannot listen on ${url} (${cause}).`;
    return paragraphs(
      `Remote reach is on at ${[url, ...hosts].join(', and as ')}.`,
      credentials > 0
        ? `${counted(credentials, 'active credential')}, ${counted(connections, 'open connection')}.`
        : 'Nobody can use it yet. Run: dory remote credential create <name> --sharing work',
    );
  },

  'dory-cli-remote-credential/1': ({ credential_id, assistant, state }) =>
    `${credential_id} (${assistant}) is ${state}.`,

  'dory-cli-remote-token/1': (made) =>
    paragraphs(
      facts([
        ['Credential', made.credential_id],
        ['Assistant', `${made.assistant}, which hears ${sharingText(made)}`],
        ['Expires', day(made.expires_at)],
        ['Server', made.url ?? 'off; `dory remote reach on` starts it'],
      ]),
      `Authorization: Bearer ${made.token}`,
      'Give the assistant this header now: it is not shown again.',
      made.sharing.length === 0 && `To let it hear something: dory permissions set ${made.assistant} --sharing work`,
    ),

  'dory-cli-remote-credentials/1': ({ credentials }) =>
    credentials.length === 0
      ? 'No remote credentials.'
      : table(
          ['CREDENTIAL', 'ASSISTANT', 'STATE', 'EXPIRES', 'LAST USED', 'HEARS'],
          credentials.map((each) => [
            each.credential_id,
            each.assistant,
            each.state,
            day(each.expires_at),
            each.last_used_at ? dayAndTime(each.last_used_at) : 'never',
            sharingText(each),
          ]),
        ),
};

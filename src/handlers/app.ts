import { createHmac } from 'node:crypto';
import { intentRow } from '../consent/doorbell.ts';
import type { Intents } from '../consent/intents.ts';
import { LINK_MS, LOGIN_MS } from '../consent/logins.ts';
import { CLI } from '../contract/assistants.ts';
import type { Answer } from '../contract/verb-table.ts';
import { audienceOf } from '../gate/audience.ts';
import type { Gate } from '../gate/gate.ts';
import { say } from '../gate/say.ts';
import { recalled } from '../gate/searching.ts';
import type { Reading } from '../ingest/reading/reading.ts';
import { type Clock, MINUTE } from '../platform/clock.ts';
import { visibleNamesIn } from '../platform/links.ts';
import type { Log } from '../platform/log.ts';
import type { Paths } from '../platform/paths.ts';
import type { RecallIndex } from '../recall/recall-index.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  clock: Clock;
  index: RecallIndex;
  gate: Gate;
  log: Log;
  paths: Paths;
  intents: Intents;
  reading: Reading;
  page: { newLink(): Promise<string> };
}

/** More than a capsule holds, so that what is allowed does not crowd out what is held back. */
const UNGATED_TOKENS = 2000;

function newsOf({ gate, log, paths, intents, reading }: Needs): Answer<'page news'> {
  const { atoms, places, sources } = gate.memory;
  const askers = gate.ledger.askers();
  // The page's own reading is logged too, and must not have it read again.
  const event = log.recent.findLast(({ facts }) => facts.effect !== 'reveal');
  const states = sources.all().map((source) => reading.stateOf(source));
  // The counts behind a mark take in withheld atoms.
  const opaque = (counts: string): string =>
    createHmac('sha256', gate.store.subkey('news')).update(counts).digest('hex');
  return {
    marks: {
      settings: `${event?.seq} ${states}`,
      memory: opaque(`${atoms.columns.version} ${places.version}`),
      disclosures: String(Math.max(0, ...askers.values())),
    },
    intents: intents.listed().map(intentRow),
    is_set_up: visibleNamesIn(paths.receipts).length > 0 || [...askers.keys()].some((name) => name !== CLI),
  };
}

export const APP_HANDLERS: Handlers<'app' | 'page news' | 'gate preview', Needs> = {
  'page news': { run: newsOf },

  app: {
    propose: () => ({
      summary: [
        `Open Dory's page: for up to ${LOGIN_MS / MINUTE} minutes one browser tab sees all memory, withheld or not.`,
        'It can make Dory quieter. Anything else needs your approval again.',
      ],
    }),
    run: async ({ page }) => ({
      url: await page.newLink(),
      expires_in: LINK_MS / 1000,
      login_seconds: LOGIN_MS / 1000,
    }),
  },

  'gate preview': {
    async run(needs, { input: { question: asked, for: assistant, folder }, audience }) {
      const { gate } = needs;
      const { hearsAll, route, path } = audience;
      const listener = hearsAll
        ? audienceOf({ assistant, signs: [], route, conversation: null, folder: folder ?? (path || null) })
        : { ...audience, names: [...audience.names, assistant] };
      const { atoms: told, question } = await recalled(needs, listener, { question: asked });
      const all = hearsAll ? (await recalled(needs, audience, { question, maxTokens: UNGATED_TOKENS })).atoms : [];

      const reach = gate.reach(listener);
      const held = all.filter((n) => !reach.allows(n));
      const { ref, rows } = say(gate, audience, { verb: 'gate preview', atoms: [...told, ...held], question });
      return {
        for: assistant,
        lines: told.flatMap((n) => rows.get(n) ?? []),
        held_back: hearsAll
          ? [...rows].flatMap(([n, row]) => (held.includes(n) ? { ...row, ...reach.verdict(n) } : []))
          : null,
        disclosure_ref: ref,
        reach: gate.summary(audience),
      };
    },
  },
};

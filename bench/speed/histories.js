// What a real history costs to read, how soon a long one is of use, and what the first release's store costs to open.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { MODELS, ROOT, Scratch } from '../../test/support/scratch.js';
import { readHistories, startOf, writeHistory } from '../histories/sets.js';
import { cpuSeconds, timed } from './measures.js';
import { ATOMS, under, using } from './running.js';
import { sentencesIn } from './texts.js';

const FIRST_RELEASE = 'b17ad4c';
const DAY = 86_400_000;
const CONNECT = 'source connect --kind claude-code';

/** The first release, built once, with its own way of making a scratch home. */
function firstRelease() {
  const folder = join(ROOT, '.cache', FIRST_RELEASE);
  if (!existsSync(join(folder, 'dist'))) {
    mkdirSync(folder, { recursive: true });
    const script = `git -C "$0" archive ${FIRST_RELEASE} | tar -x && npm ci --ignore-scripts && rm -rf node_modules/better-sqlite3 &&
      cp -R "$0/node_modules/better-sqlite3" node_modules/ && cp -R "$0/build" . && node scripts/bundle.js &&
      node --import tsx scripts/fetch-models.js`;
    execFileSync('sh', ['-c', script, ROOT], {
      cwd: folder,
      stdio: 'ignore',
      env: { ...process.env, DORY_MODELS: MODELS },
    });
  }
  process.env.DORY_MODELS = MODELS;
  return import(pathToFileURL(join(folder, 'test/support/scratch.js')));
}

/** The CPU time of the daemon's own process, with all its threads. The models run in others. */
function readingCost(Home, history) {
  return using(Home.onboarded(null, { model: true }), async (s) => {
    writeHistory(s, history);
    const { pid } = await s.ask('status');
    const before = cpuSeconds(pid, false);
    await s.person(CONNECT);
    await s.idle(3600);
    return { seconds: cpuSeconds(pid, false) - before, atoms: (await s.ask('status')).atoms };
  });
}

export async function history(_texts, data) {
  const [first] = readHistories(data);
  const [then, now] = [await readingCost((await firstRelease()).Scratch, first), await readingCost(Scratch, first)];
  return [
    [`Reading ${first.name} at ${FIRST_RELEASE}, ${then.atoms} atoms`, then.seconds, 'CPU s'],
    [`Reading ${first.name} now, ${now.atoms} atoms`, now.seconds, 'CPU s'],
    ['The one over the other', now.seconds / then.seconds, 'times', under(0.25)],
  ];
}

/** Opens a store that the first release wrote, without a model, while conversations keep starting. */
export async function upgrade({ messages }) {
  return using((await firstRelease()).Scratch.onboarded(null), async (then) => {
    await then.import(sentencesIn(messages, ATOMS), '--domain work --no-wait');
    await then.idle(3600);
    await then.ask(['task', 'start', 'Move the checkout to the new payments API']);
    await then.stop();
    return using(new Scratch(), async (s) => {
      cpSync(then.doryHome, s.doryHome, { recursive: true });
      const began = performance.now();
      const startMs = await timed(() => s.ask('daemon start'));
      const input = JSON.stringify({ hook_event_name: 'SessionStart', cwd: s.home, session_id: 'first' });
      const opening = async () => (await s.dory('hook --assistant claude-code', { input })).stdout;
      let longest = 0;
      do longest = Math.max(longest, await timed(() => s.raw({ verb: 'daemon status' })));
      while ((await opening()).includes('did not load'));
      return [
        [`A store of ${FIRST_RELEASE} with ${ATOMS} atoms is migrated and listening after`, startMs / 1000, 's'],
        ['Its first opening capsule comes after', (performance.now() - began) / 1000, 's'],
        ['The longest that a request waited for the thread in between', longest, 'ms'],
      ];
    });
  });
}

/** The history, again and again back over a year, so that its last conversation ended an hour ago. */
function aYearOf({ conversations }) {
  const times = conversations.flatMap(({ records }) => records.flatMap(({ timestamp }) => Date.parse(timestamp) || []));
  const [first, last] = [times.reduce((a, b) => Math.min(a, b)), times.reduce((a, b) => Math.max(a, b))];
  const copies = Array.from({ length: Math.ceil((365 * DAY) / (last - first)) }, (_, copy) => copy);
  return copies.flatMap((copy) => {
    const moved = (at) =>
      at && new Date(Date.parse(at) + Date.now() - DAY / 24 - last - copy * (last - first)).toISOString();
    return conversations.map(({ session, records }) => {
      const id = String(copy).padStart(2, '0') + session.slice(2);
      return {
        session: id,
        records: records.map((each) => ({ ...each, sessionId: id, timestamp: moved(each.timestamp) })),
      };
    });
  });
}

export function year(_texts, data) {
  return using(Scratch.onboarded(null, { model: true }), async (s) => {
    const conversations = aYearOf(readHistories(data)[0]);
    const cwd = writeHistory(s, { conversations });
    for (const each of conversations) {
      const ended = each.records.findLast(({ timestamp }) => timestamp).timestamp;
      execFileSync('touch', ['-d', ended, s.path(`.claude/projects/cli/${each.session}.jsonl`)]);
    }
    const week = conversations.filter((each) => Date.now() - Date.parse(startOf(each)) < 7 * DAY);
    const began = performance.now();
    await s.person(CONNECT, { cwd });
    const since = new Date(Date.now() - 7 * DAY).toISOString();
    // Replies are labelled after their conversation's prompts, and a conversation after those that ended later.
    const isThrough = async () => {
      const listed = (await s.ask('conversation list --limit 100', { cwd })).conversations;
      return (
        week.every(({ session }) => listed.some(({ id }) => id === session)) &&
        listed.some(({ ended_at }) => ended_at < since)
      );
    };
    while (!(await isThrough())) await setTimeout(2000);
    const { atoms, atoms_waiting } = await s.ask('status');
    const what = `The last week (${atoms - atoms_waiting} atoms) of a year's ${conversations.length} conversations is recallable after`;
    return [[what, (performance.now() - began) / 1000, 's', under(60)]];
  });
}

// Which questions are answered from the timeline, in a store that holds more than transcripts.
import t from 'tap';
import { holdWork } from '../continuity/work.js';
import { Scratch } from '../support/scratch.js';

const dory = await Scratch.onboarded(t);
holdWork(dory, { id: 'one', cwd: dory.path('shop'), day: '2026-07-14' }, [
  { prompt: 'the checkout total is off by a cent, find out why' },
  { commit: 'Round prices once' },
  { reply: 'Each line was rounded separately. The cart now rounds the sum once.' },
  { prompt: 'add a coupon field to the checkout form' },
  { reply: 'The coupon field is in. Expired coupons are not checked yet.' },
]);
await dory.person('source connect --kind claude-code');
await dory.import(
  [
    { text: 'I work at Initech.', at: '2026-07-01T15:00:00Z' },
    { text: 'On Tuesday the standup time is 9:30, in the small room.', at: '2026-07-02T15:00:00Z' },
    { text: 'I finished the quarterly roadmap slides.', at: '2026-07-14T15:00:00Z' },
  ],
  '--domain work',
);
await dory.idle();

async function told(question) {
  const { lines } = await dory.ask(['recall', question, '--now', '2026-07-16T12:00:00Z']);
  return lines.map(({ text }) => text);
}

t.test('a question of fact is searched for, though all its words are about work', async (t) => {
  t.match(await told('where do I work?'), [/Initech/]);
  t.match((await told('what time is the standup on Tuesday?')).join(), /9:30/);
});

t.test('where the work stopped is told with or without a day', async (t) => {
  for (const question of ['what am I working on?', 'where were we?', 'where did we leave off on Tuesday?'])
    t.match(await told(question), [/^add a coupon/, /Expired coupons/], question);
});

t.test('a day is told from its conversations and from what the person noted elsewhere', async (t) => {
  for (const question of ['what did I do on Tuesday?', 'what did we fix on Tuesday?'])
    t.match((await told(question)).join(), /^the checkout total.*Round prices once.*roadmap slides/, question);
});

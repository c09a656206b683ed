import { requireEnrolment } from '../consent/signature.ts';
import { hookContext } from '../continuity/hook-context.ts';
import type { Pin } from '../continuity/pins.ts';
import { saySheet } from '../continuity/sheet.ts';
import type { Standing } from '../continuity/standing.ts';
import type { QuestionRow } from '../contract/answers/continuity.ts';
import { CLI } from '../contract/assistants.ts';
import { plainJson } from '../contract/plain-text.ts';
import { askerOf } from '../gate/audience.ts';
import type { Gate } from '../gate/gate.ts';
import { say } from '../gate/say.ts';
import { type Clock, iso } from '../platform/clock.ts';
import type { Projections } from '../projections/projections.ts';
import type { RecallIndex } from '../recall/recall-index.ts';
import type { Store } from '../store/store.ts';
import { scrubSecrets } from '../text/secrets/scrub.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  clock: Clock;
  store: Store;
  index: RecallIndex;
  gate: Gate;
  standing: Standing;
  projections: Projections;
}

const EVERYONE = 'all';

function rowOf({ id, assistant, pinnedBy, pinnedAt }: Pin): QuestionRow {
  return { question_id: id, for: assistant ?? EVERYONE, pinned_by: pinnedBy, pinned_at: iso(pinnedAt) };
}

export const CONTINUITY_HANDLERS: Handlers<
  'capsule standing' | 'question pin' | 'question unpin' | 'question list' | 'hook context',
  Needs
> = {
  'hook context': { run: (needs, { input, audience, cancel }) => hookContext(needs, audience, input, cancel) },

  'capsule standing': {
    async run({ gate, standing }, { audience }) {
      const sheet = standing.capsule(audience, await standing.pins.answers(audience));
      return { ...saySheet(gate, audience, sheet, { verb: 'capsule standing' }), reach: gate.summary(audience) };
    },
  },

  'question pin': {
    propose: (_needs, { input }) => ({
      summary: [
        `Keep the answer to ${plainJson(input.question)} in the standing capsule of ${input.for === EVERYONE ? 'every assistant' : input.for}.`,
        'It is then said unasked, as far as the one who is told may hear it.',
      ],
    }),
    async run({ store, standing, projections, clock }, { input, audience }) {
      requireEnrolment(store);
      // An assistant that runs the command line means its own capsule.
      const caller = audience.names.find((name) => name !== CLI) ?? CLI;
      const pin = standing.pins.add({
        question: scrubSecrets(input.question.trim()),
        assistant: input.for === EVERYONE ? null : (input.for ?? caller),
        asker: askerOf(audience),
        pinnedBy: caller,
        pinnedAt: clock(),
      });
      await projections.answerPins();
      return { ...rowOf(pin), pinned: true };
    },
  },

  'question unpin': {
    async run({ standing, projections }, { input }) {
      const pin = standing.pins.remove(input.questionId);
      await projections.answerPins();
      return { ...rowOf(pin), pinned: false };
    },
  },

  'question list': {
    run({ gate, standing }, { audience }) {
      const pins = standing.pins.all();
      const words = pins.map(({ question, asker }) => ({ text: question, asker }));
      const said = pins.length > 0 ? say(gate, audience, { verb: 'question list', atoms: [], words }).words : [];
      return {
        questions: pins.map((pin, at) => ({ ...rowOf(pin), question: said[at] ?? null })),
        reach: gate.summary(audience),
      };
    },
  },
};

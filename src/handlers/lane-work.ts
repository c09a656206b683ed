import { counted, plainJson } from '../contract/plain-text.ts';
import { askLane, askWithoutLane, MOST_LINES_SENT } from '../gate/asking.ts';
import { theLane } from '../gate/audience.ts';
import type { Gate } from '../gate/gate.ts';
import { improve, planImprovement } from '../ingest/distilling/improving.ts';
import type { Labelling } from '../ingest/labelling.ts';
import type { Budget } from '../lanes/budget.ts';
import { type Connections, type LaneWork, tokensLeft } from '../lanes/connections.ts';
import type { Memory } from '../memory/memory.ts';
import type { Clock } from '../platform/clock.ts';
import type { Log } from '../platform/log.ts';
import type { RecallIndex } from '../recall/recall-index.ts';
import type { Store } from '../store/store.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  clock: Clock;
  log: Log;
  store: Store;
  memory: Memory;
  index: RecallIndex;
  gate: Gate;
  labelling: Labelling;
  connections: Connections;
  budget: Budget;
  laneWork: LaneWork;
}

export const LANE_WORK_HANDLERS: Handlers<'ask' | 'improve', Needs> = {
  ask: {
    propose({ connections }, { input }) {
      const lane = connections.find();
      const how = lane
        ? `It goes to ${plainJson(lane.model)} at ${lane.url}, with up to ${MOST_LINES_SENT} statements that the lane may hear, and is paid from the lane's budget.`
        : 'No language model is connected, so the best matches are shown, with nothing withheld.';
      return { summary: [`Answer: ${plainJson(input.question)}`, how], pin: lane?.id ?? null };
    },
    async run(needs, call) {
      const lane = needs.connections.find();
      if (lane) return needs.laneWork.track('ask', askLane(needs, call, lane));
      return askWithoutLane(needs, call);
    },
  },

  improve: {
    propose(needs, call) {
      const { lane, cost, cap } = planImprovement(needs, call.audience, call.input);
      const { sharing, topics } = needs.gate.summary(theLane(lane.id));
      const memory = `${sharing.join(' and ') || 'no'} memory (sensitive topics: ${topics.join(', ') || 'none'})`;
      const [size, price] = cost.exact ? ['', 'about '] : ['at most ', 'up to about '];
      return {
        summary: [
          `Send ${memory} to ${plainJson(lane.model)} at ${lane.url}, to have facts distilled from it.`,
          `Spend at most ${cap} tokens${call.input.limit ? `, on at most ${counted(call.input.limit, 'statement')}` : ''}.`,
        ],
        preview: [
          `Estimate: ${size}${counted(cost.statements, 'statement')}, for ${price}${counted(cost.likely, 'token')}. The budget has ${tokensLeft(lane)} left.`,
        ],
        pin: lane.id,
        details: (person) => [
          `That sends ${counted(planImprovement(needs, person, call.input).cost.statements, 'statement')}, if the tokens last.`,
        ],
      };
    },
    run: (needs, { audience, input, cancel }) =>
      needs.laneWork.track('improve', improve(needs, audience, input, cancel)),
  },
};

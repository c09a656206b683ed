import type { Sharing } from '../contract/answers/fields.ts';
import type { LaneRow } from '../contract/answers/lanes.ts';
import { LANE } from '../contract/assistants.ts';
import { DoryError } from '../contract/errors.ts';
import { plainJson } from '../contract/plain-text.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import { openedTo } from '../gate/details.ts';
import type { Gate } from '../gate/gate.ts';
import type { Budget } from '../lanes/budget.ts';
import { type LaneFailure, modelsAt } from '../lanes/calls.ts';
import { type Connections, type Lane, type LaneWork, tokensLeft } from '../lanes/connections.ts';
import { baseUrl, type Endpoint, isLoopback, needsKey, travelsInClear } from '../lanes/endpoint.ts';
import { iso } from '../platform/clock.ts';
import type { Store } from '../store/store.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  store: Store;
  gate: Gate;
  connections: Connections;
  budget: Budget;
  laneWork: LaneWork;
}

type Request = Input<'lane connect'>;

const DEFAULTS = { budgetTokens: 200_000, replyTokens: 512, timeout: 120 };
const ANTHROPIC_MODEL = 'claude-haiku-4-5';

function planOf(input: Request): { endpoint: Endpoint; model: string | undefined; keyed: boolean; sharing: Sharing } {
  if (!input.kind && !input.url) throw new DoryError('CLI_USAGE', 'Give --kind, --url or both.');
  const kind = input.kind ?? 'openai';
  const endpoint = { kind, url: baseUrl(kind, input.url), key: null };
  const keyed = input.key || needsKey(endpoint);
  if (keyed && travelsInClear(endpoint.url))
    throw new DoryError('OPERATION_REFUSED', 'Dory sends no API key over plain HTTP to another machine. Use https.');
  return {
    endpoint,
    keyed,
    model: input.model?.trim() ?? (kind === 'anthropic' ? ANTHROPIC_MODEL : undefined),
    sharing: { assistant: LANE, sharing: input.sharing ?? ['work'], topics: input.topics ?? [] },
  };
}

function whereItGoes(url: string): string {
  if (isLoopback(url)) return 'The address is on this machine, but Dory cannot tell whether the server passes text on.';
  return `That text leaves this machine${travelsInClear(url) ? ' unencrypted, for anyone on the way to read' : ''}.`;
}

/**
 * Checks that the server answers and accepts the key, and returns the model to use. If the server cannot list its
 * models, the one that the person named is taken on trust.
 */
async function modelOf(endpoint: Endpoint, named: string | undefined, cancel: AbortSignal): Promise<string> {
  const models = await modelsAt(endpoint, cancel).catch((error: LaneFailure) => {
    const unlisted =
      error.code === 'LANE_REPLY_MALFORMED' || [403, 404, 405].includes(Number(error.body.details.status));
    return named && unlisted ? [] : Promise.reject(error);
  });
  const model = named ?? (models.length === 1 ? models[0] : undefined);
  if (model) return model;
  const choice = models.length === 0 ? 'lists no model' : `has ${plainJson(models.slice(0, 20))}`;
  throw new DoryError('CLI_USAGE', `Give --model: the server ${choice}.`);
}

function rowOf(lane: Lane): LaneRow {
  return {
    lane_id: lane.id,
    kind: lane.kind,
    url: lane.url,
    model: lane.model,
    has_key: lane.key !== null,
    connected_at: iso(lane.connectedAt),
    disconnected_at: lane.disconnectedAt === null ? null : iso(lane.disconnectedAt),
    budget_tokens: lane.budget,
    spent_tokens: lane.spent,
    left_tokens: tokensLeft(lane),
  };
}

function statusOf({ connections, gate, laneWork }: Needs): Answer<'lane status'> {
  const lane = connections.find();
  const { sharing, topics } = gate.permissions.of(LANE);
  return {
    lane: lane ? { ...rowOf(lane), sharing, topics } : null,
    improving: laneWork.improving,
    earlier: connections.all().flatMap((each) => (each.id === lane?.id ? [] : rowOf(each))),
  };
}

export const LANE_HANDLERS: Handlers<'lane connect' | 'lane status' | 'lane budget' | 'lane disconnect', Needs> = {
  'lane connect': {
    // Anyone can file an intent, so the address is not contacted before the person has approved it.
    propose({ connections, gate }, { input }) {
      const { endpoint, model, keyed, sharing } = planOf(input);
      const earlier = connections.find();
      return {
        summary: [
          `Connect ${model ? `the model ${plainJson(model)}` : 'the only model'} at ${endpoint.url}${earlier ? `, in the place of ${earlier.url}` : ''}.`,
          `When you approve \`dory improve\` or \`dory ask\`, it is sent ${sharing.sharing.length > 0 ? `${sharing.sharing.join(' and ')} memory` : 'nothing'}. Sensitive topics: ${sharing.topics.join(', ') || 'none'}.`,
          whereItGoes(endpoint.url),
          `It may spend ${input.budgetTokens ?? DEFAULTS.budgetTokens} tokens in all.`,
        ],
        details: (person) => openedTo(gate, person, sharing),
        secret: keyed ? `the API key for ${new URL(endpoint.url).host}` : null,
      };
    },
    async run(needs, { input, secret, cancel }) {
      const { store, connections, gate, laneWork } = needs;
      const plan = planOf(input);
      const endpoint = { ...plan.endpoint, key: plan.keyed ? (secret ?? '') : null };
      if (endpoint.key !== null && !/^[!-~]+$/.test(endpoint.key))
        throw new DoryError('CLI_USAGE', 'An API key is one word of plain letters, digits and signs.');
      const ended = AbortSignal.any([cancel, connections.ended]);
      const model = await laneWork.track('lane connect', modelOf(endpoint, plan.model, ended));
      const {
        budgetTokens = DEFAULTS.budgetTokens,
        replyTokens = DEFAULTS.replyTokens,
        timeout = DEFAULTS.timeout,
      } = input;
      store.write((tx) => {
        connections.connect(tx, {
          ...endpoint,
          model,
          budget: budgetTokens,
          replyTokens,
          timeoutMs: Math.round(timeout * 1000),
        });
        gate.permissions.set(plan.sharing);
      });
      return statusOf(needs);
    },
  },

  'lane status': { run: statusOf },

  'lane budget': {
    narrows: ({ connections }, { input }) => input.tokens <= connections.current().budget,
    propose({ connections }, { input }) {
      const { id, url, budget, spent } = connections.current();
      return {
        summary: [`Raise the budget of the lane at ${url} from ${budget} to ${input.tokens} tokens.`],
        preview: [`It has spent ${spent}.`],
        pin: id,
      };
    },
    run(needs, { input }) {
      needs.budget.set(needs.connections.current(), input.tokens);
      return statusOf(needs);
    },
  },

  'lane disconnect': {
    run(needs) {
      const { store, connections, gate } = needs;
      store.write((tx) => {
        if (connections.find()) gate.permissions.set({ assistant: LANE, sharing: [], topics: [] });
        connections.disconnect(tx);
      });
      return statusOf(needs);
    },
  },
};

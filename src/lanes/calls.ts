import type { ErrorCode } from '../contract/error-codes.ts';
import { DoryError, systemCode } from '../contract/errors.ts';
import { isRecord } from '../contract/records.ts';
import type { Lane } from './connections.ts';
import { type Completion, dialectOf, type Prompt, records } from './dialects.ts';
import type { Endpoint } from './endpoint.ts';

const LARGEST_REPLY = 1 << 20;
const LISTING_MS = 30_000;
/** Too many requests, unavailable, and Anthropic's overloaded. */
const BUSY = [429, 503, 529];
const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT/;

/** It never repeats the server's words, which may echo the key or what was sent. */
export class LaneFailure extends DoryError {
  constructor(
    code: ErrorCode,
    message: string,
    /** Whether the model may have done the work, and so been paid. */
    readonly billable: boolean,
    particulars?: ConstructorParameters<typeof DoryError>[2],
  ) {
    super(code, message, particulars);
  }
}

export function malformed(why: string): LaneFailure {
  return new LaneFailure('LANE_REPLY_MALFORMED', `The lane's reply ${why}.`, true);
}

function retryAfterMs({ headers }: Response): number | null {
  const value = headers.get('retry-after') ?? '';
  const ms = /^\d+(\.\d+)?$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isFinite(ms) ? Math.min(Math.max(0, Math.ceil(ms)), 2 ** 31) : null;
}

function refusalIn(response: Response): LaneFailure {
  const { status } = response;
  const details = { status };
  if (BUSY.includes(status) || status >= 500) {
    const message = `The lane is ${status === 429 ? 'limiting calls' : 'busy or failing'} (HTTP ${status}).`;
    const retry_after_ms = retryAfterMs(response) ?? 1000;
    return new LaneFailure('LANE_BUSY', message, !BUSY.includes(status), { details, retry_after_ms });
  }
  if (status === 401 || status === 403) {
    const hint = 'Connect it again with --key, and paste a key that it accepts.';
    return new LaneFailure('LANE_KEY_REFUSED', `The lane wants another API key (HTTP ${status}).`, false, {
      details,
      hint,
    });
  }
  const hint =
    status < 400
      ? 'Dory follows no redirect. Connect the address that it leads to.'
      : "Check the address, the model's name and the account's credit.";
  return new LaneFailure('LANE_REFUSED', `The lane refused the call (HTTP ${status}).`, false, { details, hint });
}

async function bodyOf({ body }: Response): Promise<Record<string, unknown>> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > LARGEST_REPLY) throw malformed('is larger than 1 MiB');
    chunks.push(chunk);
  }
  return jsonObject(new TextDecoder().decode(Buffer.concat(chunks)));
}

export function jsonObject(text: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(text);
    if (isRecord(value)) return value;
  } catch {}
  throw malformed('is not the JSON that was asked for');
}

/** The time limit covers the whole reply, so that one which trickles cannot hold a call open. */
async function exchange(
  endpoint: Endpoint,
  path: string,
  request: object | null,
  ms: number,
  cancel: AbortSignal,
): Promise<Record<string, unknown>> {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), ms);
  try {
    const response = await fetch(`${endpoint.url}${path}`, {
      ...(request && { method: 'POST', body: JSON.stringify(request) }),
      headers: { ...dialectOf(endpoint).headers(endpoint.key), 'content-type': 'application/json' },
      redirect: 'manual',
      signal: AbortSignal.any([cancel, late.signal]),
    });
    if (response.ok) return await bodyOf(response);
    await response.body?.cancel();
    throw refusalIn(response);
  } catch (error) {
    if (error instanceof LaneFailure) throw error;
    if (cancel.aborted) throw new LaneFailure('LANE_INTERRUPTED', 'The call to the lane was stopped.', true);
    if (late.signal.aborted)
      throw new LaneFailure('LANE_TIMED_OUT', `The lane did not answer in ${ms / 1000} s.`, true);
    const cause = systemCode((error as Error).cause);
    throw new LaneFailure(
      'LANE_UNREACHABLE',
      `${endpoint.url} cannot be reached (${cause}).`,
      !NEVER_CONNECTED.test(cause),
      {
        details: { cause },
        hint: 'Check that the server is running at that address.',
      },
    );
  } finally {
    clearTimeout(timer);
  }
}

export async function complete(lane: Lane, prompt: Prompt, cancel: AbortSignal): Promise<Completion> {
  const { path, request, completion } = dialectOf(lane);
  const body = request(lane, lane.model, prompt, lane.replyTokens);
  const send = async (sent: object): Promise<Completion> =>
    completion(await exchange(lane, path, sent, lane.timeoutMs, cancel));
  if (lane.kind !== 'ollama') return send(body);
  // Ollama has a model think unless told not to, which spends the reply's tokens. Older versions refuse the value.
  return send({ ...body, reasoning_effort: 'none' }).catch((failure: LaneFailure) =>
    failure.body.details.status === 400 ? send(body) : Promise.reject(failure),
  );
}

/** The names of the server's models. It costs no tokens and sends no memory. */
export async function modelsAt(endpoint: Endpoint, cancel: AbortSignal): Promise<string[]> {
  const { data } = await exchange(endpoint, '/models', null, LISTING_MS, cancel);
  return records(data).flatMap(({ id }) => (typeof id === 'string' && id.length <= 200 ? id : []));
}

import { isRecord } from '../contract/records.ts';
import { type Endpoint, isOpenAiItself } from './endpoint.ts';

/** One question to a model, which is to answer with JSON of this schema. */
export interface Prompt {
  system: string;
  user: string;
  schema: object;
}

export interface Completion {
  /** Null when the reply holds no text. */
  text: string | null;
  /** It ran into the limit on its length. */
  cut: boolean;
  /** Null when the server does not say, or says something that cannot be. */
  tokens: number | null;
}

/** A wire format. */
export interface Dialect {
  path: string;
  headers(key: string | null): Record<string, string>;
  request(endpoint: Endpoint, model: string, prompt: Prompt, replyTokens: number): object;
  completion(reply: Record<string, unknown>): Completion;
}

export function records(list: unknown): Record<string, unknown>[] {
  return Array.isArray(list) ? list.filter(isRecord) : [];
}

function tokensIn(usage: unknown, needed: string[], optional: string[] = []): number | null {
  if (!isRecord(usage)) return null;
  const counts = [...needed.map((name) => usage[name]), ...optional.map((name) => usage[name] ?? 0)];
  if (!counts.every((count): count is number => count === Number(count) >>> 0)) return null;
  return counts.reduce((sum, count) => sum + count, 0) || null;
}

const CHAT_COMPLETIONS: Dialect = {
  path: '/chat/completions',
  headers: (key): Record<string, string> => (key === null ? {} : { authorization: `Bearer ${key}` }),
  request: (endpoint, model, { system, user, schema }, replyTokens) => ({
    model,
    messages: [
      { role: 'system', content: system },
      { role: 'user', content: user },
    ],
    response_format: { type: 'json_schema', json_schema: { name: 'reply', strict: true, schema } },
    // OpenAI's reasoning models refuse the two fields that every other server expects.
    ...(isOpenAiItself(endpoint)
      ? { max_completion_tokens: replyTokens }
      : { max_tokens: replyTokens, temperature: 0 }),
  }),
  completion({ choices, usage }) {
    const [{ message, finish_reason } = {}] = records(choices);
    return {
      text: isRecord(message) && typeof message.content === 'string' ? message.content : null,
      cut: finish_reason === 'length',
      tokens: tokensIn(usage, ['prompt_tokens', 'completion_tokens']),
    };
  },
};

const MESSAGES: Dialect = {
  path: '/messages',
  headers: (key) => ({ 'x-api-key': key ?? '', 'anthropic-version': '2026-10-21' }),
  // This version of the API refuses `temperature`.
  request: (_endpoint, model, { system, user }, replyTokens) => ({
    model,
    max_tokens: replyTokens,
    system,
    messages: [{ role: 'user', content: user }],
  }),
  completion({ content, stop_reason, usage }) {
    const texts = records(content).flatMap(({ type, text }) =>
      type === 'text' && typeof text === 'string' ? text : [],
    );
    return {
      text: texts.length > 0 ? texts.join('') : null,
      cut: stop_reason === 'max_tokens',
      tokens: tokensIn(
        usage,
        ['input_tokens', 'output_tokens'],
        ['cache_creation_input_tokens', 'cache_read_input_tokens'],
      ),
    };
  },
};

export function dialectOf({ kind }: Endpoint): Dialect {
  return kind === 'anthropic' ? MESSAGES : CHAT_COMPLETIONS;
}

import type { LaneKind } from '../contract/choices.ts';
import { DoryError } from '../contract/errors.ts';

/** Where a language model answers. `url` ends in the API's version, as in `/v1`. */
export interface Endpoint {
  kind: LaneKind;
  url: string;
  key: string | null;
}

const USUAL_URLS: Record<LaneKind, string> = {
  ollama: 'http://127.0.0.1:11434/v1',
  'llama.cpp': 'http://127.0.0.1:8080/v1',
  'lm-studio': 'http://127.0.0.1:1234/v1',
  openai: 'https://api.openai.com/v1',
  anthropic: 'https://api.anthropic.com/v1',
};

/** It says where the first hop ends, and nothing of where the text goes from there. */
export function isLoopback(url: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
}

export function travelsInClear(url: string): boolean {
  return url.startsWith('http:') && !isLoopback(url);
}

export function isOpenAiItself({ url }: Endpoint): boolean {
  return new URL(url).hostname.endsWith('api.openai.com');
}

export function needsKey(endpoint: Endpoint): boolean {
  return endpoint.kind === 'anthropic' || isOpenAiItself(endpoint);
}

/** Takes an address as people copy it: with or without its scheme, its `/v1` or the path of one call. */
export function baseUrl(kind: LaneKind, given: string = USUAL_URLS[kind]): string {
  const typed = given.trim();
  const full = typed.includes('://') ? typed : `https://${typed}`;
  const url = URL.canParse(full) ? new URL(full) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol))
    throw new DoryError('CLI_USAGE', '--url takes an http or https address, like http://127.0.0.1:8080/v1.');
  if (url.username || url.password || url.search || url.hash)
    throw new DoryError('CLI_USAGE', '--url takes no password and no query. Give --key to be asked for an API key.');
  if (full !== typed && isLoopback(full)) url.protocol = 'http:';
  const path = url.pathname.replace(/(\/(chat\/completions|messages|models))?\/?$/, '');
  const versioned = kind === 'anthropic' ? path.endsWith('/v1') : path !== '';
  return `${url.origin}${path}${versioned ? '' : '/v1'}`;
}

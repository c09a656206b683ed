import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';

/** One request with exactly these headers: `fetch` would not send another Host. */
export async function http(url, { method = 'POST', headers = {}, body } = {}) {
  const sent = request(url, { method, headers, agent: false }).end(
    typeof body === 'object' ? JSON.stringify(body) : body,
  );
  const [response] = await once(sent, 'response');
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { withCall } from './scratch.js';

/** The SDK's own HTTP client, with a credential. */
export async function remoteClient(t, { url, token }, options) {
  const client = new Client({ name: 'test-client', version: '1.0.0' }, options);
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  t.teardown(() => client.close());
  return withCall(client);
}

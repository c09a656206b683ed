import { once } from 'node:events';
import { createServer } from 'node:net';

/** A port on loopback that nothing listens on, for a program that cannot be told to pick one. */
export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

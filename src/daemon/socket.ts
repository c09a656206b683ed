import { once } from 'node:events';
import { chmodSync, type FSWatcher, lstatSync, rmSync, watch } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { DoryError } from '../contract/errors.ts';
import { LARGEST_FRAME, type Reply } from '../contract/wire.ts';
import { addon } from '../platform/addon.ts';
import { livePid, pidFileBeside } from '../platform/daemon-pid.ts';

/** `cancel` fires when the caller has gone or the daemon is stopping. */
export type Answerer = (frame: string, cancel: AbortSignal) => Promise<Reply>;

const IDLE_MS = 10_000;
const CLOSING_MS = 3000;

/** Without the addon only the modes of the home and the socket keep other users out. */
function isStranger(socket: Socket): boolean {
  return addon !== null && !addon.peerIsSelf((socket as unknown as { _handle: { fd: number } })._handle.fd);
}

function serve(socket: Socket, answer: Answerer, cancel: AbortController): void {
  const chunks: Buffer[] = [];
  let size = 0;
  // What still arrives is read and dropped, so that a sender in mid-write gets the reply and not a broken pipe.
  const stopReading = (): void => void socket.off('data', read).resume();
  const reply = (body: Reply): void => void socket.setTimeout(IDLE_MS).end(`${JSON.stringify(body)}\n`);
  const refuse = (error: DoryError): void => {
    stopReading();
    reply({ error: error.body });
  };
  const read = (chunk: Buffer): void => {
    const end = chunk.indexOf('\n');
    chunks.push(end < 0 ? chunk : chunk.subarray(0, end));
    size += end < 0 ? chunk.length : end;
    if (size > LARGEST_FRAME) refuse(new DoryError('FRAME_TOO_LARGE', 'The request is too large: the limit is 1 MiB.'));
    else if (end >= 0) {
      stopReading();
      socket.setTimeout(0);
      void answer(Buffer.concat(chunks).toString(), cancel.signal).then(reply);
    }
  };

  socket.setTimeout(IDLE_MS).on('timeout', () => socket.destroy());
  socket.on('error', () => socket.destroy()).on('data', read);
  socket.on('end', () => {
    if (socket.listeners('data').length > 0) refuse(new DoryError('BAD_REQUEST', 'The request did not end its line.'));
    cancel.abort();
  });
  if (isStranger(socket)) refuse(new DoryError('PEER_REFUSED', 'This doryd belongs to another user.'));
}

/** `restoreSocket` touches the pid file. Where that cannot be watched, only a restart brings the socket back. */
function onSocketAskedFor(path: string, rebind: () => void): FSWatcher | undefined {
  const look = (): void => {
    if (livePid(path) === process.pid && !lstatSync(path, { throwIfNoEntry: false })?.isSocket()) rebind();
  };
  try {
    return watch(pidFileBeside(path), look).on('error', () => {});
  } catch {
    return undefined;
  }
}

/** Listens until the returned function is called. Take the home's lock and write the pid file first. */
export async function listen(path: string, answer: Answerer, mostConnections?: number): Promise<() => Promise<void>> {
  const open = new Map<Socket, AbortController>();
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const cancel = new AbortController();
    open.set(socket, cancel);
    socket.on('close', () => open.delete(socket));
    serve(socket, answer, cancel);
  });
  if (mostConnections) server.maxConnections = mostConnections;
  const bind = async (): Promise<void> => {
    rmSync(path, { force: true });
    await once(server.listen(path), 'listening');
    chmodSync(path, 0o600);
  };
  await bind();
  // Closing the listener leaves open connections alone.
  const bell = onSocketAskedFor(path, () => {
    server.close();
    bind().catch(() => {});
  });

  return async () => {
    bell?.close();
    const closed = once(server.close(), 'close');
    for (const [socket, cancel] of open) {
      cancel.abort();
      if (socket.bytesRead === 0) socket.destroy();
    }
    const impatience = setTimeout(() => {
      for (const socket of open.keys()) socket.destroy();
    }, CLOSING_MS);
    await closed;
    clearTimeout(impatience);
  };
}

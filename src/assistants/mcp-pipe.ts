import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { CAPSULE_TAG } from '../contract/capsule-text.ts';
import { type ErrorBody, systemCode } from '../contract/errors.ts';
import { DOCTOR_CLIENT } from '../contract/wire.ts';
import { VERSION } from '../platform/version.ts';
import type { Server } from './adapter.ts';

const QUESTION = 'dory doctor synthetic recall';

export type PipeResult = { startMs: number; recallMs: number } | { failure: string; error?: ErrorBody };

interface Message {
  id?: number;
  result?: { isError?: boolean; content?: { text?: string }[] };
}

function parsed<Value>(text: string): Value | null {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** Starts the server as a desktop application would, with next to no environment. What it recalls is dropped. */
export function recallThrough({ command, args, env }: Server, home: string, seconds: number): Promise<PipeResult> {
  const began = performance.now();
  const child = spawn(command, args, {
    cwd: '/',
    env: { HOME: home, PATH: '/usr/bin:/bin', ...env },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const send = (message: object): boolean => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  let asked = began;
  let timer: NodeJS.Timeout;

  return new Promise<PipeResult>((resolve) => {
    timer = setTimeout(resolve, seconds * 1000, { failure: `gave no answer in ${seconds} s` });
    child.stdin.on('error', () => {});
    child.on('error', (error) => resolve({ failure: `could not be started (${systemCode(error)})` }));
    child.on('close', (code, signal) => resolve({ failure: `ended without an answer (${signal ?? `exit ${code}`})` }));
    createInterface(child.stdout).on('line', (line) => {
      const { id, result } = parsed<Message>(line) ?? {};
      if (id === 1) {
        asked = performance.now();
        send({ method: 'notifications/initialized' });
        send({ id: 2, method: 'tools/call', params: { name: 'dory_recall', arguments: { question: QUESTION } } });
      }
      if (id !== 2) return;
      const text = String(result?.content?.[0]?.text);
      const error = parsed<{ error?: ErrorBody }>(text)?.error;
      if (error?.contract) resolve({ failure: `started, and its recall failed with ${error.code}`, error });
      else if (!text.startsWith(`<${CAPSULE_TAG} `)) resolve({ failure: "did not answer as Dory's does" });
      else resolve({ startMs: Math.round(asked - began), recallMs: Math.round(performance.now() - asked) });
    });
    const clientInfo = { name: DOCTOR_CLIENT, version: VERSION };
    send({ id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } });
  }).finally(() => {
    clearTimeout(timer);
    child.stdin.destroy();
    child.stdout.destroy();
    child.kill('SIGKILL');
  });
}

import { type ChildProcess, spawn } from 'node:child_process';
import { systemCode } from '../contract/errors.ts';
import { commandOf } from '../platform/programs.ts';
import type { Model } from './catalogue.ts';
import { type ModelFailure, modelStamp, modelUnavailable } from './model-files.ts';

export interface ModelProcessOptions {
  /** The name of the `*.entry.ts` that calls `serveModel`. */
  entry: 'embedder' | 'reranker';
  model: Model;
  modelsDir: string;
  /** Asked whenever the process starts. */
  threads(): number;
  /** Runs at a low priority. */
  background?: boolean;
  /** The process ends after this long without a request. It stays if this is not given. */
  idleMs?: number;
}

export type ModelReply<Answer> = { answer: Answer } | { failure: ModelFailure };

interface Waiter<Answer> {
  resolve(answer: Answer): void;
  reject(error: Error): void;
}

/**
 * A model in a child process that starts on the first request and answers in order. A process and not a thread:
 * it gives all its memory back, has a priority of its own, and keeps ONNX Runtime away from the store's key.
 */
export class ModelProcess<Request extends object | string, Answer> {
  readonly #options: ModelProcessOptions;
  #child: ChildProcess | null = null;
  #waiting: Waiter<Answer>[] = [];
  #idle: NodeJS.Timeout | undefined;
  /** Files that would not load are not tried again until they change. */
  #failed: { stamp: string; cause: ModelFailure } | null = null;
  #closed = false;

  constructor(options: ModelProcessOptions) {
    this.#options = options;
  }

  ask(request: Request): Promise<Answer> {
    return new Promise((resolve, reject) => {
      const child = this.#child ?? this.#start();
      clearTimeout(this.#idle);
      this.#waiting.push({ resolve, reject });
      child.ref();
      child.channel?.ref();
      if (child.connected) child.send(request);
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    const child = this.#child;
    if (!child) return;
    // `close` comes only after the channel has ended too, so that must also keep this process alive.
    child.ref();
    child.channel?.ref();
    const ended = new Promise((resolve) => child.once('close', resolve));
    this.#stop(child, 'stopped');
    await ended;
  }

  #start(): ChildProcess {
    const { entry, model, modelsDir, threads, background } = this.#options;
    if (this.#closed) throw modelUnavailable(model, 'stopped');
    const stamp = modelStamp(modelsDir, model);
    if (stamp === null) throw modelUnavailable(model, 'missing');
    if (stamp === this.#failed?.stamp) throw modelUnavailable(model, this.#failed.cause);

    const [command, args] = commandOf(entry, ['--max-semi-space-size=1', '--v8-pool-size=1']);
    const child = spawn(command, [...args, modelsDir, String(threads()), background ? 'background' : 'foreground'], {
      env: {},
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    child.on('message', (reply: ModelReply<Answer>) => {
      if ('answer' in reply) return this.#answer(child, reply.answer);
      this.#failed = { stamp, cause: reply.failure };
      this.#stop(child, reply.failure);
    });
    child.on('error', (error) => this.#stop(child, systemCode(error) === 'ENOENT' ? 'no_runtime' : 'stopped'));
    child.on('exit', () => this.#stop(child, 'stopped'));
    this.#child = child;
    return child;
  }

  #answer(child: ChildProcess, answer: Answer): void {
    if (child !== this.#child) return;
    this.#waiting.shift()?.resolve(answer);
    if (this.#waiting.length > 0) return;
    child.unref();
    child.channel?.unref();
    const { idleMs } = this.#options;
    if (idleMs !== undefined) this.#idle = setTimeout(() => this.#stop(child, 'stopped'), idleMs).unref();
  }

  #stop(child: ChildProcess, cause: ModelFailure): void {
    if (child !== this.#child) return;
    this.#child = null;
    clearTimeout(this.#idle);
    child.kill('SIGKILL');
    for (const { reject } of this.#waiting.splice(0)) reject(modelUnavailable(this.#options.model, cause));
  }
}

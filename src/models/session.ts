import { setImmediate } from 'node:timers/promises';
import type { InferenceSession } from 'onnxruntime-common';
import { collectGarbage } from './garbage.ts';

/** onnxruntime-node re-exports this package and has no types of its own. */
type Runtime = typeof import('onnxruntime-common');

/** A graph in ONNX Runtime. */
export class Session {
  readonly #runtime: Runtime;
  readonly #session: InferenceSession;

  private constructor(runtime: Runtime, session: InferenceSession) {
    this.#runtime = runtime;
    this.#session = session;
  }

  static async load(graph: Uint8Array, threads: number): Promise<Session> {
    collectGarbage();
    // The runtime is loaded here and not at the top, so that a failure to load it is reported to the parent.
    const runtime: Runtime = require('onnxruntime-node');
    const session = await runtime.InferenceSession.create(graph, {
      intraOpNumThreads: threads,
      interOpNumThreads: 1,
      // These graphs are written with the fused operators already, and searching them for more only slows the loading.
      graphOptimizationLevel: 'basic',
      enableCpuMemArena: false,
      enableMemPattern: false,
    });
    return new Session(runtime, session);
  }

  /**
   * The graph's outputs for one sequence, in their order. Never a batch: activations are quantised over the whole
   * input, so a text's result would depend on its neighbours.
   */
  async run(inputs: Record<string, Float32Array | BigInt64Array>, shape: number[]): Promise<Float32Array[]> {
    // The runtime blocks this thread. A turn of the event loop lets replies out and shows whether the parent is gone.
    await setImmediate();
    const feeds = Object.entries(inputs).map(([name, values]) => [
      name,
      new this.#runtime.Tensor(values, [1, ...shape]),
    ]);
    const outputs = await this.#session.run(Object.fromEntries(feeds));
    return this.#session.outputNames.map((name) => outputs[name]?.data as Float32Array);
  }
}

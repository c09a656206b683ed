import { closeSync, openSync, readSync } from 'node:fs';

interface Entry {
  dtype: 'F32' | 'BF16';
  shape: [rows: number, columns?: number];
  data_offsets: [start: number, end: number];
}

export interface Tensor<Values> {
  values: Values;
  shape: number[];
}

/** Without VNNI, x64 sums pairs of products in 16 bits, which full 8-bit weights can overflow. */
const LARGEST_WEIGHT = 64;
const ROWS_AT_ONCE = 256;

function quantise(from: Float32Array, to: Int8Array, limit: number): number {
  let largest = Number.MIN_VALUE;
  for (let i = 0; i < from.length; i++) {
    const size = Math.abs(from[i] as number);
    if (size > largest) largest = size;
  }
  const factor = limit / largest;
  for (let i = 0; i < from.length; i++) to[i] = Math.floor((from[i] as number) * factor + 0.5);
  return largest / limit;
}

/** The tensors of a safetensors file, read as they are needed. */
export class Safetensors {
  readonly #file: number;
  readonly #entries: Record<string, Entry>;
  readonly #dataStart: number;

  constructor(path: string) {
    this.#file = openSync(path, 'r');
    const length = Buffer.alloc(8);
    readSync(this.#file, length, 0, 8, 0);
    const header = Buffer.alloc(length.readUInt32LE());
    readSync(this.#file, header, 0, header.length, 8);
    this.#entries = JSON.parse(header.toString());
    this.#dataStart = 8 + header.length;
  }

  /** Fills `into` with a tensor's values from this row on. */
  readRows(name: string, row: number, into: Float32Array): void {
    const { dtype, shape, data_offsets: offsets } = this.#entries[name] as Entry;
    const bytes = dtype === 'F32' ? 4 : 2;
    const position = this.#dataStart + offsets[0] + row * (shape[1] ?? 1) * bytes;
    readSync(this.#file, into, 0, into.length * bytes, position);
    if (dtype === 'F32') return;
    // A bfloat16 is the upper half of a float32, so the values are widened in place, from the end.
    const halves = new Uint16Array(into.buffer, into.byteOffset, into.length);
    const wholes = new Uint32Array(into.buffer, into.byteOffset, into.length);
    for (let i = into.length - 1; i >= 0; i--) wholes[i] = (halves[i] as number) << 16;
  }

  floats(name: string): Tensor<Float32Array> {
    const shape = (this.#entries[name] as Entry).shape as number[];
    const values = new Float32Array(shape.reduce((all, size) => all * size));
    this.readRows(name, 0, values);
    return { values, shape };
  }

  /** A matrix as integers up to `limit`, with a scale for each row. */
  quantised(name: string, limit: number = LARGEST_WEIGHT): Tensor<Int8Array> & { scales: Float32Array } {
    const [rows, columns = 1] = (this.#entries[name] as Entry).shape;
    const values = new Int8Array(rows * columns);
    const scales = new Float32Array(rows);
    const some = new Float32Array(ROWS_AT_ONCE * columns);
    for (let row = 0; row < rows; row++) {
      const at = (row % ROWS_AT_ONCE) * columns;
      if (at === 0) this.readRows(name, row, some.subarray(0, (rows - row) * columns));
      scales[row] = quantise(some.subarray(at, at + columns), values.subarray(row * columns), limit);
    }
    return { values, scales, shape: [rows, columns] };
  }

  close(): void {
    closeSync(this.#file);
  }
}

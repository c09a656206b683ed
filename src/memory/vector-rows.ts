import { addon } from '../platform/addon.ts';

// A row is a vector's components as int8, and then the little-endian float32 that scales them to unit length.
// It has the same bytes in the store and in memory. A row of zeros stands for no vector.
export const SCALE_BYTES = 4;

export function toRow(vector: Float32Array): Int8Array {
  const row = new Int8Array(vector.length + SCALE_BYTES);
  let largest = 0;
  for (const value of vector) largest = Math.max(largest, Math.abs(value));
  let squares = 0;
  for (let i = 0; i < vector.length; i++) {
    row[i] = Math.round(((vector[i] as number) / largest) * 127);
    squares += (row[i] as number) ** 2;
  }
  if (squares > 0) new DataView(row.buffer).setFloat32(vector.length, 1 / Math.sqrt(squares), true);
  return row;
}

export function scaleOf(row: Int8Array): number {
  return new DataView(row.buffer, row.byteOffset).getFloat32(row.length - SCALE_BYTES, true);
}

export function toVector(row: Int8Array): Float32Array {
  const scale = scaleOf(row);
  const vector = new Float32Array(row.length - SCALE_BYTES);
  for (let at = 0; at < vector.length; at++) vector[at] = (row[at] as number) * scale;
  return vector;
}

export function dot(vector: Float32Array, other: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < vector.length; at++) sum += (vector[at] as number) * (other[at] as number);
  return sum;
}

/** The addon's scan, bit for bit, for an install that could not compile it. */
export function scanInJavaScript(question: Int8Array, rows: Int8Array, reach: Uint8Array, out: Float32Array): void {
  const dimensions = question.length - SCALE_BYTES;
  const questionScale = scaleOf(question);
  const scales = new DataView(rows.buffer, rows.byteOffset);
  out.fill(0);
  for (let n = 0; n < out.length; n++) {
    if (((reach[n >> 3] as number) & (1 << (n & 7))) === 0) continue;
    const start = n * question.length;
    let dot = 0;
    for (let i = 0; i < dimensions; i++) dot = (dot + Math.imul(question[i] as number, rows[start + i] as number)) | 0;
    out[n] = dot * scales.getFloat32(start + dimensions, true) * questionScale;
  }
}

export const scan: typeof scanInJavaScript = addon?.scan ?? scanInJavaScript;

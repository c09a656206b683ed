// The few messages of onnx.proto that a graph needs, by their field numbers there.

/** A message in pieces, so that weights are copied once, at the end. */
type Encoded = Uint8Array[];
type TensorData = Float32Array | Int8Array | BigInt64Array;
/** A whole number is an integer, so a float that is whole is given as an array of one. */
type Attribute = number | number[] | Float32Array;

export const FLOAT = 1;
const INT8 = 3;
export const INT64 = 7;

function varint(value: number): Uint8Array {
  const bytes: number[] = [];
  let rest = value;
  for (; rest > 127; rest >>>= 7) bytes.push((rest & 127) | 128);
  return Uint8Array.of(...bytes, rest);
}

function integer(field: number, value: number): Encoded {
  return [varint(field << 3), varint(value)];
}

function message(field: number, ...parts: Encoded[]): Encoded {
  const pieces = parts.flat();
  return [varint((field << 3) | 2), varint(pieces.reduce((size, piece) => size + piece.length, 0)), ...pieces];
}

function text(field: number, value: string): Encoded {
  return message(field, [Buffer.from(value)]);
}

function valueInfo(field: number, name: string, type: number): Encoded {
  return message(field, text(1, name), message(2, message(1, integer(1, type))));
}

function attribute(value: Attribute): Encoded[] {
  if (Array.isArray(value)) return [...value.map((each) => integer(8, each)), integer(20, 7)];
  if (typeof value === 'number' && Number.isInteger(value)) return [integer(3, value), integer(20, 2)];
  const float = typeof value === 'number' ? Float32Array.of(value) : value;
  return [[varint((2 << 3) | 5), new Uint8Array(float.buffer)], integer(20, 1)];
}

/** Writes an ONNX model. Each method returns the name of the value that it adds. */
export class OnnxGraph {
  readonly #parts: Encoded[] = [];

  input(name: string, type: number): string {
    this.#parts.push(valueInfo(11, name, type));
    return name;
  }

  constant(data: TensorData, shape: readonly number[] = [data.length]): string {
    const name = `v${this.#parts.length}`;
    const type = data instanceof Float32Array ? FLOAT : data instanceof Int8Array ? INT8 : INT64;
    const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    const dimensions = shape.map((size) => integer(1, size));
    this.#parts.push(message(5, ...dimensions, integer(2, type), text(8, name), message(9, [bytes])));
    return name;
  }

  /** `operator` may have a domain before it, as `com.microsoft:Gelu`. */
  node(operator: string, inputs: readonly string[], attributes: Record<string, Attribute> = {}): string {
    const name = `v${this.#parts.length}`;
    const [type = '', domain = ''] = operator.split(':').reverse();
    const settings = Object.entries(attributes).map(([key, value]) => message(5, text(1, key), ...attribute(value)));
    const from = inputs.map((input) => text(1, input));
    this.#parts.push(message(1, ...from, text(2, name), text(4, type), ...settings, text(7, domain)));
    return name;
  }

  toModel(outputs: readonly string[]): Uint8Array {
    return Buffer.concat([
      ...integer(1, 8),
      ...message(7, text(2, 'graph'), ...this.#parts, ...outputs.map((output) => valueInfo(12, output, FLOAT))),
      ...message(8, text(1, ''), integer(2, 17)),
      ...message(8, text(1, 'com.microsoft'), integer(2, 1)),
    ]);
  }
}

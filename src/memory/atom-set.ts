/** A set of atom numbers as a bitmap: atom n is bit `n & 7` of byte `n >> 3`. Never changed once it is shared. */
export class AtomSet {
  readonly bits: Uint8Array;
  size = 0;

  /** Room for the numbers below `end`. */
  constructor(end: number) {
    this.bits = new Uint8Array((end + 7) >> 3);
  }

  has(n: number): boolean {
    return ((this.bits[n >> 3] ?? 0) & (1 << (n & 7))) !== 0;
  }

  /** Adds a number that is not in the set yet. */
  add(n: number): void {
    this.bits[n >> 3] = (this.bits[n >> 3] ?? 0) | (1 << (n & 7));
    this.size++;
  }

  *[Symbol.iterator](): Generator<number> {
    for (let byte = 0; byte < this.bits.length; byte++)
      for (let n = byte << 3; this.bits[byte] !== 0 && n >> 3 === byte; n++) if (this.has(n)) yield n;
  }

  filter(keep: (n: number) => boolean): AtomSet {
    const end = this.bits.length * 8;
    const kept = new AtomSet(end);
    for (let n = 0; n < end; n++) if (this.has(n) && keep(n)) kept.add(n);
    return kept;
  }
}

/** Keeps the atoms with the highest scores among those it is offered. Of equal ones it keeps the later. */
export class Best {
  /** A lower score has no chance. */
  floor: number = Number.NEGATIVE_INFINITY;
  /** Best first. */
  readonly #atoms: Uint32Array;
  readonly #scores: Float64Array;
  #size = 0;

  constructor(room: number) {
    this.#atoms = new Uint32Array(room);
    this.#scores = new Float64Array(room);
  }

  offer(n: number, score: number): void {
    const atoms = this.#atoms;
    const scores = this.#scores;
    let position = this.#size;
    for (; position > 0; position--) {
      const above = scores[position - 1] as number;
      if (above > score || (above === score && (atoms[position - 1] as number) > n)) break;
      if (position === atoms.length) continue;
      atoms[position] = atoms[position - 1] as number;
      scores[position] = above;
    }
    if (position === atoms.length) return;
    atoms[position] = n;
    scores[position] = score;
    if (this.#size < atoms.length) this.#size++;
    if (this.#size === atoms.length) this.floor = scores[this.#size - 1] as number;
  }

  /** Offers every atom whose score is above zero. */
  offerAll(scores: Float32Array): void {
    let toBeat = 0;
    for (let n = scores.length - 1; n > 0; n--) {
      if ((scores[n] as number) <= toBeat) continue;
      this.offer(n, scores[n] as number);
      toBeat = Math.max(0, this.floor);
    }
  }

  atoms(): number[] {
    return [...this.#atoms.subarray(0, this.#size)];
  }
}

/** Keeps the atoms with the highest scores among those it is offered. Of equal ones it keeps the later. */
export class Best {
  readonly #room: number;
  #kept: { n: number; score: number }[] = [];
  #floor = Number.NEGATIVE_INFINITY;

  constructor(room: number) {
    this.#room = room;
  }

  offer(n: number, score: number): void {
    if (score < this.#floor) return;
    if (this.#kept.push({ n, score }) >= 2 * this.#room) this.#trim();
  }

  /** Offers every atom whose score is above zero. */
  offerAll(scores: Float32Array): void {
    let floor = Number.MIN_VALUE;
    for (let n = scores.length - 1; n > 0; n--) {
      if ((scores[n] as number) < floor) continue;
      this.offer(n, scores[n] as number);
      floor = Math.max(floor, this.#floor);
    }
  }

  atoms(): number[] {
    this.#trim();
    return this.#kept.map(({ n }) => n);
  }

  #trim(): void {
    this.#kept = this.#kept.sort((a, b) => b.score - a.score || b.n - a.n).slice(0, this.#room);
    this.#floor = this.#kept[this.#room - 1]?.score ?? this.#floor;
  }
}

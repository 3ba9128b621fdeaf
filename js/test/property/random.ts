import { uniform } from "../corpus/fill.ts";

export class Random {
  readonly #next: () => number;

  /** The seed is hashed (FNV-1a), as neighbouring states begin with nearly the same numbers. */
  constructor(seed: string) {
    let hash = 0x811c9dc5;
    for (const letter of `${seed} `) hash = Math.imul(hash ^ letter.charCodeAt(0), 0x01000193);
    this.#next = uniform(hash >>> 0);
  }

  chance(probability: number): boolean {
    return this.#next() < probability;
  }

  /** Both ends included. */
  between(low: number, high: number): number {
    return low + Math.floor(this.#next() * (high - low + 1));
  }

  pick<const T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length - 1)];
  }

  shuffled<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.between(0, left.length - 1), 1));
  }
}

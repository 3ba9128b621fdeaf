import type { Fill, Formula } from "./case.ts";

/** Gives an element's value. It must be called for each element, in row-major order. */
export type Source = (index: readonly number[]) => number;

/** The corpus's generator of numbers in [0, 1). */
export function uniform(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(1664525, state) + 1013904223) >>> 0;
    return (state >>> 8) / 2 ** 24;
  };
}

function ofIndex({ index: weights = [], divide, modulo, table, plus = 0 }: Formula): Source {
  return (index) => {
    let value = 0;
    for (let axis = 0; axis < weights.length; axis++) value += weights[axis] * index[axis];
    if (divide) value = Math.floor(value / divide);
    if (modulo) value %= modulo;
    if (table) value = Number(table[value] ?? 0);
    return value + plus;
  };
}

function ofFormula(formula: Formula, seed: number): Source {
  const next = uniform(seed);
  if (formula.integers) {
    const [low, high] = formula.integers;
    return () => low + Math.floor(next() * (high - low + 1));
  }
  if (formula.reals) {
    const [low, high] = formula.reals;
    return () => low + next() * (high - low);
  }
  if (formula.index) return ofIndex(formula);
  throw new Error(`${JSON.stringify(formula)} is not a fill`);
}

export function sourceOf(fill: Fill, seed: number): Source {
  if (fill === "identity") return (index) => Number(index.at(-1) === index.at(-2));
  if (typeof fill !== "object") return () => Number(fill);
  if (Array.isArray(fill)) {
    let position = 0;
    return () => Number(fill[position++ % fill.length]);
  }
  const source = ofFormula(fill, seed);
  const factor = sourceOf(fill.times ?? 1, seed);
  const { every = 1, at = [], fill: others = 0 } = fill.except ?? {};
  const other = sourceOf(others, seed);
  return (index) =>
    at.includes((index.at(-1) ?? 0) % every) ? other(index) : source(index) * factor(index);
}

// The layers of selection/layers.json: those that the cost model is fitted to, and those held out.
import { type Operands, type Sizes, upTo } from "wgemm";
import rows from "../../selection/layers.json" with { type: "json" };
import {
  type Arrangement,
  type ProductProblem,
  problemOf,
  shapesOf,
  statedArrangement,
} from "../problem.ts";
import { isWeightsCase, type ProductCase } from "../suite.ts";
import { weightsProblemOf } from "../weights/problem.ts";

/** A case of the suite's form or of the weights', with a list in place of its M or its batch. */
type Row = Partial<ProductCase> & {
  rows?: number[];
  batches?: number[];
  model?: string;
  arrangement?: Arrangement;
};

export interface Layer {
  /** The real model that it is from. Only held-out layers have one. */
  model?: string;
  /** One for each size, the largest last. */
  cases: ProductCase[];
  /** With the largest size fixed. */
  fixed: ProductProblem;
  /** With M or the batch left to vary, so that one shader serves all of `sizes`. */
  varying: ProductProblem;
  sizes: Operands<Sizes>[];
}

function layerOf({ rows, batches, model, arrangement, ...rest }: Row): Layer {
  const counts = rows?.map((m) => ({ m })) ?? batches?.map((batch) => ({ batch })) ?? [];
  const cases = counts.map((count) => ({ id: "", ...rest, ...count }) as ProductCase);
  const largest = cases.at(-1) as ProductCase;
  const layout = arrangement ?? statedArrangement(largest);
  const fixed = isWeightsCase(largest) ? weightsProblemOf(largest) : problemOf(largest, layout);
  const slots = largest.op === "matmul" && batches ? (["a", "b"] as const) : (["a"] as const);

  const varying = structuredClone(fixed);
  for (const slot of slots) {
    const [first = 1, ...others] = shapesOf(largest, layout)[slot];
    varying[slot].shape = [upTo(Math.max(first, 2)), ...others];
  }
  const sizes = cases.map((item) =>
    Object.fromEntries(slots.map((slot) => [slot, { shape: shapesOf(item, layout)[slot] }])),
  );
  return { ...(model && { model }), cases, fixed, varying, sizes };
}

export const layers = ([...rows.fitted, ...rows.heldOut] as Row[]).map(layerOf);

export const layerAt = (index: number) => layers[index] as Layer;

// The suite, attention and weights each have results and tables of their own.
import { type Figures, isOfAttention, isOfWeights, type Results } from "../results.ts";
import { attentionSectionsOf } from "./attention.ts";
import { combine, type Report } from "./combine.ts";
import { sectionsOf } from "./tables.ts";
import { weightsSectionsOf } from "./weights.ts";

export const sectionsBy = {
  products: sectionsOf,
  attention: attentionSectionsOf,
  weights: weightsSectionsOf,
};

type Kind = keyof typeof sectionsBy;
export type Reports = Record<Kind, Report>;

export function kindOf(results: Figures): Kind {
  if (isOfAttention(results)) return "attention";
  return isOfWeights(results) ? "weights" : "products";
}

export function reportsOf(runs: Results[]): Reports {
  const of = (kind: Kind) => combine(runs.filter((run) => kindOf(run) === kind));
  return { products: of("products"), attention: of("attention"), weights: of("weights") };
}

import type { About, Outcome } from "./results.ts";
import type { Case } from "./suite.ts";

/** A library on a device. pytorch/worker.py has the same three methods. */
export interface Engine {
  open(): Promise<About>;
  /** Does what needs no quiet GPU, while other engines do the same. */
  prepare(item: Case): Promise<void>;
  /** Has the GPU to itself. It prepares the case if that was not done, and frees it afterwards. */
  time(item: Case, seconds: number): Promise<Outcome>;
}

/** One line of a worker's standard input. */
export type Request =
  | { verb: "open" }
  | { verb: "prepare"; case: Case; copies: number }
  | { verb: "time"; case: Case; copies: number; seconds: number };

/** One line of a worker's file descriptor 3: libraries print what they like on the others. */
export type Reply = { value?: unknown } | { error: string };

export const messageOf = (error: unknown) =>
  (error instanceof Error ? error.message : String(error)).trim().slice(0, 400);

import type { Findings, PeerFindings, Settings } from "./decoder/measure/settings.ts";
import type { About, Outcome } from "./results.ts";
import type { Case } from "./suite.ts";

/** A library on a device. pytorch/worker.py has the first three methods. */
export interface Engine {
  open(): Promise<About>;
  /** Does what needs no quiet GPU, while other engines do the same. */
  prepare(item: Case): Promise<void>;
  /** Has the GPU to itself. It prepares the case if that was not done, and frees it afterwards. */
  time(item: Case, seconds: number): Promise<Outcome>;
  /** The memory's bandwidth in bytes a second. It has the GPU to itself. */
  bandwidth?(): Promise<number>;
  /** The decoder's benchmark. It measures start-up, so it comes in place of `open`. */
  decode?(settings: Settings): Promise<Findings | PeerFindings>;
}

/** To a worker or a page, as JSON. */
export type Request =
  | { verb: "open" }
  | { verb: "prepare"; case: Case; copies: number }
  | { verb: "time"; case: Case; copies: number; seconds: number }
  | { verb: "bandwidth" }
  | { verb: "decode"; settings: Settings };

export type Reply = { value?: unknown } | { error: string };

export const messageOf = (error: unknown) =>
  (error instanceof Error ? error.message : String(error)).trim().slice(0, 400);

export async function answer(engine: Engine, request: Request): Promise<Reply> {
  try {
    if (request.verb === "open") return { value: await engine.open() };
    if (request.verb === "bandwidth") return { value: await engine.bandwidth?.() };
    if (request.verb === "decode") return { value: await engine.decode?.(request.settings) };
    if (request.verb === "prepare") return { value: await engine.prepare(request.case) };
    return { value: await engine.time(request.case, request.seconds) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

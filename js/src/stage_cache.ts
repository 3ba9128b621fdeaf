// The stages of recent binds. An engine meets the same sizes in every layer and in every text, and
// the planner takes several times as long as all the rest of a bind.
import type { Stage } from "./plan.js";

export interface BoundStage extends Stage {
  /** Its dispatches together are over `maxDispatchFlops`. */
  isLong: boolean;
}

const MOST_STAGES = 4096;
/** Longer stages take much memory, and their planning is nothing beside their work. */
const MOST_DISPATCHES = 8;

function hashOf(request: readonly number[]): number {
  let hash = 0;
  for (const number of request) hash = Math.imul(hash ^ (hash >>> 15) ^ number, 0x9e3779b1);
  // V8 keeps integers of 30 bits unboxed.
  return hash >>> 2;
}

export class StageCache {
  readonly #entries = new Map<number, { request: readonly number[]; stage: BoundStage }>();

  /** `request` is all that decides the stage, which nobody may change. */
  findOrMake(request: readonly number[], make: () => BoundStage): BoundStage {
    const hash = hashOf(request);
    const known = this.#entries.get(hash);
    if (
      known?.request.length === request.length &&
      request.every((n, i) => n === known.request[i])
    ) {
      return known.stage;
    }
    const stage = make();
    if (this.#entries.size >= MOST_STAGES) this.#entries.clear();
    if (stage.dispatches.length <= MOST_DISPATCHES) this.#entries.set(hash, { request, stage });
    return stage;
  }
}

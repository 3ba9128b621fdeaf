// Which calls of the one-call helpers get shaders of their own. src/api/one_call.h has the reasons.
import type { Request } from "./compiler.js";
import type { Options } from "./plan.js";
import type { AnyProblem } from "./problem.js";
import { Recent } from "./recent.js";

const FIRST_SHAPES = 3;
const CALLS_TO_RECUR = 4;
const SHARED_SHADERS = 6;

export interface CallProblems {
  /** With K and N compiled in. */
  own: AnyProblem;
  /** With K and N left to vary, if they can. */
  shared?: AnyProblem;
}

export class CallHistory {
  readonly #calls = new Recent<{ count: number }>(256);
  #firstShapes = 0;

  /** Counts the call, and chooses the problem that serves it. */
  choose({ own, shared }: CallProblems, options: Options): Request {
    // A forced kernel was written for the call's own shape.
    if (!shared || options.kernel || this.#deservesOwnShaders(own))
      return { problem: own, options };
    return { problem: shared, options: { ...options, maxShaders: SHARED_SHADERS } };
  }

  #deservesOwnShaders(problem: AnyProblem): boolean {
    const calls = this.#calls.findOrMake(JSON.stringify(problem), () => ({
      count: this.#firstShapes++ < FIRST_SHAPES ? CALLS_TO_RECUR : 0,
    }));
    return ++calls.count >= CALLS_TO_RECUR;
  }
}

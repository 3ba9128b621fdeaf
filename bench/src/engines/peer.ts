// What is the same for every WebGPU peer: inputs, verification, and the choice of its best layout.
import { verify } from "wgemm";
import {
  type AttentionInputs,
  attentionError,
  randomAttentionInputs,
} from "../attention/problem.ts";
import { type Engine, messageOf } from "../engine.ts";
import { type Arrangement, problemOf, shapesOf } from "../problem.ts";
import { type About, checkGrossError, type Outcome, relativeError, SAMPLES } from "../results.ts";
import type { AttentionCase, Case, ProductCase } from "../suite.ts";
import { type Data, type Inputs, inTurn, randomInputs } from "./inputs.ts";
import { WallClock, type Workload } from "./wall_clock.ts";

/** A case whose inputs are on the GPU. */
export interface Loaded extends Workload {
  /** Runs once, with the first copy of the weights, and reads the output back. */
  read(): Promise<Data>;
  dispose(): Promise<void> | void;
}

type Unsupported = { unsupported: string };

export interface Peer {
  about: About;
  /** The layouts in which it can run the case, or why there is none. */
  arrangements(item: ProductCase): Arrangement[] | Unsupported;
  load(item: ProductCase, arrangement: Arrangement, inputs: Inputs): Promise<Loaded>;
  attention?: {
    /** The operators, with their layouts, by which it can run the case. */
    operators(item: AttentionCase): string[] | Unsupported;
    /** Its output is read back in the layout of q. */
    load(item: AttentionCase, operator: string, inputs: AttentionInputs): Promise<Loaded>;
  };
}

interface Candidate {
  variant: string;
  loaded: Loaded;
  error: number;
}

/** One way to run a case. */
interface Way {
  variant: string;
  load(): Promise<Candidate>;
}

/** `errorOf` takes the output, and `copies` is that of the weights. */
async function verified(
  variant: string,
  loaded: Loaded,
  copies: number,
  errorOf: (data: Data) => Promise<number>,
): Promise<Candidate> {
  try {
    const error = await errorOf(await loaded.read());
    // Some libraries upload an operand only when it is first used.
    await loaded.start(copies);
    await loaded.finish();
    return { variant, loaded, error };
  } catch (error) {
    await loaded.dispose();
    throw error;
  }
}

const TINY: ProductCase = { id: "tiny", op: "matmul", dtype: "f32", m: 16, n: 16, k: 16 };

export class PeerEngine implements Engine {
  #peer!: Peer;
  #tiny!: Candidate;
  #callSeconds?: number;
  readonly #prepared = new Map<string, Candidate[]>();

  /** @param sampleSeconds How long a batch is. */
  constructor(
    readonly openPeer: () => Promise<Peer>,
    readonly sampleSeconds = 0.02,
  ) {}

  async open(): Promise<About> {
    this.#peer = await this.openPeer();
    this.#tiny = await this.#load(TINY, "kn");
    // Lets the JavaScript engine optimize the peer's own code.
    await this.#tiny.loaded.start(256);
    await this.#tiny.loaded.finish();
    return this.#peer.about;
  }

  async prepare(item: Case): Promise<void> {
    const ways = this.#waysOf(item);
    if (!Array.isArray(ways) || this.#prepared.has(item.id)) return;
    const candidates: Candidate[] = [];
    const failures: string[] = [];
    for (const { variant, load } of ways) {
      try {
        candidates.push(await load());
      } catch (error) {
        failures.push(`${variant}: ${messageOf(error)}`);
      }
    }
    if (candidates.length === 0) throw new Error(failures.join("; "));
    for (const failure of failures) console.error(`${item.id}, ${failure}`);
    this.#prepared.set(item.id, candidates);
  }

  async time(item: Case, seconds: number): Promise<Outcome> {
    const ways = this.#waysOf(item);
    if (!Array.isArray(ways)) return ways;
    await this.prepare(item);
    const candidates = this.#prepared.get(item.id) ?? [];
    this.#prepared.delete(item.id);
    try {
      this.#callSeconds ??= (await this.#timeFastest([this.#tiny], seconds)).seconds;
      return { ...(await this.#timeFastest(candidates, seconds)), callSeconds: this.#callSeconds };
    } finally {
      for (const { loaded } of candidates) await loaded.dispose();
    }
  }

  #waysOf(item: Case): Way[] | Unsupported {
    if (item.op !== "attention") {
      const arrangements = this.#peer.arrangements(item);
      if (!Array.isArray(arrangements)) return arrangements;
      return arrangements.map((variant) => ({ variant, load: () => this.#load(item, variant) }));
    }
    const { attention } = this.#peer;
    if (!attention) return { unsupported: "no attention" };
    const operators = attention.operators(item);
    if (!Array.isArray(operators)) return operators;
    return operators.map((variant) => ({
      variant,
      async load() {
        const inputs = randomAttentionInputs(item);
        return verified(variant, await attention.load(item, variant, inputs), 1, async (data) =>
          checkGrossError(item, await attentionError(item, inputs, data)),
        );
      },
    }));
  }

  async #load(item: ProductCase, arrangement: Arrangement): Promise<Candidate> {
    const shapes = shapesOf(item, arrangement);
    const inputs = randomInputs(item, shapes);
    const loaded = await this.#peer.load(item, arrangement, inputs);
    return verified(arrangement, loaded, inputs.weights.length, async (data) => {
      const out = { data, shape: shapes.out };
      const operands = { a: inputs.a, ...inTurn(inputs.weights, 0), out };
      const { maxError } = await verify(problemOf(item, arrangement), operands, SAMPLES);
      return checkGrossError(item, relativeError(item, maxError));
    });
  }

  async #timeFastest(candidates: Candidate[], seconds: number) {
    const trials = [];
    for (const candidate of candidates) {
      const clock = await WallClock.of(candidate.loaded, this.sampleSeconds);
      trials.push({ ...candidate, clock, estimate: await clock.warmUp() });
    }
    const best = trials.reduce((left, right) => (right.estimate < left.estimate ? right : left));
    const { error, variant } = best;
    return { seconds: await best.clock.median(seconds), error, variant, clock: "wall" as const };
  }
}

// What is the same for every WebGPU peer: inputs, verification, and the choice of its best layout.
import { verify } from "wgemm";
import { type Engine, messageOf } from "../engine.ts";
import { type Arrangement, problemOf, shapesOf } from "../problem.ts";
import { type About, type Outcome, relativeError, SAMPLES } from "../results.ts";
import type { Case } from "../suite.ts";
import { type Data, type Inputs, inTurn, randomInputs } from "./inputs.ts";
import { WallClock, type Workload } from "./wall_clock.ts";

/** A case whose inputs are on the GPU. */
export interface Loaded extends Workload {
  /** Runs once, with the first copy of the weights, and reads the output back. */
  read(): Promise<Data>;
  dispose(): Promise<void> | void;
}

export interface Peer {
  about: About;
  /** The layouts in which it can run the case, or why there is none. */
  arrangements(item: Case): Arrangement[] | { unsupported: string };
  load(item: Case, arrangement: Arrangement, inputs: Inputs): Promise<Loaded>;
}

interface Candidate {
  arrangement: Arrangement;
  loaded: Loaded;
  error: number;
}

/** Peers are not held to wgemm's bound, as some keep their sums in f16. Past this, it is a bug. */
const WRONG_ABOVE = { f32: 1e-3, f16: 0.2 };

const TINY: Case = { id: "tiny", op: "matmul", dtype: "f32", m: 16, n: 16, k: 16 };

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
    const arrangements = this.#peer.arrangements(item);
    if (!Array.isArray(arrangements) || this.#prepared.has(item.id)) return;
    const candidates: Candidate[] = [];
    const failures: string[] = [];
    for (const arrangement of arrangements) {
      try {
        candidates.push(await this.#load(item, arrangement));
      } catch (error) {
        failures.push(`${arrangement}: ${messageOf(error)}`);
      }
    }
    if (candidates.length === 0) throw new Error(failures.join("; "));
    for (const failure of failures) console.error(`${item.id}, ${failure}`);
    this.#prepared.set(item.id, candidates);
  }

  async time(item: Case, seconds: number): Promise<Outcome> {
    const arrangements = this.#peer.arrangements(item);
    if (!Array.isArray(arrangements)) return arrangements;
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

  async #load(item: Case, arrangement: Arrangement): Promise<Candidate> {
    const shapes = shapesOf(item, arrangement);
    const inputs = randomInputs(item, shapes);
    const loaded = await this.#peer.load(item, arrangement, inputs);
    try {
      const out = { data: await loaded.read(), shape: shapes.out };
      const operands = { a: inputs.a, ...inTurn(inputs.weights, 0), out };
      const { maxError } = await verify(problemOf(item, arrangement), operands, SAMPLES);
      const error = relativeError(item, maxError);
      if (!(error <= WRONG_ABOVE[item.dtype])) throw new Error(`wrong, with an error of ${error}`);
      // Some libraries upload an operand only when it is first used.
      await loaded.start(inputs.weights.length);
      await loaded.finish();
      return { arrangement, loaded, error };
    } catch (error) {
      await loaded.dispose();
      throw error;
    }
  }

  async #timeFastest(candidates: Candidate[], seconds: number) {
    const trials = [];
    for (const candidate of candidates) {
      const clock = await WallClock.of(candidate.loaded, this.sampleSeconds);
      trials.push({ ...candidate, clock, estimate: await clock.warmUp() });
    }
    const best = trials.reduce((left, right) => (right.estimate < left.estimate ? right : left));
    const { error, arrangement: variant } = best;
    return { seconds: await best.clock.median(seconds), error, variant, clock: "wall" as const };
  }
}

// An engine in a process of its own, so that a crash or a hang there costs one case.
import type { Settings } from "../decoder/measure/settings.ts";
import type { Reply, Request } from "../engine.ts";
import type { About, Outcome } from "../results.ts";
import { type Case, copiesOf } from "../suite.ts";
import type { ModelRequest, Steps } from "../tfjs/protocol.ts";
import type { Lane } from "./schedule.ts";

/** A running engine, which answers one request at a time. */
export interface Connection {
  /** Need not settle once the engine has ended. */
  ask(request: Request | ModelRequest): Promise<Reply>;
  /** Says how it ended. */
  ended: Promise<string>;
  kill(): Promise<void>;
}

export class Worker implements Lane {
  #connection?: Connection;

  /** @param timeout How many seconds the next request may take. */
  constructor(
    readonly start: () => Connection | Promise<Connection>,
    readonly timeout: () => number,
  ) {}

  get isOpen(): boolean {
    return this.#connection !== undefined;
  }

  async open(): Promise<About> {
    this.#connection = await this.start();
    try {
      return (await this.#ask({ verb: "open" })) as About;
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  async prepare(item: Case): Promise<void> {
    await this.#ask({ verb: "prepare", case: item, copies: copiesOf(item) });
  }

  async time(item: Case, seconds: number): Promise<Outcome> {
    try {
      return (await this.#ask({
        verb: "time",
        case: item,
        copies: copiesOf(item),
        seconds,
      })) as Outcome;
    } catch (error) {
      // Its device may be lost, or still be working on the case.
      await this.close();
      throw error;
    }
  }

  async bandwidth(): Promise<number> {
    return (await this.#ask({ verb: "bandwidth" })) as number;
  }

  /** In a process of its own, which does nothing before or after. */
  async decode<Findings>(settings: Settings): Promise<Findings> {
    this.#connection = await this.start();
    try {
      return (await this.#ask({ verb: "decode", settings })) as Findings;
    } finally {
      await this.close();
    }
  }

  /** A step of `./run bench tfjs`. */
  model<Step extends keyof Steps>(step: Step, ...values: Parameters<Steps[Step]>) {
    return this.#ask({ verb: "model", step, values }) as ReturnType<Steps[Step]>;
  }

  async close(): Promise<void> {
    const connection = this.#connection;
    this.#connection = undefined;
    await connection?.kill();
  }

  async #ask(request: Request | ModelRequest): Promise<unknown> {
    if (!this.#connection) await this.open();
    const { ask, ended } = this.#connection as Connection;
    const seconds = this.timeout();
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<string>((resolve) => {
      timer = setTimeout(resolve, 1000 * seconds, `no answer in ${seconds.toFixed(1)} s`);
    });
    const reply = await Promise.race([ask(request), ended, late]);
    clearTimeout(timer);
    if (typeof reply === "string") {
      await this.close();
      throw new Error(reply);
    }
    if ("error" in reply) throw new Error(reply.error);
    return reply.value;
  }
}

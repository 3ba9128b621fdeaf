// An engine in a process of its own, so that a crash or a hang there costs one case.
import { type ChildProcess, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { Reply, Request } from "../engine.ts";
import type { About, Outcome } from "../results.ts";
import { type Case, copiesOf } from "../suite.ts";
import type { Lane } from "./schedule.ts";

interface Running {
  child: ChildProcess;
  replies: AsyncIterator<string>;
  ended: Promise<string>;
}

export class WorkerProcess implements Lane {
  #running?: Running;

  /** @param timeout How many seconds the next request may take. */
  constructor(
    readonly command: readonly [string, ...string[]],
    readonly timeout: () => number,
    readonly log: (line: string) => void,
  ) {}

  get isOpen(): boolean {
    return this.#running !== undefined;
  }

  async open(): Promise<About> {
    const [program, ...args] = this.command;
    const env = { ...process.env, ORT_DISABLE_TELEMETRY: "1" };
    const child = spawn(program, args, { env, stdio: ["pipe", "pipe", "pipe", "pipe"] });
    const lines = (fd: 1 | 2 | 3) => createInterface({ input: child.stdio[fd] as Readable });
    lines(1).on("line", this.log);
    lines(2).on("line", this.log);
    // A write to a process that has died fails, and `ended` tells of that.
    child.stdin.on("error", () => {});
    const ended = new Promise<string>((resolve) => {
      child.on("error", (error) => resolve(error.message));
      child.on("exit", (status, signal) => resolve(`its process ended with ${signal ?? status}`));
    });
    this.#running = { child, replies: lines(3)[Symbol.asyncIterator](), ended };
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

  async close(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    running?.child.kill("SIGKILL");
    await running?.ended;
  }

  async #ask(request: Request): Promise<unknown> {
    if (!this.#running) await this.open();
    const { child, replies, ended } = this.#running as Running;
    const seconds = this.timeout();
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<string>((resolve) => {
      timer = setTimeout(resolve, 1000 * seconds, `no answer in ${seconds.toFixed(1)} s`);
    });
    child.stdin?.write(`${JSON.stringify(request)}\n`);
    const answered = replies
      .next()
      .then<Reply | string>(({ done, value }) => (done ? ended : JSON.parse(value)));
    const reply = await Promise.race([answered, ended, late]);
    clearTimeout(timer);
    if (typeof reply === "string") {
      await this.close();
      throw new Error(reply);
    }
    if ("error" in reply) throw new Error(reply.error);
    return reply.value;
  }
}

// Worker processes that call the functions of worker.ts.
import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Calls } from "./worker.ts";

export type Call = <Name extends keyof Calls>(
  name: Name,
  ...args: Parameters<Calls[Name]>
) => Promise<Awaited<ReturnType<Calls[Name]>>>;

function callerOf(child: ChildProcess): Call {
  const ended = once(child, "exit").then(([status, signal]) => [
    { error: `its process ended with ${signal ?? status}` },
  ]);
  return async (name, ...args) => {
    child.send({ name, args }, () => {});
    const [reply] = await Promise.race([once(child, "message"), ended]);
    if ("error" in reply) throw new Error(reply.error);
    return reply.value;
  };
}

export class Pool {
  readonly #folder = mkdtempSync(join(tmpdir(), "wgemm-"));
  readonly #children: ChildProcess[];
  readonly #callers: Call[];

  constructor(size: number) {
    const worker = fileURLToPath(new URL("worker.js", import.meta.url));
    const lock = join(this.#folder, "lock");
    this.#children = Array.from({ length: size }, () => fork(worker, [lock]));
    this.#callers = this.#children.map(callerOf);
    for (const child of this.#children) {
      // It may have crashed during its turn.
      child.on("exit", () => rmSync(lock, { recursive: true, force: true }));
    }
  }

  /** Calls the first worker, while the others are idle. */
  get call(): Call {
    return this.#callers[0] as Call;
  }

  /**
   * Hands out the items in order. One that fails is reported and passed over. After `seconds` it
   * returns at once, and the pool is good only for closing.
   */
  async each<Item>(
    items: readonly Item[],
    work: (call: Call, item: Item) => Promise<void>,
    seconds = 86400,
  ): Promise<void> {
    const queue = [...items];
    const drain = async (call: Call, index: number) => {
      while (queue.length > 0 && this.#children[index]?.connected) {
        const item = queue.shift() as Item;
        await work(call, item).catch((error: Error) => {
          if (this.#children[index]?.killed) return;
          console.error(`Failed: ${JSON.stringify(item).slice(0, 200)}: ${error.message}`);
        });
      }
    };
    const late = once(AbortSignal.timeout(Math.round(1000 * seconds)), "abort");
    await Promise.race([Promise.all(this.#callers.map(drain)), late]);
    queue.length = 0;
  }

  close(): void {
    for (const child of this.#children) child.kill("SIGKILL");
    rmSync(this.#folder, { recursive: true, force: true });
  }
}

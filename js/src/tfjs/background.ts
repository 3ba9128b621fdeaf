// Begins compiles when they cannot delay the result that the program is waiting for.

/** Enough to keep a machine's cores busy. The rest wait here, where they can still be called off. */
const MOST_AT_ONCE = 16;

/** It never rejects. */
type Task = () => Promise<void>;

const nextTask = () => new Promise((resolve) => setTimeout(resolve));

export class Background {
  readonly #queue: GPUQueue;
  readonly #waiting = new Set<Task>();
  readonly #running = new Set<Promise<void>>();
  #draining: Promise<void> | undefined;

  constructor(queue: GPUQueue) {
    this.#queue = queue;
  }

  add(task: Task): void {
    this.#waiting.add(task);
    this.#draining ??= this.#drain();
  }

  /** Has no effect once the task has begun. */
  cancel(task: Task): void {
    this.#waiting.delete(task);
  }

  /** Counts work that has begun elsewhere. */
  follow(work: Promise<void>): void {
    this.#running.add(work);
    work.then(() => this.#running.delete(work));
  }

  async idle(): Promise<void> {
    while (this.#draining || this.#running.size > 0) {
      await Promise.all([this.#draining, ...this.#running]);
    }
  }

  async #drain(): Promise<void> {
    // After this task the program has asked for its result, and after that wait it has got it.
    await nextTask();
    await this.#queue.onSubmittedWorkDone().catch(() => {});
    for (;;) {
      // Planning blocks the thread for milliseconds, so each problem takes a turn of its own.
      await nextTask();
      if (this.#running.size >= MOST_AT_ONCE) await Promise.race(this.#running);
      const [task] = this.#waiting;
      if (!task) break;
      this.#waiting.delete(task);
      this.follow(task());
    }
    this.#draining = undefined;
  }
}

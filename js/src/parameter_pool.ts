// Where bound operations keep their uniform parameters. src/runtime/parameter_pool.h is its twin, and
// says why those that a recorded dispatch may still read are never overwritten.

/** It holds 16,384 stages of one dispatch. */
const PAGE_BYTES = 4 << 20;
/** No device asks more of a binding's offset. */
const OFFSET_ALIGNMENT = 256;

interface Page {
  readonly buffer: GPUBuffer;
  holders: number;
  /** By a dispatch that is recorded and not submitted. */
  mayBeRead: boolean;
}

/** Holds one stage's parameters in their page. */
export class Lease {
  readonly page: Page;
  readonly offset: number;
  /** Set by `encode`, and cleared by `destroy`, whose caller has submitted it all. */
  isRecorded = false;

  constructor(page: Page, offset: number) {
    this.page = page;
    this.offset = offset;
    page.holders++;
  }

  /** Call it once. */
  release(): void {
    this.page.mayBeRead ||= this.isRecorded;
    this.page.holders--;
  }
}

export class ParameterPool {
  readonly #queue: GPUQueue;
  readonly #createBuffer: (bytes: number) => GPUBuffer;
  #current: Page | undefined;
  #previous: Page | undefined;
  #used = 0;
  /** In the current page, by content. */
  readonly #offsets = new Map<string, number>();

  constructor(queue: GPUQueue, createBuffer: (bytes: number) => GPUBuffer) {
    this.#queue = queue;
    this.#createBuffer = createBuffer;
  }

  place(words: readonly number[]): Lease {
    const room = Math.ceil((4 * words.length) / OFFSET_ALIGNMENT) * OFFSET_ALIGNMENT;
    if (room > PAGE_BYTES / 4) return this.#write(this.#createPage(room), 0, words);

    const content = words.join();
    const known = this.#offsets.get(content);
    if (known !== undefined) return new Lease(this.#current as Page, known);
    if (!this.#current || this.#used + room > PAGE_BYTES) this.#turnPage();
    const lease = this.#write(this.#current as Page, this.#used, words);
    this.#offsets.set(content, lease.offset);
    this.#used += room;
    return lease;
  }

  /** Starts afresh, and returns the buffers that it had. */
  clear(): GPUBuffer[] {
    const buffers = [this.#current, this.#previous].flatMap((page) => page?.buffer ?? []);
    this.#current = this.#previous = undefined;
    this.#offsets.clear();
    return buffers;
  }

  #write(page: Page, offset: number, words: readonly number[]): Lease {
    this.#queue.writeBuffer(page.buffer, offset, new Uint32Array(words));
    return new Lease(page, offset);
  }

  #createPage(bytes: number): Page {
    return { buffer: this.#createBuffer(bytes), holders: 0, mayBeRead: false };
  }

  /**
   * Two pages take turns. So even an operation that is wrongly destroyed before its submit keeps
   * its parameters while a whole page fills.
   */
  #turnPage(): void {
    const spare = this.#previous;
    const isFree = spare && spare.holders === 0 && !spare.mayBeRead;
    this.#previous = this.#current;
    this.#current = isFree ? spare : this.#createPage(PAGE_BYTES);
    this.#used = 0;
    this.#offsets.clear();
  }
}

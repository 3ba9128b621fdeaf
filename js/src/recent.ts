/** A cache of bounded size that forgets what was used longest ago. */
export class Recent<Value> {
  readonly #capacity: number;
  readonly #onForget: ((value: Value) => void) | undefined;
  /** The least recently used first. */
  readonly #entries = new Map<string, Value>();

  /** `onForget` is told of each value that makes room for another, or that `clear` removes. */
  constructor(capacity: number, onForget?: (value: Value) => void) {
    this.#capacity = capacity;
    this.#onForget = onForget;
  }

  findOrMake(key: string, make: () => Value): Value {
    const value = this.#entries.get(key) ?? make();
    this.#entries.delete(key);
    this.#entries.set(key, value);
    for (const [oldest, forgotten] of this.#entries) {
      if (this.#entries.size <= this.#capacity) break;
      this.#entries.delete(oldest);
      this.#onForget?.(forgotten);
    }
    return value;
  }

  delete(key: string): void {
    this.#entries.delete(key);
  }

  clear(): void {
    for (const value of this.#entries.values()) this.#onForget?.(value);
    this.#entries.clear();
  }
}

import { describe } from "./error.js";
import { warn } from "./warning.js";

/** Whether the option `signal` says to stop. An `AbortController` stands for its own signal. */
export function watchSignal(option: AbortSignal | AbortController | undefined): () => boolean {
  const signal = (option as AbortController | undefined)?.signal ?? (option as AbortSignal);
  if (option && typeof signal.aborted !== "boolean") {
    warn(`options.signal is ${describe(option)}, which has no effect; expected an AbortSignal`);
  }
  return () => Boolean(signal?.aborted);
}

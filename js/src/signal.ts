import { describe } from "./error.js";
import { warn } from "./warning.js";

type SignalOption = AbortSignal | AbortController | undefined;

/** Reads the option `signal`. An `AbortController` stands for its own signal. */
export function signalOf(option: SignalOption): AbortSignal | undefined {
  if (!option) return undefined;
  const signal = (option as AbortController).signal ?? (option as AbortSignal);
  if (typeof signal.aborted === "boolean") return signal;
  warn(`options.signal is ${describe(option)}, which has no effect; expected an AbortSignal`);
  return undefined;
}

/** Whether the option `signal` says to stop. */
export function watchSignal(option: SignalOption): () => boolean {
  const signal = signalOf(option);
  return () => Boolean(signal?.aborted);
}

// The package's errors are written for a programmer. These are the same for a visitor.
import { WgemmError } from "wgemm";

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, code: WgemmError["code"]): boolean {
  return error instanceof WgemmError && error.code === code;
}

export function explain(error: unknown): string {
  const message = messageOf(error);
  if (hasCode(error, "device-lost")) return "The GPU was lost. Reload the page to use it again.";
  if (hasCode(error, "out-of-memory")) return "There is not enough memory. Try a smaller size.";
  if (hasCode(error, "limit-exceeded")) return `This is too large for the GPU: ${message}`;
  return message.replace(/(is not valid JSON): .*/s, "$1.");
}

/** For an error of `loadTuning`, `saveTuning` or `clearTuning`. */
export function explainStorage(error: unknown): string {
  if (hasCode(error, "invalid-argument")) {
    return "The table that is saved in this browser is damaged, or from a later wgemm. Nothing can be saved until “Delete saved” removes it.";
  }
  const cause = hasCode(error, "out-of-memory") ? "is full" : "cannot be used";
  return `This browser's storage ${cause}. Download the table to keep it.`;
}

// Warnings: of settings that a call accepts but that have no effect.
import { refuse } from "./error.js";

export type WarningHandler = (message: string) => void;

/** A call in a loop would otherwise flood the console. */
const printed = new Set<string>();
const MOST_PRINTED = 100;

function printOnce(message: string): void {
  if (printed.has(message) || printed.size >= MOST_PRINTED) return;
  printed.add(message);
  console.warn(`wgemm: ${message}`);
}

let handler: WarningHandler = printOnce;

/**
 * Sends every warning to `callback`, in place of the console, which is told of each just once.
 * Without an argument it restores the console.
 */
export function onWarning(callback?: WarningHandler): void {
  if (callback !== undefined && typeof callback !== "function") {
    refuse("callback", callback, "a function");
  }
  handler = callback ?? printOnce;
}

export function warn(message: string): void {
  handler(message);
}

/** For objects whose unknown fields are accepted, where `checkFields` would refuse them. */
export function warnOfFields(field: string, value: object, names: readonly string[]): void {
  for (const name of Object.keys(value)) {
    if (names.includes(name)) continue;
    warn(`${field}.${name} has no effect; expected one of ${names.join(", ")}`);
  }
}

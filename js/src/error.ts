/** In the order of the C++ `ErrorCode`. */
export const errorCodes = [
  "invalid-argument",
  "not-applicable",
  "limit-exceeded",
  "compile-failed",
  "out-of-memory",
  "device-lost",
  "no-adapter",
  "internal",
  "cancelled",
] as const;

/**
 * - `invalid-argument`: the call contradicts itself or the problem that it belongs to.
 * - `not-applicable`: the forced kernel cannot run this problem on this device.
 * - `limit-exceeded`: the problem is too large for the device; the message names the limit.
 * - `compile-failed`: no kernel that applies would compile.
 * - `internal`: WebGPU refused something that wgemm believed valid. Please report it.
 * - `cancelled`: the `signal` of `compileAll` was aborted.
 */
export type ErrorCode = (typeof errorCodes)[number];

/** What every wgemm function throws or rejects with. */
export class WgemmError extends Error {
  override readonly name = "WgemmError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}

/** Returns the error with the label, if there is one, before its message. */
export function labelled(label: string, error: unknown): unknown {
  if (!label || !(error instanceof WgemmError)) return error;
  return new WgemmError(error.code, `${label}: ${error.message}`, { cause: error.cause });
}

export function refuseDestroyed(handle: string): never {
  throw new WgemmError("invalid-argument", `${handle} has been destroyed`);
}

/** The class of an object, even one from another realm; or else the value itself. */
export function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value !== "object" || value === null) return String(value);
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

export function refuse(field: string, value: unknown, expected: string): never {
  throw new WgemmError("invalid-argument", `${field} is ${describe(value)}; expected ${expected}`);
}

export function checkObject(field: string, value: unknown): void {
  if (typeof value !== "object" || value === null) refuse(field, value, "an object");
}

/** The names of `T`'s fields. The compiler refuses a call that lacks one, or has another. */
export function fieldsOf<T>(fields: Record<keyof T, 0>): string[] {
  return Object.keys(fields);
}

/** A misspelt name would otherwise be passed over in silence. */
export function checkFields(field: string, value: object, names: readonly string[]): void {
  checkObject(field, value);
  for (const name in value) {
    if (!names.includes(name)) {
      const message = `${field} has no field "${name}"; expected one of ${names.join(", ")}`;
      throw new WgemmError("invalid-argument", message);
    }
  }
}

// JSON in the core's dialect, which spells the numbers that JSON lacks as strings.
import { refuse } from "./error.js";

/** Throws, with the path to it, for the first value that has no place in a description. */
function checkPlain(path: string, value: unknown): void {
  if (typeof value === "bigint") refuse(path, value, "a number, not a bigint");
  if (ArrayBuffer.isView(value)) {
    const isData = path.endsWith(".data");
    const tensor = "no data, as a problem describes a tensor by its dtype and shape alone";
    refuse(path, value, isData ? tensor : "a plain array");
  }
  if (typeof value !== "object" || value === null) return;
  for (const [key, item] of Object.entries(value)) {
    checkPlain(Array.isArray(value) ? `${path}[${key}]` : `${path}.${key}`, item);
  }
}

/** Errors call the value `name`. */
export function stringify(value: unknown, name = "the request"): string {
  return JSON.stringify(value, (_, item) => {
    // Paths are worked out only once there is something to report.
    if (typeof item === "bigint" || ArrayBuffer.isView(item)) checkPlain(name, value);
    return typeof item === "number" && !Number.isFinite(item) ? String(item) : item;
  });
}

/** A copy for the core. An async call takes it at once, as the caller may then change the original. */
export function snapshot<T>(name: string, value: T): T {
  return JSON.parse(stringify(value ?? null, name));
}

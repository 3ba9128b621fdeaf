// The bytes of a GGUF file, from a Blob or from a stream.
import { refuse, WgemmError } from "./error.js";

/** The part of a `Blob` that is needed, which is easy to put over a file or range requests. */
interface Sliceable {
  readonly size: number;
  slice(start: number, end: number): { arrayBuffer(): Promise<ArrayBuffer> };
}

/** A `Blob` or a `File` is read in any order, and a stream in one pass. */
export type GgufSource = Sliceable | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array>;

/** @internal */
export interface ByteSource {
  /** Infinity for a stream. */
  size: number;
  /** Gives bytes that nobody else holds. They are fewer than asked for only at the end. */
  read(start: number, length: number): Promise<Uint8Array<ArrayBuffer>>;
  /** On a stream, this waits until earlier tasks have made all their reads. */
  inTurn<T>(task: () => Promise<T>): Promise<T>;
  close(): Promise<unknown>;
}

/** @internal */
export function refuseGguf(fault: string, options?: { cause: unknown }): never {
  throw new WgemmError("invalid-argument", `the GGUF file ${fault}`, options);
}

function rethrow(cause: unknown): never {
  if (cause instanceof WgemmError) throw cause;
  if (!(cause instanceof RangeError)) refuseGguf(`cannot be read: ${cause}`, { cause });
  throw new WgemmError("out-of-memory", `no memory to read the GGUF file: ${cause}`, { cause });
}

function blobSource(blob: Sliceable): ByteSource {
  const read = async (start: number, length: number) =>
    new Uint8Array(await blob.slice(start, Math.min(start + length, blob.size)).arrayBuffer());
  return {
    size: blob.size,
    read: (...range) => read(...range).catch(rethrow),
    inTurn: (task) => task(),
    async close() {},
  };
}

/** The result runs tasks one after the other, in the order in which it is given them. */
function taskQueue(): ByteSource["inTurn"] {
  let last: Promise<unknown> = Promise.resolve();
  return (task) => {
    const result = last.then(task);
    last = result.catch(() => {});
    return result;
  };
}

function streamSource(chunks: AsyncIterator<unknown>): ByteSource {
  /** What is left of the last chunk, and where that begins in the file. */
  let rest: Uint8Array = new Uint8Array();
  let position = 0;
  let closed = false;
  const queueRead = taskQueue();

  async function read(start: number, length: number): Promise<Uint8Array<ArrayBuffer>> {
    if (length === 0) return new Uint8Array();
    if (start < position) {
      refuseGguf(
        `is a stream at byte ${position}, which cannot go back to ${start}; ` +
          "read each tensor once, in the order of `names`, or give a Blob",
      );
    }
    const bytes = new Uint8Array(length);
    while (position < start + length) {
      if (rest.length === 0) {
        const { done, value } = await chunks.next();
        if (done) break;
        if (!ArrayBuffer.isView(value)) refuse("a chunk of the stream", typeof value, "bytes");
        rest = new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
      }
      const skipping = position < start;
      const part = rest.subarray(0, (skipping ? start : start + length) - position);
      if (!skipping) bytes.set(part, position - start);
      rest = rest.subarray(part.length);
      position += part.length;
    }
    if (closed) refuseGguf("has been closed");
    return bytes.subarray(0, Math.max(0, position - start));
  }

  return {
    size: Infinity,
    read: (...range) => queueRead(() => read(...range)).catch(rethrow),
    inTurn: taskQueue(),
    async close() {
      closed = true;
      return chunks.return?.();
    },
  };
}

/** @internal */
export function openSource(source: GgufSource): ByteSource {
  const given = Object(source);
  if (typeof given.size === "number" && given.slice) return blobSource(given);
  if (given.locked) refuseGguf("is a stream that already has a reader");
  // Not every browser's streams can be iterated.
  const reader = given.getReader?.();
  if (reader) return streamSource({ next: () => reader.read(), return: () => reader.cancel() });
  if (given[Symbol.asyncIterator]) return streamSource(given[Symbol.asyncIterator]());
  return refuse("source", source, "a Blob, or a stream of bytes such as a response's body");
}

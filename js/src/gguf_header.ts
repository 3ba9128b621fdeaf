// A GGUF file's header: its metadata, and the list of its tensors. No number in it is trusted.
import { type ByteSource, refuseGguf } from "./gguf_source.js";

/** Each kind of number, at its type's code. The gaps are booleans, strings and arrays. */
const arrayClasses = [
  Uint8Array,
  Int8Array,
  Uint16Array,
  Int16Array,
  Uint32Array,
  Int32Array,
  Float32Array,
  undefined,
  undefined,
  undefined,
  BigUint64Array,
  BigInt64Array,
  Float64Array,
];
const [BOOLEAN, STRING, ARRAY] = [7, 8, 9];

/** Numbers come in typed arrays. A single one is a `bigint` only if a `number` cannot hold it. */
export type GgufValue =
  number | bigint | boolean | string | ArrayLike<number> | ArrayLike<bigint> | GgufValue[];

/** @internal */
export interface TensorEntry {
  name: string;
  /** With the outermost axis first, which is the reverse of the file's order. */
  shape: number[];
  typeCode: number;
  /** From the start of the file. */
  offset: number;
}

// Far above what any model has, and low enough to bound a hostile file's time and memory.
const MAX_HEADER_BYTES = 1 << 27;
/** Of all arrays' strings and booleans together. An array within an array counts as 64. */
const MAX_ITEMS = 1 << 22;
const MAX_ENTRIES = 1 << 16;
const MAX_DEPTH = 8;
const MAX_RANK = 8;

const READ_AHEAD = 1 << 18;

/** A token may begin with U+FEFF, which is then no byte order mark. */
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** @internal */
export function quote(name: string): string {
  return JSON.stringify(name.slice(0, 100));
}

class HeaderReader {
  position = 0;
  /** What is being read, for messages. */
  place = "the header";
  readonly #source: ByteSource;
  #ahead = new Uint8Array();
  #aheadStart = 0;
  #itemsLeft = MAX_ITEMS;

  constructor(source: ByteSource) {
    this.#source = source;
  }

  refuse(field: string, value: unknown, expected: string): never {
    refuseGguf(`is damaged: in ${this.place}, ${field} is ${value}; expected ${expected}`);
  }

  /** Gives up to `length` bytes, and stays where it is. */
  async peek(length: number): Promise<Uint8Array<ArrayBuffer>> {
    const held = this.#ahead.subarray(this.position - this.#aheadStart);
    if (held.length >= length) return held.subarray(0, length);
    // A stream cannot give back what was read beyond the header, and has chunks of its own.
    const least = this.#source.size < Infinity ? READ_AHEAD : 0;
    const lacking = Math.max(length - held.length, least);
    const more = await this.#source.read(this.position + held.length, lacking);
    this.#ahead = new Uint8Array(held.length + more.length);
    this.#ahead.set(held);
    this.#ahead.set(more, held.length);
    this.#aheadStart = this.position;
    return this.#ahead.subarray(0, length);
  }

  async bytes(length: number): Promise<Uint8Array<ArrayBuffer>> {
    if (this.position + length > MAX_HEADER_BYTES) {
      this.refuse("a length", length, `a header of at most ${MAX_HEADER_BYTES} bytes`);
    }
    const bytes = await this.peek(length);
    this.position += bytes.length;
    if (bytes.length === length) return bytes;
    return refuseGguf(`is truncated: it ends after ${this.position} bytes, in ${this.place}`);
  }

  /** It is rounded above 2^53, where no limit lets it pass. */
  async unsigned(width: number, field = "", max = Number.MAX_SAFE_INTEGER): Promise<number> {
    const value = (await this.bytes(width)).reduceRight((sum, byte) => 256 * sum + byte, 0);
    return value <= max ? value : this.refuse(field, value, `at most ${max}`);
  }

  async string(max = MAX_HEADER_BYTES): Promise<string> {
    return utf8.decode(await this.bytes(await this.unsigned(8, "a string's length", max)));
  }

  /** Reads the name of a key or a tensor, which must be new. */
  async name(kind: string, seen: Set<string>): Promise<string> {
    this.place = `${kind} ${seen.size}`;
    const name = await this.string(65_535);
    // `__proto__` would replace the prototype of an object that the names are copied to.
    if (seen.has(name) || name === "__proto__") {
      this.refuse("the name", quote(name), seen.has(name) ? "each only once" : "another");
    }
    seen.add(name);
    this.place = `${kind} ${quote(name)}`;
    return name;
  }

  type(): Promise<number> {
    return this.unsigned(4, "a value's type", arrayClasses.length - 1);
  }

  async values(type: number, count: number, depth: number): Promise<ArrayLike<GgufValue>> {
    const Numbers = arrayClasses[type];
    if (Numbers) {
      return new Numbers((await this.bytes(count * Numbers.BYTES_PER_ELEMENT)).slice().buffer);
    }
    const cost = type === ARRAY ? 64 : 1;
    const most = Math.floor(this.#itemsLeft / cost);
    if (count > most) this.refuse("an array's length", count, `at most ${most}`);
    this.#itemsLeft -= count * cost;
    if (type === STRING) return this.strings(count);
    if (type === BOOLEAN) {
      return Array.from(await this.bytes(count), (byte) =>
        byte > 1 ? this.refuse("a boolean", byte, "0 or 1") : byte === 1,
      );
    }
    const arrays: GgufValue[] = [];
    while (arrays.length < count) arrays.push(await this.array(depth + 1));
    return arrays;
  }

  /** A vocabulary has too many strings to wait for each, so those that are at hand are taken at once. */
  async strings(count: number): Promise<string[]> {
    const strings: string[] = [];
    while (strings.length < count) {
      strings.push(await this.string());
      // Each has at least its length, so this never reads beyond them.
      const bytes = await this.peek(Math.min(8 * (count - strings.length), READ_AHEAD));
      const view = new DataView(bytes.buffer, bytes.byteOffset);
      let at = 0;
      while (at + 8 <= bytes.length) {
        const end = at + 8 + Number(view.getBigUint64(at, true));
        if (end > bytes.length) break;
        strings.push(utf8.decode(bytes.subarray(at + 8, end)));
        at = end;
      }
      this.position += at;
    }
    return strings;
  }

  async array(depth: number): Promise<GgufValue> {
    if (depth > MAX_DEPTH) this.refuse("the depth of arrays", depth, `at most ${MAX_DEPTH}`);
    const type = await this.type();
    return this.values(type, await this.unsigned(8, "an array's length"), depth) as Promise<never>;
  }
}

async function checkFormat(reader: HeaderReader): Promise<void> {
  const start = utf8.decode(await reader.peek(24));
  if (start.startsWith("version https://")) {
    refuseGguf('is a Git LFS pointer; "git lfs pull" fetches the weights');
  }
  if (/^\s*</.test(start)) refuseGguf("is a web page; expected the file that the page offers");
  if (!"GGUF".startsWith(start.slice(0, 4)))
    refuseGguf(`begins with ${quote(start)}; expected "GGUF"`);
  await reader.bytes(4);
  const version = await reader.unsigned(4);
  if (version > 0 && version % 2 ** 24 === 0) refuseGguf("is big-endian; expected little-endian");
  if (version !== 2 && version !== 3) refuseGguf(`has version ${version}; expected 2 or 3`);
}

/** @internal */
export async function readHeader(source: ByteSource) {
  const reader: HeaderReader = new HeaderReader(source);
  await checkFormat(reader);
  const tensorCount = await reader.unsigned(8, "the number of tensors", MAX_ENTRIES);
  const keyCount = await reader.unsigned(8, "the number of keys", MAX_ENTRIES);

  const metadata: Record<string, GgufValue> = Object.create(null);
  for (const seen = new Set<string>(); seen.size < keyCount; ) {
    const key = await reader.name("key", seen);
    const value = (await reader.values(await reader.type(), 1, 0))[0] as GgufValue;
    const fits = typeof value === "bigint" && Number.isSafeInteger(Number(value));
    metadata[key] = fits ? Number(value) : value;
  }
  reader.place = "the metadata";
  const alignment = metadata["general.alignment"] ?? 32;
  if (typeof alignment !== "number" || !Number.isSafeInteger(alignment) || alignment < 1) {
    const shown = typeof alignment === "number" ? alignment : `of the type ${typeof alignment}`;
    reader.refuse("general.alignment", shown, "a whole number above 0");
  }

  const entries: TensorEntry[] = [];
  for (const seen = new Set<string>(); seen.size < tensorCount; ) {
    const name = await reader.name("tensor", seen);
    const rank = await reader.unsigned(4, "the number of axes", MAX_RANK);
    const shape: number[] = [];
    while (shape.length < rank) shape.unshift(await reader.unsigned(8, "a size"));
    if (shape.reduce((count, size) => count * (size || 1), 1) > 2 ** 48) {
      reader.refuse("the shape", `[${shape.join(", ")}]`, "at most 2^48 elements");
    }
    const typeCode = await reader.unsigned(4);
    const offset = await reader.unsigned(8, "the offset", 2 ** 50);
    if (offset % alignment !== 0) reader.refuse("the offset", offset, `a multiple of ${alignment}`);
    entries.push({ name, shape, typeCode, offset });
  }
  for (const entry of entries) entry.offset += Math.ceil(reader.position / alignment) * alignment;
  return { metadata, entries };
}

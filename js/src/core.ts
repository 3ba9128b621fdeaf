// The C++ core as WebAssembly. src/wasm/mailbox.h is the other side of this boundary.
import { errorCodes, refuse, WgemmError } from "./error.js";
import { stringify } from "./json.js";
import type { Shape } from "./problem.js";

/** The module, gzipped and in base64. The build puts it here, so that no bundler has to find it. */
declare const EMBEDDED_WASM: string;

type Address = number;
type Status = number;

export interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  malloc(size: number): Address;
  free(address: Address): void;
  heapBytesInUse(): number;

  resizeText(size: number): Status;
  textAddress(): Address;
  textSize(): number;
  resizeNumbers(size: number): Status;
  numbersAddress(): Address;

  plannerCreate(): Status;
  plannerTrialShader(): Status;
  plannerKnownProducts(): Status;
  plannerWarnings(): Status;
  plannerDestroy(planner: Address): void;
  plannerPacking(planner: Address): number;
  plannerRun(planner: Address, resizable: boolean): Status;
  plannerDispatchesAtAnySize(planner: Address): Status;
  plannerPack(planner: Address): Status;
  plannerScratchBytes(planner: Address): Status;
  plannerScratchForResizing(planner: Address): Status;
  plannerPlan(planner: Address): Status;
  plannerExplain(planner: Address): Status;

  hostDescribe(maxBufferSize: number): Status;
  hostVerify(samples: number): Status;
  hostQuantize(): Status;

  tuningMerge(): Status;
  workloadDescribe(copies: number, seconds: number): Status;
  workloadPeriod(slot: number): Status;
  ladderDescribe(): Status;
  calibrationCreate(): Status;
  calibrationDestroy(replay: Address): void;
  calibrationFind(): Status;
  calibrationPropose(replay: Address): Status;
  calibrationReport(replay: Address, wall: number, gpu: number, failed: boolean): Status;
  searchCreate(): Status;
  searchDestroy(search: Address): void;
  searchPropose(search: Address, elapsedSeconds: number): Status;
  searchTrialSeconds(search: Address): number;
  searchReport(search: Address): Status;
  searchFraction(search: Address, elapsedSeconds: number): number;
  searchResult(search: Address): Status;
}

/** Takes the numbers of a reply in order. Valid until the next call into the core. */
export class NumberReader {
  readonly #numbers: Float64Array;
  #next: number;

  constructor(numbers: Float64Array, start: number) {
    this.#numbers = numbers;
    this.#next = start;
  }

  number(): number {
    return this.#numbers[this.#next++] as number;
  }

  /** An enumerator, by its index. */
  name<Name>(names: readonly Name[]): Name {
    return names[this.number()] as Name;
  }

  /** A length, then the items. */
  list<Item>(readItem: () => Item): Item[] {
    const items: Item[] = [];
    for (let left = this.number(); left > 0; left--) items.push(readItem());
    return items;
  }

  numbers(): number[] {
    return this.list(() => this.number());
  }
}

/** Appends a length, then the items. */
export function pushList(numbers: number[], slot: string, field: string, items: Shape = []): void {
  if (!Array.isArray(items)) refuse(`${slot}.${field}`, items, "an array of whole numbers");
  numbers.push(items.length);
  for (const item of items) {
    if (typeof item !== "number") refuse(`an item of ${slot}.${field}`, item, "a whole number");
    numbers.push(item);
  }
}

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** One instance of the module. */
export class Core {
  readonly exports: Exports;
  #doubles = new Float64Array();

  constructor(instance: WebAssembly.Instance) {
    this.exports = instance.exports as unknown as Exports;
    this.exports._initialize();
  }

  /** Throws the error that a call's status stands for. */
  check(status: Status): void {
    if (status !== 0) throw new WgemmError(errorCodes[status - 1] ?? "internal", this.text());
  }

  /** Valid until the next call into the core. Addresses past 2 GiB arrive negative. */
  bytes(address: Address, size: number): Uint8Array {
    return new Uint8Array(this.exports.memory.buffer, address >>> 0, size);
  }

  sendJson(value: unknown): void {
    const text = encoder.encode(stringify(value));
    this.check(this.exports.resizeText(text.length));
    this.bytes(this.exports.textAddress(), text.length).set(text);
  }

  sendNumbers(numbers: readonly number[]): void {
    this.check(this.exports.resizeNumbers(numbers.length));
    this.#memoryAsDoubles().set(numbers, this.exports.numbersAddress() >>> 3);
  }

  /** One call, whose argument and result are both JSON. */
  exchange<Reply>(request: unknown, call: () => Status): Reply {
    this.sendJson(request);
    this.check(call());
    return JSON.parse(this.text());
  }

  /** Valid until the next call into the core. */
  textBytes(): Uint8Array {
    return this.bytes(this.exports.textAddress(), this.exports.textSize());
  }

  text(): string {
    return decoder.decode(this.textBytes());
  }

  numbers(): NumberReader {
    return new NumberReader(this.#memoryAsDoubles(), this.exports.numbersAddress() >>> 3);
  }

  #memoryAsDoubles(): Float64Array {
    // Growing the memory empties every view of it.
    if (this.#doubles.length === 0) this.#doubles = new Float64Array(this.exports.memory.buffer);
    return this.#doubles;
  }
}

async function compileModule(): Promise<WebAssembly.Module> {
  const letters = atob(EMBEDDED_WASM);
  // `Uint8Array.from` takes several times as long.
  const gzipped = new Uint8Array(letters.length).map((_, i) => letters.charCodeAt(i));
  const stream = new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  // `Response` would be shorter, but in Node it loads a whole HTTP client.
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  await stream.pipeTo(new WritableStream({ write: (chunk) => void chunks.push(chunk) }));
  return WebAssembly.compile(await new Blob(chunks).arrayBuffer());
}

/** The core does no I/O. The C library imports some only to print its last words. */
function stubImports(module: WebAssembly.Module): WebAssembly.Imports {
  const system: WebAssembly.ModuleImports = { emscripten_notify_memory_growth() {} };
  for (const { name } of WebAssembly.Module.imports(module)) {
    system[name] ??= () => {
      throw new WgemmError("internal", `the WebAssembly core aborted in ${name}`);
    };
  }
  return { env: system, wasi_snapshot_preview1: system };
}

let compiled: Promise<WebAssembly.Module> | undefined;
let shared: Promise<Core> | undefined;

/** An instance with a memory of its own, which is given back once the instance is dropped. */
export async function privateCore(): Promise<Core> {
  compiled ??= compileModule();
  const module = await compiled;
  return new Core(await WebAssembly.instantiate(module, stubImports(module)));
}

export function sharedCore(): Promise<Core> {
  shared ??= privateCore();
  return shared;
}

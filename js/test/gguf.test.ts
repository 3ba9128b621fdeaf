// The GGUF reader on sound files. gguf_damaged.test.ts has the others.
import { Readable } from "node:stream";
import { expect, test, vi } from "vitest";
import { createPlanner, type GgufSource, readGguf, toBf16, toF16, verify } from "wgemm";
import { uniform } from "./corpus/fill.ts";
import { lavapipe, openContext } from "./node/dawn.ts";
import { ggufFile, type TensorToWrite, u32, u64, type Value } from "./node/gguf_writer.ts";
import { integers, wgemmError } from "./node/suite.ts";

const context = await openContext(lavapipe(), "default");
const refused = (message: RegExp) => wgemmError("invalid-argument", message);
const bytesOf = (data: ArrayBufferView) =>
  new Uint8Array(data.buffer, data.byteOffset, data.byteLength);

function noise(length: number): Uint8Array {
  const next = uniform(length);
  return new Uint8Array(length).map(() => 256 * next());
}

/** Like some producers, it fills the same memory again for each chunk. */
async function* chunksOf(file: Uint8Array, size: number) {
  const memory = Buffer.alloc(size + 1);
  for (let start = 0; start < file.length; start += size) {
    const chunk = file.subarray(start, start + size);
    memory.set(chunk, 1);
    yield memory.subarray(1, 1 + chunk.length);
    yield Buffer.alloc(0);
  }
}

const sources: [string, (file: Buffer<ArrayBuffer>) => GgufSource][] = [
  ["a Blob", (file) => new Blob([file])],
  ["a ReadableStream", (file) => new Blob([file]).stream()],
  ["one of Node's streams", (file) => Readable.from([file.subarray(0, 9), file.subarray(9)])],
  ["single bytes", (file) => chunksOf(file, 1)],
  ["chunks of 37 bytes", (file) => chunksOf(file, 37)],
];

const floats = integers(3, 32);
const tensors: TensorToWrite[] = [
  { name: "blk.0.attn_q.weight", type: "F32", shape: [3, 32], bytes: bytesOf(floats.data) },
  { name: "blk.0.attn_k.weight", type: "F16", shape: [3, 32], bytes: bytesOf(toF16(floats.data)) },
  { name: "blk.0.ffn_up.weight", type: "IQ4_XS", shape: [1, 256], bytes: noise(136) },
  {
    name: "blk.1.attn_q.weight",
    type: "BF16",
    shape: [3, 32],
    bytes: bytesOf(toBf16(floats.data)),
  },
  { name: "future", type: 99, shape: [7], bytes: noise(5) },
  { name: "empty", type: "F32", shape: [0, 4], bytes: noise(0) },
  { name: "experts", type: "MXFP4", shape: [3, 1, 32], bytes: noise(51) },
];
const readable = tensors.filter(({ type }) => type !== "IQ4_XS" && type !== 99);
const model = ggufFile({}, tensors);

test.each(sources)("every kind of metadata comes from %s", async (_, sourceOf) => {
  const numbers = [
    [0, Uint8Array.of(200, 1)],
    [1, Int8Array.of(-100, 1)],
    [2, Uint16Array.of(60_000, 1)],
    [3, Int16Array.of(-30_000, 1)],
    [4, Uint32Array.of(4e9, 1)],
    [5, Int32Array.of(-2e9, 1)],
    [6, Float32Array.of(0.1, 1)],
    [10, BigUint64Array.of(2n ** 40n, 1n)],
    [11, BigInt64Array.of(-5n, 1n)],
    [12, Float64Array.of(0.1, 1)],
  ] as const;
  const plain = {
    huge: 2n ** 63n + 1n,
    flags: [true, false],
    tokens: ["", "\uFEFFusing", "日本🦙"],
    nested: [["a"], [], ["b", "c"]],
    constructor: "a key like any other",
  };
  const written: Record<string, Value> = { ...plain };
  const expected: Record<string, unknown> = { ...plain };
  for (const [type, array] of numbers) {
    written[`one.${type}`] = { encoded: [type, bytesOf(array.subarray(0, 1))] };
    written[`two.${type}`] = { encoded: [9, Buffer.concat([u32(type), u64(2), bytesOf(array)])] };
    Object.assign(expected, { [`one.${type}`]: Number(array[0]), [`two.${type}`]: array });
  }
  const { metadata, names } = await readGguf(sourceOf(ggufFile(written)));
  expect(Object.entries(metadata)).toEqual(Object.entries(expected));
  expect([metadata.toString, names]).toEqual([undefined, []]);
});

test.each(sources)(
  "tensors come from %s, at any alignment and in both versions",
  async (_, sourceOf) => {
    for (const [alignment, version] of [
      [undefined, 2],
      [8, 3],
      [24, 3],
      [1024, 3],
    ]) {
      const gguf = await readGguf(
        sourceOf(ggufFile({ "general.alignment": alignment }, tensors, version)),
      );
      expect(gguf.names).toEqual(tensors.map(({ name }) => name));
      const read = await Promise.all(readable.map(({ name }) => gguf.tensor(name).read()));
      expect(read.map(({ data }) => bytesOf(data))).toEqual(readable.map(({ bytes }) => bytes));
      expect(read.map(({ dtype }) => dtype)).toEqual(["f32", "f16", "bf16", "f32", "u8"]);
      await gguf.close();
    }
  },
);

test.each(sources.slice(0, 3))("a long header comes from %s", async (_, sourceOf) => {
  const tokens = Array.from({ length: 40_000 }, (_, i) => `token ${i}`);
  const gguf = await readGguf(sourceOf(ggufFile({ tokens, long: "x".repeat(600_001) }, tensors)));
  expect(gguf.metadata.tokens).toEqual(tokens);
  expect(gguf.metadata.long).toHaveLength(600_001);
  expect((await gguf.tensor(tensors[0].name).read()).data).toEqual(floats.data);
});

test("names follow the data, whatever the header's order", async () => {
  const swapped = [32, 0].map((offset) => ({
    name: `at ${offset}`,
    type: 0,
    shape: [8],
    bytes: noise(32),
    offset,
  }));
  expect((await readGguf(new Blob([ggufFile({}, swapped)]))).names).toEqual(["at 0", "at 32"]);
});

test.each([
  ["Q4_0", 288],
  ["Q4_1", 320],
  ["Q5_0", 352],
  ["Q5_1", 384],
  ["Q8_0", 544],
  ["Q2_K", 168],
  ["Q3_K", 220],
  ["Q4_K", 288],
  ["Q5_K", 352],
  ["Q6_K", 420],
  ["IQ4_NL", 288],
  ["MXFP4", 272],
] as const)("%s goes straight into a problem", async (type, rowBytes) => {
  const file = ggufFile({}, [{ name: "w", type, shape: [3, 512], bytes: noise(3 * rowBytes) }]);
  const { stored, options, ...rest } = (await readGguf(new Blob([file]))).tensor("w");
  expect(rest).toMatchObject({ type, shape: [3, 512], byteLength: 3 * rowBytes });
  expect([stored, options]).toEqual([{ dtype: "u8", shape: [3, rowBytes] }, { blockFormat: type }]);
  const planner = await createPlanner({
    op: "matmul",
    a: { shape: [1, 512] },
    b: stored,
    ...options,
  });
  expect(planner.plan().run.outShape).toEqual([1, 3]);
});

test("floats and blocks go straight into context.matmul", async () => {
  const q8 = [0, 1, 2].map((n) => [
    bytesOf(toF16([1])),
    Int8Array.from(floats.data.subarray(32 * n, 32 * n + 32)),
  ]);
  const bytes = Buffer.concat(q8.flat().map(bytesOf));
  const gguf = await readGguf(
    new Blob([ggufFile({}, [...tensors, { name: "q8", type: "Q8_0", shape: [3, 32], bytes }])]),
  );
  const a = integers(2, 32);
  for (const name of [...readable.slice(0, 3).map(({ name }) => name), "q8"]) {
    const weights = gguf.tensor(name);
    const out = await context.matmul(a, await weights.read(), {
      ...weights.options,
      kernel: "naive",
    });
    const verdict = await verify({ op: "matmul", transB: true }, { a, b: floats, out });
    expect(verdict, name).toMatchObject({ passed: true, inexact: 0 });
  }
});

test("a slice is some of the first axis", async () => {
  const experts = (await readGguf(new Blob([model]))).tensor("experts");
  const data = noise(51).slice(17);
  expect(await experts.slice(1, 3).read()).toEqual({ data, dtype: "u8", shape: [2, 1, 17] });
  for (const [start, end] of [
    [-1, 1],
    [2, 1],
    [0, 4],
    [0.5, 1],
  ]) {
    expect(() => experts.slice(start, end)).toThrow(refused(/slice is .* from 0 to 3/));
  }
});

test("a large tensor is uploaded in chunks, to its last odd byte", async () => {
  const bytes = noise(17 * 250_001);
  const file = new Blob([
    ggufFile({}, [{ name: "w", type: "MXFP4", shape: [250_001, 32], bytes }]),
  ]);
  const slice = vi.spyOn(file, "slice");
  const { device } = context;
  const buffer = await (await readGguf(file)).tensor("w").upload(device);
  expect(Math.max(...slice.mock.calls.map(([start = 0, end = 0]) => end - start))).toBe(1 << 22);

  const [MAP_READ, COPY_DST] = [1, 8];
  const staging = device.createBuffer({ size: buffer.size, usage: MAP_READ | COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(MAP_READ);
  expect(Buffer.from(staging.getMappedRange(), 0, bytes.length).equals(bytes)).toBe(true);
});

test("uploads and reads from a stream can be awaited together", async () => {
  const shape = [1025, 1024];
  const bytes = noise(4 * 1025 * 1024);
  const file = ggufFile(
    {},
    ["a", "b", "c"].map((name) => ({ name, type: "F32", shape, bytes })),
  );
  const gguf = await readGguf(new Blob([file]).stream());
  const [a, b, c] = await Promise.all([
    gguf.tensor("a").upload(context.device),
    gguf.tensor("b").upload(context.device),
    gguf.tensor("c").read(),
  ]);
  expect([a.size, b.size]).toEqual([bytes.length, bytes.length]);
  expect(Buffer.from(c.data.buffer).equals(bytes)).toBe(true);
});

test("a tensor that no buffer can hold is refused before it is read", async () => {
  const file = ggufFile({}, [
    { name: "w", type: "F32", shape: [2 ** 20, 2 ** 10], bytes: noise(0) },
  ]);
  const gguf = await readGguf(chunksOf(file, 64));
  await expect(gguf.tensor("w").upload(context.device)).rejects.toEqual(
    wgemmError("limit-exceeded", /"w" has 4294967296 bytes; maxBufferSize is 268435456/),
  );
});

test("a stream is read no further than asked, never backwards, and can be closed", async () => {
  let given = 0;
  const cancel = vi.fn();
  const pull = (controller: ReadableStreamDefaultController) =>
    controller.enqueue(model.subarray(given, ++given));
  const gguf = await readGguf(new ReadableStream({ pull, cancel }, { highWaterMark: 0 }));
  const [first, second] = gguf.names.slice(0, 2).map(gguf.tensor);
  expect(given).toBeLessThanOrEqual(first.offset);
  await second.read();
  expect(given).toBe(second.offset + second.byteLength);
  await expect(first.read()).rejects.toEqual(refused(/cannot go back .* in the order of `names`/));
  await gguf.close();
  expect(cancel).toHaveBeenCalledOnce();
  await expect(gguf.tensor("experts").read()).rejects.toEqual(refused(/has been closed/));
});

test.each([
  ["blk.0.ffn_up.weight", /has "blk.0.ffn_up.weight" in IQ4_XS; expected one of F32, .* MXFP4/],
  ["future", /in the unknown type 99/],
  ["blk.1.attn_q", /no tensor "blk.1.attn_q"; the nearest are "blk.1.attn_q.weight", /],
  ["blk.0.atn_k.weight", /the nearest are "blk.0.attn_k.weight", /],
  ["0.attn_k", /the nearest are "blk.0.attn_k.weight", /],
  ["toString", /has no tensor "toString"/],
])("asking for %s is refused", async (name, message) => {
  const gguf = await readGguf(new Blob([model]));
  expect(() => gguf.tensor(name)).toThrow(refused(message));
});

// Attention in one call, and what is said of wrong ones. The corpus checks its arithmetic.
import { expect, test } from "vitest";
import { type AttentionOptions, fromF16, onWarning, verify } from "wgemm";
import { lavapipe, openContext } from "./node/dawn.ts";
import { asF16, integers, wgemmError } from "./node/suite.ts";

const gpu = lavapipe();
const context = await openContext(gpu);

/** One head of size 1. With Q = K = 0, each output is the mean of the values that its query sees. */
const sequence = (...values: number[]) => ({
  data: new Float32Array(values),
  shape: [1, 1, values.length, 1],
});
const near = (...values: number[]) => values.map((value) => expect.closeTo(value, 5));

test("the result has q's type unless another is asked for, and V's head size", async () => {
  const [q, k, v] = [integers(1, 4, 3, 8), integers(1, 2, 9, 8), integers(1, 2, 9, 5)].map(asF16);
  const half = await context.attention(q, k, v, { causal: true });
  const single = await context.attention(q, k, v, { causal: true, outDType: "f32" });
  expect([half.data.constructor, single.data.constructor]).toEqual([Uint16Array, Float32Array]);
  for (const out of [half, single]) {
    expect(out.shape).toEqual([1, 4, 3, 5]);
    const result = await verify({ op: "attention", causal: true }, { q, k, v, out });
    expect(result).toMatchObject({ passed: true, checked: 60 });
  }
  // The first query of a causal call sees seven keys, which verify must be told.
  expect((await verify({ op: "attention" }, { q, k, v, out: half })).passed).toBe(false);
});

test("f16 needs no feature", async () => {
  const plain = await openContext(gpu, "default");
  const [q, k, v] = [sequence(0), sequence(0, 0), sequence(1, 4)].map(asF16);
  expect([...fromF16((await plain.attention(q, k, v)).data)]).toEqual([2.5]);
});

test("calls that share their arrays each see their own values", async () => {
  const [q, k, v] = [sequence(0), sequence(0, 0, 0), sequence(1, 2, 6)];
  const mask = { data: Uint8Array.of(1, 1, 1), shape: [3] };
  const kvLengths = { data: Int32Array.of(3), shape: [1] };
  const sinks = { data: Float32Array.of(-Infinity), shape: [1] };
  const changes = [
    () => v.data.set([4]),
    () => kvLengths.data.set([2]),
    () => mask.data.set([0]),
    () => sinks.data.set([0]),
  ];
  const calls = changes.map((change) => {
    change();
    return context.attention(q, k, v, { mask, kvLengths, sinks });
  });
  expect((await Promise.all(calls)).map(({ data }) => data[0])).toEqual(near(4, 3, 2, 1));
});

test("calls of many lengths share their shaders", async () => {
  const fresh = await openContext(gpu);
  const call = async (queries: number, keys: number) => {
    const [q, k, v] = [
      integers(1, 2, queries, 4),
      integers(1, 1, keys, 4),
      integers(1, 1, keys, 3),
    ];
    const out = await fresh.attention(q, k, v, { causal: true });
    expect((await verify({ op: "attention", causal: true }, { q, k, v, out })).passed).toBe(true);
  };
  for (let keys = 1; keys <= 40; keys++) await call(1 + (keys % 3), keys);
  expect(fresh.pipelineCount).toBeLessThanOrEqual(8);
  const before = fresh.pipelineCount;
  for (let keys = 20; keys <= 40; keys++) await call(1 + ((keys + 1) % 3), keys);
  expect(fresh.pipelineCount).toBe(before);
});

const shapes = { q: [2, 4, 3, 8], k: [2, 2, 5, 8], v: [2, 2, 5, 8] };
const lengths = (count: number) => ({ data: new Int32Array(count), shape: [count] });

test.each<[string, Partial<typeof shapes>, object, RegExp]>([
  ["heads that do not divide", { q: [2, 3, 3, 8] }, {}, /k's 2 heads to divide q's 3/],
  ["other heads in v", { v: [2, 4, 5, 8] }, {}, /v\.shape is \[2, 4, 5, 8\].*heads/],
  ["other keys in v", { v: [2, 2, 6, 8] }, {}, /v\.shape is \[2, 2, 6, 8\].*keys/],
  ["another head size in k", { k: [2, 2, 5, 4] }, {}, /k\.shape is \[2, 2, 5, 4\].*head size/],
  ["three axes", { q: [4, 3, 8] }, {}, /q\.shape is \[4, 3, 8\]; expected 4 axes/],
  ["too large a head", { v: [2, 2, 5, 257] }, {}, /v\.shape .* head size from 1 to 256/],
  [
    "a mask that does not broadcast",
    {},
    { mask: integers(2, 3, 5) },
    /mask\.shape is \[2, 3, 5\].*broadcast.*\[2, 4, 3, 5\]/,
  ],
  [
    "a mask of integers",
    {},
    { mask: lengths(5) },
    /mask\.data is Int32Array; expected .*Uint8Array/,
  ],
  ["a sink for each KV head", {}, { sinks: integers(2) }, /sinks\.shape is \[2\].*\[4\]/],
  ["too many lengths", {}, { kvLengths: lengths(3) }, /kvLengths\.shape is \[3\].*\[2\]/],
  [
    "lengths in floats",
    {},
    { kvLengths: integers(2) },
    /kvLengths\.data is Float32Array; expected an Int32Array/,
  ],
  ["a negative softcap", {}, { softcap: -1 }, /softcap is -1; expected .* 0 for none/],
  ["a negative window", {}, { window: [-2, 0] }, /window is \[-2, 0\]; expected/],
  ["a product's option", {}, { alpha: 2 }, /options has no field "alpha"; expected .*scale/],
])("a call with %s is refused by name", async (_, change, options, message) => {
  const [q, k, v] = Object.values({ ...shapes, ...change }).map((shape) => integers(...shape));
  await expect(context.attention(q, k, v, options as AttentionOptions)).rejects.toEqual(
    wgemmError("invalid-argument", message),
  );
});

test("a setting that nothing reads gets a warning", async () => {
  const warnings: string[] = [];
  onWarning((message) => warnings.push(message));
  const [q, k, v] = [sequence(0), sequence(0, 0, 0), sequence(1, 2, 6)];
  const run = async (options: AttentionOptions<"f32">) => [
    ...(await context.attention(q, k, v, options)).data,
  ];
  expect(await run({ queryOffset: 1, causal: true })).toEqual(near(1.5));
  expect(await run({ queryOffset: 1, window: [0, -1] })).toEqual(near(4));
  expect(warnings).toEqual([]);
  expect(await run({ queryOffset: 1 })).toEqual(near(3));
  expect(warnings).toEqual([expect.stringMatching(/^queryOffset has no effect/)]);
  await run({ causal: true, window: [5, 2], precision: { f16Sums: true } });
  expect(warnings.slice(1)).toEqual([
    "window[1] has no effect, as the attention is causal",
    "precision.f16Sums has no effect, as attention's sums are always f32",
  ]);
});

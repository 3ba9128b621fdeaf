// The GGUF reader on files that are truncated, hostile or something else.
import { Readable } from "node:stream";
import { expect, test, vi } from "vitest";
import { type GgufSource, readGguf, WgemmError } from "wgemm";
import { uniform } from "./corpus/fill.ts";
import { ggufFile, type TensorToWrite, text, u32, u64, type Value } from "./node/gguf_writer.ts";
import { wgemmError } from "./node/suite.ts";

const refused = (message: RegExp) => wgemmError("invalid-argument", message);
const tensor: TensorToWrite = { name: "w", type: "Q8_0", shape: [2, 32], bytes: Buffer.alloc(68) };
const sound = ggufFile(
  { "general.alignment": 8, tokens: ["a", "bc"], lists: [[1, 2], [3]], flag: true },
  [{ name: "gains", type: "F32", shape: [3], bytes: Buffer.alloc(12) }, tensor],
);

const joined = (...parts: (string | Uint8Array)[]) =>
  Buffer.concat(parts.map((part) => Buffer.from(part)));
const withValue = (type: number, ...parts: Uint8Array[]) =>
  ggufFile({ key: { encoded: [type, joined(...parts)] } });
const withTensor = (changes: Partial<TensorToWrite>) => ggufFile({}, [{ ...tensor, ...changes }]);
const nested = (depth: number): Value => (depth > 0 ? [nested(depth - 1)] : 1);
const sourcesOf = (file: Buffer<ArrayBuffer>) => [new Blob([file]), Readable.from([file])];

async function readAll(source: GgufSource): Promise<void> {
  const gguf = await readGguf(source);
  for (const name of gguf.names) {
    const found = gguf.tensor(name);
    let length = 0;
    for await (const chunk of found.chunks()) length += chunk.length;
    expect(length).toBe(found.byteLength);
  }
}

const MOST = 2n ** 64n - 1n;

test.each([
  [/is a Git LFS pointer/, joined("version https://git-lfs.github.com/spec/v1\n")],
  [/is a web page/, joined("\uFEFF\n<!DOCTYPE html>")],
  [/begins with "Entry not found"; expected "GGUF"/, joined("Entry not found")],
  [/has version 1; expected 2 or 3/, ggufFile({}, [], 1)],
  [/has version 4/, ggufFile({}, [], 4)],
  [/is big-endian/, ggufFile({}, [], 3 << 24)],
  [
    /number of tensors is 18446744073709552000; expected at most/,
    joined("GGUF", u32(3), u64(MOST), u64(0)),
  ],
  [/number of keys is 4294967296/, joined("GGUF", u32(3), u64(0), u64(2 ** 32))],
  [/in key 0, a string's length is 65536/, joined("GGUF", u32(3), u64(0), u64(1), u64(65_536))],
  [/in key "key", a string's length is 1099511627776/, withValue(8, u64(2 ** 40))],
  [/is truncated: it ends after 50 bytes, in key "key"/, withValue(8, u64(1e6), Buffer.alloc(3))],
  [/an array's length is 1000000000/, withValue(9, u32(8), u64(1e9))],
  [/an array's length is 18446744073709552000/, withValue(9, u32(12), u64(MOST))],
  [/a length is 8000000000; expected a header of at most/, withValue(9, u32(12), u64(1e9))],
  [/an array's length is 70000; expected at most/, withValue(9, u32(9), u64(70_000))],
  [/the depth of arrays is 9/, ggufFile({ key: nested(1000) })],
  [/a value's type is 13/, withValue(13)],
  [/a boolean is 2/, withValue(7, Buffer.of(2))],
  [/the name is "__proto__"/, ggufFile({ ["__proto__"]: ["polluted"] })],
  [
    /the name is "a"; expected each only once/,
    joined("GGUF", u32(3), u64(0), u64(2), text("a"), u32(4), u32(0), text("a")),
  ],
  [/in tensor 1, the name is "w"/, ggufFile({}, [tensor, tensor])],
  [/general.alignment is 0/, ggufFile({ "general.alignment": 0 })],
  [/general.alignment is of the type string/, ggufFile({ "general.alignment": "32" })],
  [/the number of axes is 9/, withTensor({ shape: Array(9).fill(1) })],
  [/in tensor "w", a size is 18446744073709552000/, withTensor({ shape: [MOST] })],
  [/the shape is \[4294967296, 4294967296\]/, withTensor({ shape: [2 ** 32, 2 ** 32] })],
  [/"w" in rows of 33; expected a multiple of 32 for Q8_0/, withTensor({ shape: [1, 33] })],
  [/the offset is 4; expected a multiple of 32/, withTensor({ offset: 4 })],
  [/the offset is 18446744073709552000/, withTensor({ offset: MOST - 31n })],
  [/is truncated: .* the end of "w"/, withTensor({ offset: 2 ** 40 })],
])("%s", async (message, file) => {
  for (const source of sourcesOf(file))
    await expect(readAll(source)).rejects.toEqual(refused(message));
});

test("a file that is cut anywhere is truncated, which a Blob shows at once", async () => {
  for (const source of sourcesOf(sound)) await readAll(source);
  for (let length = 0; length < sound.length; length++) {
    const [blob, stream] = sourcesOf(sound.subarray(0, length));
    await expect(readGguf(blob)).rejects.toEqual(refused(/is truncated/));
    await expect(readAll(stream)).rejects.toEqual(refused(/is truncated/));
  }
});

test("an endless stream is refused and cancelled", async () => {
  const cancel = vi.fn();
  const stream = new ReadableStream({
    start: (controller) => controller.enqueue(joined("GGUF", u32(3), u64(0), u64(60_000))),
    pull: (controller) => controller.enqueue(new Uint8Array(100)),
    cancel,
  });
  await expect(readGguf(stream)).rejects.toEqual(refused(/each only once/));
  expect(cancel).toHaveBeenCalledOnce();
});

test("what is no source of bytes, or fails, is named", async () => {
  const broken = new ReadableStream({ pull: (controller) => controller.error(new Error("reset")) });
  await expect(readGguf(broken)).rejects.toEqual(refused(/cannot be read: Error: reset/));
  await expect(readGguf(broken)).rejects.toEqual(refused(/already has a reader/));
  await expect(readGguf(Readable.from(["GGUF"]))).rejects.toEqual(
    refused(/"string"; expected bytes/),
  );
  for (const source of [null, "model.gguf", sound, new Response()]) {
    await expect(readGguf(source as never)).rejects.toEqual(
      refused(/^source is .*; expected a Blob/),
    );
  }
});

test("a mutated file is read or refused, and nothing else", async () => {
  const next = uniform(17);
  const below = (limit: number) => Math.floor(next() * limit);
  const extremes = [0, 1, 9, 2 ** 31, 2 ** 32, 2 ** 53, 2n ** 63n, MOST].map(u64);
  const outcomes = { read: 0, refused: 0 };
  for (let round = 0; round < 2000; round++) {
    const file = Buffer.from(sound);
    for (let changes = 1 + below(3); changes > 0; changes--) {
      const at = below(file.length);
      if (next() < 0.5) file[at] ^= 1 << below(8);
      else extremes[below(extremes.length)].copy(file, at);
    }
    const outcome = await readAll(sourcesOf(file)[round % 2]).catch((error) => error);
    if (outcome) expect(outcome, `round ${round}`).toBeInstanceOf(WgemmError);
    if (outcome) expect(outcome.message, `round ${round}`).not.toMatch(/cannot be read|memory/);
    outcomes[outcome ? "refused" : "read"]++;
  }
  expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(100);
});

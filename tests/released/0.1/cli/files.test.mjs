// matmul, conv2d and quantize. The values are small whole numbers, so every result is exact.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { loadNpy, saveNpy, saveSafetensors } from "../common/arrays.mjs";
import { json, pathOf, read, wgemm, write } from "../common/program.mjs";

/** The naive kernel compiles quickest. */
function result(line, kernel = "--kernel naive") {
  write("y.npy", "stale");
  wgemm(`${line} ${kernel} -o y.npy`);
  return loadNpy("y.npy");
}
const f32 = (shape, values) => ({ type: "f4", shape, values });

saveNpy("a.npy", [2, 3], [1, 2, 3, 4, 5, 6]);
saveNpy("b.npy", [3, 2], [1, 0, 0, 1, 1, 1]);
saveNpy("bias.npy", [2], [-20, 1]);
saveNpy("d.npy", [2, 2], [1, 2, 3, 4]);

test("matmul, on a chosen device", () => {
  const [{ name }] = json("devices");
  write("empty.json", "");
  const device = `--adapter ${name.split(" ")[0]} --default-limits --tuning empty.json`;
  wgemm(`matmul a.npy b.npy --output c.npy --verify ${device}`);
  assert.deepEqual(loadNpy("c.npy"), f32([2, 2], [4, 5, 10, 11]));
});

test("matmul's settings", () => {
  const epilogue = "--alpha 2 --bias bias.npy --add d.npy --beta 3";
  const clip = "--activation clip --clip-min -5 --clip-max 30";
  assert.deepEqual(
    result(`matmul a.npy b.npy ${epilogue} ${clip} --constant --f16-inputs --f16-sums`),
    f32([2, 2], [-5, 17, 9, 30]),
  );
  assert.deepEqual(result("matmul b.npy a.npy --trans-a --trans-b --out-dtype f16"), {
    type: "f2",
    shape: [2, 2],
    values: [0x4400, 0x4900, 0x4500, 0x4980], // 4, 10, 5, 11
  });
  const leaky = result("matmul a.npy b.npy --alpha=-1 --activation leaky-relu --slope 0.5");
  assert.deepEqual(leaky.values, [-2, -2.5, -5, -5.5]);
});

test("a setting that has no effect is no error", () => {
  for (const idle of ["--activation relu --clip-max 6", "--slope 0.5 --clip-min 5", "--beta 2"]) {
    assert.deepEqual(result(`matmul a.npy b.npy ${idle}`).values, [4, 5, 10, 11], idle);
  }
  wgemm("matmul a.npy b.npy --kernel naive -o y.safetensors");
  assert.ok(existsSync(pathOf("y.safetensors")));
});

test("the files that it reads", () => {
  saveNpy("columns.npy", [2, 3], [1, 4, 2, 5, 3, 6], { descr: ">f4", fortran: true, version: 2 });
  saveNpy("integers.npy", [3, 2], [1, 0, 0, 1, 1, 1], { descr: "<i4", version: 3 });
  assert.deepEqual(result("matmul columns.npy integers.npy"), f32([2, 2], [4, 5, 10, 11]));

  saveNpy("doubles.npy", [2, 1, 3], [1, 2, 3, 4, 5, 6], { descr: "<f8" });
  saveSafetensors("model.safetensors", {
    "fc.weight": ["BF16", [2, 3], Uint16Array.of(0x3f80, 0, 0x3f80, 0, 0x3f80, 0x3f80)],
    "fc.bias": ["F16", [2], Uint16Array.of(0x3c00, 0x4000)],
  });
  const layer = "model.safetensors:fc.weight --trans-b --bias model.safetensors:fc.bias";
  assert.deepEqual(result(`matmul doubles.npy ${layer}`), f32([2, 1, 2], [5, 7, 11, 13]));
});

test("conv2d", () => {
  const image = [1, 2, 3, 4, 5, 6, 7, 8, 9];
  saveNpy("nchw.npy", [1, 1, 3, 3], image);
  saveNpy("oihw.npy", [1, 1, 2, 2], [1, 0, 0, 10]);
  saveNpy("one.npy", [1], [-60]);
  const epilogue =
    "--alpha 2 --bias one.npy --add d.npy --beta -1 --activation leaky-relu --slope 2";
  assert.deepEqual(
    result(`conv2d nchw.npy oihw.npy ${epilogue} --constant --out-dtype f32 --verify`, ""),
    f32([1, 1, 2, 2], [41, 62, 105, 126]),
  );

  saveNpy("nhwc.npy", [1, 3, 3, 1], image);
  saveNpy("hwio.npy", [2, 2, 1, 1], [1, 0, 0, 10]);
  const window = "--stride 2,1 --dilation 1,2 --pad 1,0,0,1";
  assert.deepEqual(
    result(`conv2d nhwc.npy hwio.npy --layout nhwc --filter-layout hwio ${window}`),
    f32([1, 2, 2, 1], [30, 0, 94, 5]),
  );

  saveNpy("two.npy", [1, 2, 1, 2], [1, 0, 0, 10]);
  saveNpy("each.npy", [2, 1, 1, 2], [1, 0, 0, 10]);
  const rest = "--activation clip --clip-min -1 --clip-max 50 --f16-inputs --f16-sums";
  const device = "--default-limits --tuning none.json";
  assert.deepEqual(
    result(`conv2d two.npy each.npy --groups 2 --pad same-lower ${rest} ${device}`),
    f32([1, 2, 1, 2], [0, 1, 0, 50]),
  );
});

test("quantize, and matmul on its files", () => {
  // Whole numbers that span the codes, so that rounding loses nothing.
  const ramp = Array.from({ length: 32 }, (_, k) => k % 16);
  saveNpy("x.npy", [1, 32], ramp);
  saveNpy(
    "w.npy",
    [32, 1],
    ramp.map((code) => code - 8),
  );
  wgemm("quantize w.npy -o codes.npy --scales scales.npy");
  const bytes = [0x10, 0x32, 0x54, 0x76, 0x98, 0xba, 0xdc, 0xfe];
  assert.deepEqual(loadNpy("codes.npy"), {
    type: "u1",
    shape: [1, 1, 16],
    values: [...bytes, ...bytes],
  });
  assert.deepEqual(loadNpy("scales.npy"), f32([1, 1], [1]));
  assert.deepEqual(
    result("matmul x.npy codes.npy --bits 4 --scales scales.npy"),
    f32([1, 1], [560]),
  );

  saveNpy(
    "rows.npy",
    [1, 32],
    ramp.map((step) => 17 * step - 3),
  );
  for (const transposed of ["--transposed", "--trans-b"]) {
    const format = `--bits 8 --block-size 16 --scale-dtype f16 ${transposed}`;
    wgemm(`quantize rows.npy --output codes.npy --scales scales.npy --zero-points z.npy ${format}`);
    assert.deepEqual(loadNpy("codes.npy").shape, [1, 2, 16]);
    assert.deepEqual(loadNpy("scales.npy"), {
      type: "f2",
      shape: [1, 2],
      values: [0x3c00, 0x3c00],
    });
    assert.deepEqual(loadNpy("z.npy"), { type: "u1", shape: [1, 2], values: [3, 3] });
  }
  const quantized = "codes.npy --bits 8 --scales scales.npy --zero-points z.npy";
  assert.deepEqual(result(`matmul x.npy ${quantized}`), f32([1, 1], [41440]));
});

test("a failure has status 1 and a message, and leaves the output as it was", () => {
  write("kept.npy", "earlier");
  write("damaged.json", "{");
  for (const line of [
    "matmul a.npy missing.npy",
    "matmul a.npy a.npy",
    "matmul a.npy b.npy --kernel depthwise",
    "matmul a.npy b.npy --adapter no-such-adapter",
    "matmul a.npy b.npy --tuning damaged.json",
    "conv2d nchw.npy oihw.npy --adapter no-such-adapter",
    "quantize missing.npy --scales scales.npy",
  ]) {
    assert.notEqual(wgemm(`${line} -o kept.npy`, { status: 1 }).stderr, "");
    assert.equal(read("kept.npy").toString(), "earlier");
  }
});

// explain and emit, mostly on a --caps file that 0.1 wrote, and the arguments that all commands read.
import assert from "node:assert/strict";
import { test } from "node:test";
import { checkIncludes, checkKernel } from "../common/expect.mjs";
import { readFixture } from "../common/fixtures.mjs";
import { json, wgemm, write } from "../common/program.mjs";

write("caps.json", readFixture("devices.json"));
const [{ caps }] = JSON.parse(readFixture("devices.json"));
const problemOf = (words) => json(`explain ${words} --caps caps.json`).problem;
const upTo = (most) => ({ upTo: most, multipleOf: 1 });

test("explain", () => {
  const report = json("explain matmul 8x16x32 --caps caps.json --untuned");
  const dense = { dtype: "f32", strides: [], alignment: 256, sharesOutputBuffer: false };
  checkIncludes(report, {
    adapter: caps.description,
    problem: {
      op: "matmul",
      a: { ...dense, shape: [8, 32] },
      b: { ...dense, shape: [32, 16] },
      transA: false,
      transB: false,
      constantB: false,
      epilogue: { alpha: 1, beta: 1, activation: "none", slope: Number, clipMin: 0, clipMax: 6 },
      out: { strides: [], alignment: 256 },
      precision: { f16Inputs: false, f16Sums: false },
    },
  });
  checkIncludes(report.verdicts[0], {
    kernel: report.kernel,
    applies: true,
    chosen: true,
    estimatedSeconds: Number,
    reason: String,
    resources: { threads: Number, sumsPerThread: Number, workgroupBytes: Number },
  });
  for (const all of ["", "--all"]) {
    const { stdout } = wgemm(`explain matmul 8x16x32 --caps caps.json --untuned ${all}`);
    assert.ok(stdout.includes(report.kernel));
  }
});

test("the --caps file's features and limits count", () => {
  // It needs subgroups, and 1024 threads.
  const needsBoth = "explain matmul 256 --kernel direct:subgroups=1,tile=128x128,block=2x8";
  checkKernel(json(`${needsBoth} --caps caps.json`).kernel, "direct:subgroups=1,tile=128x128");
  wgemm(`${needsBoth} --default-limits`, { status: 1 });
  write("windows.json", Buffer.from(`\ufeff${readFixture("devices.json")}`, "utf16le"));
  assert.equal(json("explain matmul 8 --caps windows.json").adapter, caps.description);
});

test("a product's options", () => {
  const epilogue = "--bias --add --alpha 2 --beta 3 --activation clip --clip-min -1 --clip-max 4";
  const types = "--dtype f16 --b-dtype f32 --out-dtype f32 --f16-inputs --f16-sums";
  checkIncludes(problemOf(`matmul 8,16,32 --batch 3 --trans-a --trans-b ${epilogue} ${types}`), {
    a: { dtype: "f16", shape: [3, 32, 8] },
    b: { dtype: "f32", shape: [3, 16, 32] },
    transA: true,
    transB: true,
    epilogue: {
      alpha: 2,
      beta: 3,
      bias: { shape: [16] },
      addend: { shape: [3, 8, 16] },
      activation: "clip",
      clipMin: -1,
      clipMax: 4,
    },
    out: { dtype: "f32" },
    precision: { f16Inputs: true, f16Sums: true },
  });
  checkIncludes(problemOf("matmul 8 --batch 3 --shared-b --vary m=64,n,k=16,batch"), {
    a: { shape: [upTo(3), upTo(64), upTo(16)] },
    b: { shape: [upTo(16), upTo(8)] },
  });
  checkIncludes(problemOf("matmul 8 --constant --activation leaky-relu --slope 0.5"), {
    constantB: true,
    epilogue: { slope: 0.5 },
  });
  checkIncludes(problemOf("matmul 1x16x64 --bits 4"), {
    b: { dtype: "u8", shape: [16, 2, 16] },
    quantization: { bits: 4, blockSize: 32, scales: { dtype: "f32", shape: [16, 2] } },
  });
  checkIncludes(problemOf("matmul 1x16x64 --bits 8 --block-size 16 --zero-points"), {
    quantization: { bits: 8, blockSize: 16, zeroPoints: { dtype: "u8", shape: [16, 4] } },
  });
});

test("a convolution's options", () => {
  const window = "--stride 2,1 --dilation 1,2 --pad 1,2,3,4 --groups 2";
  const layouts = "--layout nhwc --filter-layout hwio --constant";
  checkIncludes(problemOf(`conv2d 1x4x9x8 6x3x2 ${window} ${layouts} --bias --add`), {
    op: "conv2d",
    a: { shape: [1, 9, 8, 4] },
    b: { shape: [3, 2, 2, 6] },
    layout: "nhwc",
    filterLayout: "hwio",
    stride: [2, 1],
    dilation: [1, 2],
    padding: "given",
    pads: [1, 2, 3, 4],
    groups: 2,
    constantB: true,
    epilogue: { bias: { shape: [6] }, addend: { shape: [1, 6, 12, 6] } },
  });
  const types = "--dtype f16 --b-dtype f32 --out-dtype f32 --f16-inputs --f16-sums";
  const varying = "--vary batch=2,height,width=16";
  checkIncludes(problemOf(`conv2d 1x4x9x8 6x4x3x3 --stride 2 --pad 1 ${varying} ${types}`), {
    a: { dtype: "f16", shape: [upTo(2), 4, upTo(9), upTo(16)] },
    b: { dtype: "f32", shape: [6, 4, 3, 3] },
    layout: "nchw",
    stride: [2, 2],
    pads: [1, 1, 1, 1],
    out: { dtype: "f32" },
    precision: { f16Inputs: true, f16Sums: true },
  });
  // These settings have no effect, and that is no error.
  const idle = "--alpha 2 --beta 2 --slope 0.5 --activation relu --clip-min 1 --clip-max 6";
  checkIncludes(problemOf(`conv2d 1x4x9x8 6x3x3 --pad 1,2 ${idle}`), {
    pads: [1, 2, 1, 2],
    epilogue: { alpha: 2, activation: "relu" },
  });
});

test("names, and their other spellings", () => {
  const activations = "none relu leaky-relu clip sigmoid tanh gelu gelu-tanh silu hard-swish";
  for (const name of activations.split(" ")) {
    assert.equal(
      problemOf(`matmul 4 --activation ${name.toUpperCase()}`).epilogue.activation,
      name,
    );
  }
  for (const name of ["F16", "float16", "fp16", "half"]) {
    assert.equal(problemOf(`matmul 4 --dtype ${name}`).a.dtype, "f16");
  }
  for (const name of ["valid", "same-upper", "same-lower"]) {
    assert.equal(problemOf(`conv2d 1x1x4x4 1x2x2 --pad ${name}`).padding, name);
  }
  for (const name of ["oihw", "ohwi"]) {
    assert.equal(problemOf(`conv2d 1x1x4x4 1x2x2 --filter-layout ${name}`).filterLayout, name);
  }
  for (const kernel of ["naive", "tiled", "direct", "gemv", "tiled:block=4x4,split=2"]) {
    checkKernel(json(`explain --kernel ${kernel} --caps caps.json matmul 256`).kernel, kernel);
  }
});

test("emit", () => {
  const problem = "matmul 8x16x32 --constant --kernel naive";
  const plan = json(`emit ${problem} --caps caps.json --untuned`);
  const stage = { kernel: String, parameters: Array, dispatches: Array, scratchBytes: Number };
  checkIncludes(plan, {
    version: 1,
    bufferBytes: {
      a: 1024,
      b: 2048,
      scales: 0,
      zeroPoints: 0,
      bias: 0,
      addend: 0,
      out: 512,
      scratch: Number,
    },
    pack: { ...stage, outBytes: Number },
    run: { ...stage, outDType: "f32", outShape: [8, 16], outBytes: 512 },
  });
  checkIncludes(plan.shaders[0], { label: String, source: String, bindings: Array, needs: String });
  const { stdout } = wgemm(`emit ${problem} --caps caps.json --untuned`);
  for (const { source } of plan.shaders) assert.ok(stdout.includes(source));
});

test("on the device itself", () => {
  const [{ name }] = json("devices");
  const device = `--adapter ${name.split(" ")[0]} --default-limits --tuning none.json`;
  assert.equal(json(`explain matmul 4 --kernel naive ${device}`).adapter, name);
  checkKernel(json(`emit matmul 4 --kernel naive ${device}`).run.kernel, "naive");
});

test("--help and --version", () => {
  const { stdout } = wgemm("--help");
  const commands = "matmul conv2d quantize devices explain emit bench sweep tune demo";
  for (const command of commands.split(" ")) {
    assert.ok(stdout.includes(command));
    assert.notEqual(wgemm(`${command} -h`).stdout, "");
  }
  assert.match(wgemm("--version").stdout, /\d+\.\d+/);
});

test("arguments that cannot be read have status 2, and other failures 1", () => {
  for (const [status, line] of [
    [2, ""],
    [2, "no-such-command"],
    [2, "matmul a.npy b.npy"],
    [2, "explain matmul 8 --no-such-flag"],
    [2, "explain matmul 8xeight"],
    [2, "explain matmul 8 --activation no-such-name"],
    [2, "bench matmul 8 --kernel no-such-family"],
    [2, "sweep --rung no-such-rung"],
    [1, "explain matmul 8 --caps missing.json"],
    [1, "emit matmul 8 --caps caps.json --kernel subgroup_matrix"],
  ]) {
    const { stdout, stderr } = wgemm(line, { status });
    assert.ok(stdout === "" && stderr !== "", line);
  }
});

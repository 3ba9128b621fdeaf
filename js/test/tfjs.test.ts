// The plugin for TensorFlow.js, against TensorFlow.js's CPU backend.
import type { Scalar, Tensor, Tensor4D } from "@tensorflow/tfjs-core";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { createContext } from "wgemm";
import { type PluginOptions, useWgemm } from "wgemm/tfjs";
import { countCreations, failAllocation } from "./node/counts.ts";
import { integers, watchCore, wgemmError } from "./node/suite.ts";
import { deviceOf, loadTfjs, withoutGpuErrors } from "./node/tfjs.ts";

const core = watchCore();
const { tf } = await loadTfjs();
const stockMatMul = tf.getKernel("BatchMatMul", "webgpu");

afterEach(() => tf.env().set("WEBGPU_DEFERRED_SUBMIT_BATCH_SIZE", 15));

async function install(options: PluginOptions = { sync: true }) {
  const plugin = await useWgemm(tf, options);
  onTestFinished(plugin.restore);
  return plugin;
}

/** Its sums are exact, so every backend gives the same. */
const filled = (...shape: number[]) =>
  tf.tensor(integers(...shape).data, shape as Tensor4D["shape"]) as Tensor4D;
const product = () => tf.matMul(filled(3, 4), filled(4, 5));
const onWgemm = (calls: number) => ({ wgemm: calls, stock: 0, reasons: {} });

/** Adding 0 takes the sign off a zero. */
async function read(tensor: Tensor) {
  return { shape: tensor.shape, data: Array.from(await tensor.data(), (value) => value + 0) };
}

async function onCpu(compute: () => Tensor) {
  await tf.setBackend("cpu");
  try {
    return await read(tf.tidy(compute));
  } finally {
    await tf.setBackend("webgpu");
  }
}

async function expectAsOnCpu(compute: () => Tensor): Promise<void> {
  const expected = await onCpu(compute);
  await withoutGpuErrors(deviceOf(tf), async () => {
    expect(await read(tf.tidy(compute))).toEqual(expected);
  });
}

async function recreateBackend(): Promise<void> {
  const factory = tf.findBackendFactory("webgpu");
  tf.removeBackend("webgpu");
  tf.registerBackend("webgpu", factory);
  expect(await tf.setBackend("webgpu")).toBe(true);
}

const images = () => filled(2, 7, 6, 4);
const fused = (settings: object) =>
  tf.fused.conv2d({
    x: images(),
    filter: filled(3, 2, 4, 6),
    strides: 1,
    pad: "same",
    ...settings,
  });
const prelu = (...shape: number[]) => ({
  activation: "prelu" as const,
  preluActivationWeights: filled(...shape),
});
const gradientOf = (forward: (x: Tensor4D) => Tensor) => {
  const [x, dy] = [images(), filled(...forward(images()).shape)];
  return tf.grad((input) => forward(input as Tensor4D))(x, dy);
};

describe("what runs on wgemm", () => {
  const square = () => {
    const x = filled(6, 6);
    return tf.fused.matMul({ a: x, b: x, bias: x, transposeB: true, activation: "relu6" });
  };
  const cases: Record<string, [calls: number, compute: () => Tensor]> = {
    "a batch that broadcasts": [1, () => tf.matMul(filled(2, 3, 5, 4), filled(5, 6), true)],
    "one tensor as every operand": [1, square],
    "a bias and slopes": [1, () => fused({ bias: filled(6), ...prelu(1, 1, 6) })],
    "a bias for each pixel": [1, () => fused({ bias: filled(7, 6, 1) })],
    "NCHW with as many columns as channels": [
      1,
      () => fused({ x: filled(2, 4, 7, 6), dataFormat: "NCHW", bias: filled(6), ...prelu(6) }),
    ],
    "a size that is rounded up": [
      1,
      () => tf.conv2d(images(), filled(3, 3, 4, 2), 2, 1, "NHWC", 1, "ceil"),
    ],
    "a depthwise multiplier": [
      1,
      () => tf.depthwiseConv2d(images(), filled(3, 3, 4, 2), 2, "same"),
    ],
    "a transposed convolution with rows left over": [
      1,
      () => tf.conv2dTranspose(filled(2, 2, 2, 5), filled(3, 2, 4, 5), [2, 8, 6, 4], 3, "valid"),
    ],
    "a depthwise gradient": [
      3,
      () => gradientOf((x) => tf.depthwiseConv2d(x, filled(3, 3, 4, 2), 2, "same")),
    ],
  };
  test.each(Object.entries(cases))("%s", async (_, [calls, compute]) => {
    const plugin = await install();
    await expectAsOnCpu(compute);
    expect(plugin.stats).toEqual(onWgemm(calls));
  });

  test("calls that differ in one attribute are not taken for each other", async () => {
    const plugin = await install({ sync: true, kernel: "naive" });
    const leaky = (leakyreluAlpha: number) => ({ activation: "leakyrelu", leakyreluAlpha });
    const variants = [{}, { strides: 2 }, { dilations: 2 }, { pad: "valid" }, leaky(2), leaky(3)];
    for (const settings of variants) await expectAsOnCpu(() => fused(settings));
    await expectAsOnCpu(() => tf.matMul(filled(4, 4), filled(4, 4), true, false));
    await expectAsOnCpu(() => tf.matMul(filled(4, 4), filled(4, 4), false, true));
    expect(plugin.stats).toEqual(onWgemm(8));
  });

  test.each([true, false])("a tensor on the user's buffer, with zeroCopy %s", async (zeroCopy) => {
    const plugin = await install();
    const device = deviceOf(tf);
    // Larger than the tensor.
    const buffer = device.createBuffer({ size: 256, usage: 128 | 8 | 4 });
    device.queue.writeBuffer(buffer, 0, integers(3, 4).data as Float32Array<ArrayBuffer>);
    const a = tf.tensor({ buffer, zeroCopy }, [3, 4], "float32");
    expect(await read(tf.matMul(a, filled(4, 5)))).toEqual(await onCpu(product));
    expect(plugin.stats).toEqual(onWgemm(1));
  });

  test("a tensor that lives on another backend", async () => {
    const plugin = await install();
    await tf.setBackend("cpu");
    const a = filled(3, 4);
    await tf.setBackend("webgpu");
    expect(await read(tf.matMul(a, filled(4, 5)))).toEqual(await onCpu(product));
    expect(plugin.stats).toEqual(onWgemm(1));
  });

  test.each([1, 1000])("a chain on recycled buffers, with %i calls to a submit", async (calls) => {
    tf.env().set("WEBGPU_DEFERRED_SUBMIT_BATCH_SIZE", calls);
    const plugin = await install();
    await expectAsOnCpu(() => {
      let x: Tensor = filled(4, 4);
      for (let step = 0; step < 20; step++) {
        const weights = tf.tensor(integers(16 + step).data.slice(step), [4, 4]);
        const y = tf.tidy(() => tf.mod(tf.abs(tf.add(tf.matMul(x, weights), step)), 8));
        tf.dispose([x, weights]);
        x = y;
      }
      return x;
    });
    expect(plugin.stats).toEqual(onWgemm(20));
  });

  test("training sees each step's new weights", async () => {
    const plugin = await install();
    await expectAsOnCpu(() => {
      const [filter, weights] = [tf.variable(filled(1, 1, 2, 2)), tf.variable(filled(2, 2))];
      const x = tf.variable(filled(1, 2, 1, 2));
      const loss = () => {
        const features = tf.conv2d(x as Tensor4D, filter as Tensor4D, 1, "same");
        return tf.sum<Scalar>(tf.matMul(tf.reshape(features, [2, 2]), weights));
      };
      for (let step = 0; step < 2; step++) tf.train.sgd(1).minimize(loss);
      const result = tf.concat([x, filter, weights].map((variable) => tf.reshape(variable, [-1])));
      tf.disposeVariables();
      return result;
    });
    expect(plugin.stats).toEqual(onWgemm(10));
  });
});

describe("what the stock kernel runs", () => {
  const pixels = { data: Uint8Array.from({ length: 48 }, (_, i) => i), width: 4, height: 3 };
  const cases: [name: string, reason: string, compute: () => Tensor][] = [
    [
      "int32",
      "dtype",
      () => tf.matMul(tf.cast(filled(3, 4), "int32"), tf.cast(filled(4, 5), "int32")),
    ],
    [
      "pixels, which stay int32 under a cast",
      "dtype",
      () =>
        tf.conv2d(tf.cast(tf.browser.fromPixels(pixels), "float32"), filled(2, 2, 3, 2), 1, "same"),
    ],
    ["an empty output", "empty", () => tf.matMul(filled(0, 4), filled(4, 5))],
    ["a slope for each pixel", "activation", () => fused(prelu(7, 6, 6))],
    [
      "a width that follows the filter's height",
      "shape",
      () => tf.conv2d(images(), filled(3, 1, 4, 2), 1, 0),
    ],
  ];
  test.each(cases)("%s", async (_, reason, compute) => {
    const expected = await read(tf.tidy(compute));
    const plugin = await install();
    expect(await read(tf.tidy(compute))).toEqual(expected);
    expect(plugin.stats).toEqual({ wgemm: 0, stock: 1, reasons: { [reason]: 1 } });
  });

  test.each([true, false])("what the forced kernel cannot, with sync %s", async (sync) => {
    const plugin = await install({ sync, kernel: "depthwise" });
    await expectAsOnCpu(product);
    await plugin.ready();
    await expectAsOnCpu(product);
    const reasons = sync ? { "not-applicable": 2 } : { compiling: 1, "not-applicable": 1 };
    expect(plugin.stats).toEqual({ wgemm: 0, stock: 2, reasons });
  });

  test("bad input meets TensorFlow.js's own errors, and leaks nothing", async () => {
    const disposed = filled(3, 4);
    disposed.dispose();
    const run = (name: string, inputs: object, attributes: object) => () =>
      tf.engine().runKernel(name, inputs as never, attributes as never);
    const conv = { x: images(), filter: filled(3, 3, 4, 1) };
    const calls = [
      () => tf.matMul(filled(3, 4), filled(5, 3)),
      () => tf.matMul(filled(2, 3, 4), filled(3, 4, 5)),
      () => tf.matMul(filled(4), filled(4, 5)),
      () => tf.matMul(disposed, filled(4, 5)),
      run("Conv2D", conv, { strides: 1, dilations: 1, pad: "wide", dataFormat: "NHWC" }),
      run("FusedDepthwiseConv2D", conv, { strides: 2, dilations: 2, pad: "same" }),
      run("_FusedMatMul", { a: filled(3, 4), b: filled(4, 5) }, { activation: "swish" }),
    ];
    const outcomes = () =>
      calls.map((call) => {
        const before = tf.backend().numDataIds();
        try {
          tf.tidy(call);
        } catch (error) {
          return [String(error), tf.backend().numDataIds() - before];
        }
        throw new Error(`${call} did not throw`);
      });
    const expected = outcomes();
    const plugin = await install();
    expect(outcomes()).toEqual(expected);
    expect(plugin.stats).toMatchObject({ wgemm: 0, stock: calls.length });
  });
});

describe("compiling", () => {
  test("by default the first result waits for no planning, and later ones run on wgemm", async () => {
    const expected = await onCpu(product);
    const plugin = await install({});
    const calls = core.calls;
    expect(await read(tf.tidy(product))).toEqual(expected);
    expect(core.calls).toBe(calls);
    await plugin.ready();
    await expectAsOnCpu(product);
    expect(plugin.stats).toEqual({ wgemm: 1, stock: 1, reasons: { compiling: 1 } });
  });

  test("a shader that does not compile leaves its problem to the stock kernel", async () => {
    const plugin = await install({ kernel: "naive" });
    await expectAsOnCpu(product);
    const compile = vi.spyOn(deviceOf(tf), "createComputePipelineAsync");
    onTestFinished(() => compile.mockRestore());
    compile.mockRejectedValue(new Error("no"));
    tf.tidy(() => void tf.matMul(filled(3, 9), filled(9, 5)));
    await plugin.ready();
    await expectAsOnCpu(() => tf.matMul(filled(3, 9), filled(9, 5)));
    expect(plugin.stats.reasons).toEqual({ compiling: 2, "compile-failed": 1 });
  });

  test("TensorFlow.js's compile-only mode dispatches nothing", async () => {
    const plugin = await install();
    const dispatch = vi.spyOn(GPUComputePassEncoder.prototype, "dispatchWorkgroups");
    onTestFinished(() => dispatch.mockRestore());
    tf.env().set("WEBGPU_ENGINE_COMPILE_ONLY", true);
    tf.tidy(() => void product());
    tf.env().set("WEBGPU_ENGINE_COMPILE_ONLY", false);
    expect(dispatch).not.toHaveBeenCalled();
    await expectAsOnCpu(product);
    expect(dispatch).toHaveBeenCalled();
    expect(plugin.stats).toEqual(onWgemm(2));
  });

  test("it follows a tuning table", async () => {
    const context = await createContext(deviceOf(tf));
    const problem = { op: "matmul", a: { shape: [3, 4] }, b: { shape: [4, 5] } } as const;
    await context.tune(problem, { seconds: 0.01 });
    const { tuning } = context;
    expect(tuning.entries).toHaveLength(1);
    for (const family of ["naive", "tiled"]) {
      const { kernel } = (await context.compile(problem, { kernel: family })).plan().run;
      await install({
        sync: true,
        tuning: { ...tuning, entries: [{ ...tuning.entries[0], kernel }] },
      });
      expect((await tf.profile(product)).kernels[0].extraInfo).toContain(`wgemm ${kernel}`);
    }
  });
});

test("tf.profile and tf.time give the GPU's time for wgemm's kernels", async () => {
  await install();
  await withoutGpuErrors(deviceOf(tf), async () => {
    const { kernels, result } = await tf.profile(() => tf.relu(product()));
    expect(kernels.map(({ name }) => name)).toEqual(["BatchMatMul", "Relu"]);
    expect(kernels[0].extraInfo).toMatch(/^wgemm \w+/);
    expect(kernels[0].kernelTimeMs).toBeGreaterThan(0);
    expect(await read(result as Tensor)).toEqual(await onCpu(() => tf.relu(product())));
    expect((await tf.time(product)).kernelMs).toBeGreaterThan(0);
  });
});

test("a warm call makes no buffer or bind group, and does not enter WebAssembly", async () => {
  const plugin = await install({ sync: true, kernel: "tiled:split=2" });
  const count = countCreations(deviceOf(tf));
  const [a, b] = [filled(8, 128), filled(128, 8)];
  const loop = () => {
    for (let i = 0; i < 150; i++) tf.tidy(() => void tf.matMul(a, b));
  };
  loop();
  await plugin.ready();
  loop();
  const [calls, tensors] = [core.calls, tf.memory().numTensors];
  expect(await count(loop)).toEqual([0, 0]);
  expect([core.calls, tf.memory().numTensors]).toEqual([calls, tensors]);
  expect(await read(tf.matMul(a, b))).toEqual(
    await onCpu(() => tf.matMul(filled(8, 128), filled(128, 8))),
  );
  expect(plugin.stats).toEqual(onWgemm(451));
});

test("a permission reaches the convolutions, and a misspelt one is refused", async () => {
  const convolve = () => fused({ filter: filled(3, 3, 4, 6), bias: filled(6), activation: "relu" });
  const expected = await onCpu(convolve);
  const plugin = await install({ sync: true, kernel: "winograd", precision: { winograd: true } });
  const { data } = await read(tf.tidy(convolve));
  expect(data).toEqual(expected.data.map((value) => expect.closeTo(value, 3)));
  expect(plugin.stats).toEqual(onWgemm(1));
  await expect(install({ precision: { vinograd: true } as never })).rejects.toThrow(/vinograd/);
});

describe("installing and restoring", () => {
  test("restore keeps pending results, and puts the stock kernels back", async () => {
    const expected = await onCpu(() => tf.matMul(filled(8, 128), filled(128, 8)));
    const plugin = await install({ sync: true, kernel: "tiled:split=2" });
    await withoutGpuErrors(deviceOf(tf), async () => {
      const pending = tf.matMul(filled(8, 128), filled(128, 8));
      plugin.restore();
      plugin.restore();
      expect(await read(pending)).toEqual(expected);
    });
    await plugin.ready();
    expect(tf.getKernel("BatchMatMul", "webgpu")).toBe(stockMatMul);
    expect(plugin.stats).toEqual(onWgemm(1));
  });

  test("restore calls off the compiles that have not begun", async () => {
    const plugin = await install({});
    const calls = core.calls;
    tf.tidy(() => void product());
    const ready = plugin.ready();
    plugin.restore();
    await ready;
    expect(core.calls).toBe(calls);
  });

  test("a second call takes the place of the first, unless it fails", async () => {
    const [first, second] = await Promise.all([install(), install()]);
    await expect(install({ tuning: {} as never })).rejects.toThrow();
    first.restore();
    await expectAsOnCpu(product);
    expect([first.stats, second.stats]).toEqual([onWgemm(0), onWgemm(1)]);
    second.restore();
    expect(tf.getKernel("BatchMatMul", "webgpu")).toBe(stockMatMul);
  });

  test("restore leaves a kernel that was registered on top of the plugin's", async () => {
    const plugin = await install();
    const theirs = { ...tf.getKernel("BatchMatMul", "webgpu") };
    tf.registerKernel(theirs);
    onTestFinished(() => tf.registerKernel(stockMatMul));
    plugin.restore();
    expect(tf.getKernel("BatchMatMul", "webgpu")).toBe(theirs);
    await expectAsOnCpu(product);
    expect(plugin.stats).toEqual(onWgemm(0));
  });

  test("it refuses other backends, other versions and bad arguments", async () => {
    await tf.setBackend("cpu");
    await expect(useWgemm(tf)).rejects.toEqual(
      wgemmError("not-applicable", /backend is "cpu"; expected "webgpu"/),
    );
    await tf.setBackend("webgpu");
    const older = Object.create(tf.backend(), { submitQueue: { value: undefined } });
    await expect(useWgemm({ ...tf, backend: () => older } as typeof tf)).rejects.toEqual(
      wgemmError("not-applicable", /lacks submitQueue; expected .* 4\.22/),
    );
    await expect(useWgemm({} as never)).rejects.toEqual(wgemmError("invalid-argument", /^tf is/));
    for (const options of [{ synch: true }, { sync: 1 }, { kernel: 1 }]) {
      await expect(useWgemm(tf, options as never)).rejects.toEqual(
        wgemmError("invalid-argument", /^options/),
      );
    }
    await expect(useWgemm(tf, { kernel: "tyled" })).rejects.toEqual(
      wgemmError("invalid-argument", /tyled.*expected/),
    );
    expect(tf.getKernel("BatchMatMul", "webgpu")).toBe(stockMatMul);
  });

  test.each(["scratch", "parameters"])(
    "%s that found no memory is not used again",
    async (name) => {
      const plugin = await install({ kernel: "naive:split=2" });
      const device = deviceOf(tf);
      const [a, b] = [filled(3, 4), filled(4, 5)];
      const expected = await onCpu(product);
      const multiply = async () => {
        const out = tf.matMul(a, b);
        return read(out).finally(() => out.dispose());
      };
      await multiply();
      await plugin.ready();
      failAllocation(device, ({ label }) => label === `wgemm ${name}`);
      device.pushErrorScope("out-of-memory");
      device.pushErrorScope("validation");
      await multiply();
      expect(await device.popErrorScope()).not.toBeNull();
      expect((await device.popErrorScope())?.message).toBe("the heap is full");
      await withoutGpuErrors(device, async () => expect(await multiply()).toEqual(expected));
      expect(plugin.stats).toEqual({ wgemm: 2, stock: 1, reasons: { compiling: 1 } });
    },
  );

  test("a lost device goes to the stock kernel, and a new backend to wgemm again", async () => {
    const plugin = await install();
    await expectAsOnCpu(product);
    const device = deviceOf(tf);
    const [a, b] = [tf.relu(filled(3, 4)), tf.relu(filled(4, 5))];
    tf.matMul(a, b);
    device.destroy();
    await device.lost;
    tf.matMul(a, b);
    await plugin.ready();
    await recreateBackend();
    await expectAsOnCpu(product);
    expect(plugin.stats).toEqual({ wgemm: 3, stock: 1, reasons: { "device-lost": 1 } });
  });

  test("a device that is lost during a compile does not hold up ready", async () => {
    const plugin = await install({});
    tf.tidy(() => void product());
    deviceOf(tf).destroy();
    await expect(plugin.ready()).resolves.toBeUndefined();
    await recreateBackend();
  });
});

// The problems whose plans are stored, with inputs and results. All are whole numbers, so exact.

/** The plans are for a device with WebGPU's default limits. A CPU's kernels compile quickest. */
export const caps = { architecture: "software" };

const values = (count, period) => Float32Array.from({ length: count }, (_, i) => (i % period) - 2);

function sum(count, term) {
  let total = 0;
  for (let i = 0; i < count; i++) total += term(i);
  return total;
}

function matrix(rows, columns, at) {
  return Array.from({ length: rows * columns }, (_, i) => at(Math.floor(i / columns), i % columns));
}

function product(m, n, k, finish = (value) => value) {
  const [a, b] = [values(m * k, 7), values(k * n, 11)];
  const at = (row, column) => sum(k, (i) => a[row * k + i] * b[i * n + column]);
  return {
    problem: { op: "matmul", a: { shape: [m, k] }, b: { shape: [k, n] } },
    inputs: { a, b },
    shape: [m, n],
    expected: matrix(m, n, (row, column) => finish(at(row, column), row * n + column, column)),
  };
}

function packed() {
  const bias = values(5, 5);
  const plain = product(3, 5, 6, (value, _, column) => Math.max(value + bias[column], 0));
  const epilogue = { bias: { shape: [5] }, activation: "relu" };
  return {
    ...plain,
    words: "matmul 3x5x6 --constant --bias --activation relu",
    problem: { ...plain.problem, constantB: true, epilogue },
    inputs: { ...plain.inputs, bias },
  };
}

function split() {
  const kernel = "gemv:split=2";
  return { ...product(2, 4, 256), words: `matmul 2x4x256 --kernel ${kernel}`, options: { kernel } };
}

function quantized() {
  const a = values(64, 7);
  const b = Uint8Array.from({ length: 4 * 2 * 16 }, (_, i) => i * 37);
  const scales = Float32Array.of(1, 2, 3, 4, 5, 6, 7, 8);
  const zeroPoints = Uint8Array.of(0x21, 0x43, 0x65, 0x87);
  const nibble = (bytes, index) => (bytes[index >> 1] >> (4 * (index & 1))) & 15;
  const weight = (index) =>
    (nibble(b, index) - nibble(zeroPoints, index >> 5)) * scales[index >> 5];
  return {
    words: "matmul 1x4x64 --bits 4 --zero-points",
    problem: {
      op: "matmul",
      a: { shape: [1, 64] },
      b: { dtype: "u8", shape: [4, 2, 16] },
      quantization: { scales: { shape: [4, 2] }, zeroPoints: { dtype: "u8", shape: [4, 1] } },
    },
    inputs: { a, b, scales, zeroPoints },
    shape: [1, 4],
    expected: matrix(1, 4, (_, column) => sum(64, (k) => a[k] * weight(column * 64 + k))),
  };
}

function convolution() {
  const [a, b] = [values(2 * 4 * 4, 7), values(3 * 2 * 3 * 3, 11)];
  const pixel = (channel, y, x) =>
    y < 0 || y > 3 || x < 0 || x > 3 ? 0 : a[channel * 16 + y * 4 + x];
  const at = (filter, position) =>
    sum(18, (tap) => {
      const y = (position >> 2) + (Math.floor(tap / 3) % 3) - 1;
      const x = (position & 3) + (tap % 3) - 1;
      return pixel(Math.floor(tap / 9), y, x) * b[filter * 18 + tap];
    });
  return {
    words: "conv2d 1x2x4x4 3x3x3 --pad 1",
    problem: {
      op: "conv2d",
      a: { shape: [1, 2, 4, 4] },
      b: { shape: [3, 2, 3, 3] },
      pads: [1, 1, 1, 1],
    },
    inputs: { a, b },
    shape: [1, 3, 4, 4],
    expected: matrix(3, 16, at),
  };
}

/** The command line has no way to say this one. */
function shared() {
  const addend = values(15, 4);
  const plain = product(3, 5, 6, (value, index) => value + addend[index]);
  const inOutput = (shape, alignment) => ({ shape, alignment, sharesOutputBuffer: true });
  return {
    ...plain,
    problem: {
      ...plain.problem,
      a: inOutput([3, 6], 256),
      epilogue: { addend: inOutput([3, 5], 16) },
    },
    inputs: { ...plain.inputs, addend },
    sharing: { a: 256, addend: 16 },
  };
}

export const cases = {
  packed: packed(),
  split: split(),
  quantized: quantized(),
  convolution: convolution(),
  shared: shared(),
};

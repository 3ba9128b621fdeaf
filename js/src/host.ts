// The core's functions on host memory.
import type { CallProblems } from "./call_history.js";
import { type Core, privateCore, pushList, sharedCore } from "./core.js";
import { checkFields, refuse, WgemmError } from "./error.js";
import { snapshot } from "./json.js";
import {
  type AnyProblem,
  dtypes,
  type FloatType,
  type Operands,
  operandSlots,
  type Problem,
  type Quantization,
  type Shape,
} from "./problem.js";
import {
  type AnyData,
  type AnyTensor,
  bytesOf,
  checkTensor,
  dtypeOf,
  type FloatArray,
  type HostInput,
  type HostTensor,
  hostTensor,
  type TensorData,
  viewAs,
} from "./tensor.js";

/** Only `verify` takes strides, which are in elements. */
export type StridedTensor<Data extends AnyData = TensorData> = HostTensor<Data> & {
  strides?: Shape | undefined;
};
export type AnyStridedTensor = AnyTensor & Pick<StridedTensor, "strides">;

/** A WebAssembly memory never shrinks, so more than this goes to an instance that is dropped. */
const MAX_SHARED_BYTES = 8 << 20;

/** Where in the core's memory each tensor's data is; left out where only its shape matters. */
function sendTensors(core: Core, tensors: Operands<AnyStridedTensor>, at: Operands<number> = {}) {
  const numbers: number[] = [];
  for (const slot of operandSlots) {
    const tensor = tensors[slot];
    numbers.push(tensor ? 1 : 0);
    if (!tensor) continue;
    numbers.push(dtypes.indexOf(dtypeOf(slot, tensor)));
    numbers.push(at[slot] ?? 0, at[slot] ? tensor.data.byteLength : 0);
    pushList(numbers, slot, "shape", tensor.shape);
    pushList(numbers, slot, "strides", tensor.strides);
  }
  core.sendNumbers(numbers);
}

/** A checked copy. An async call takes it at once, as the caller may then change the original. */
function snapshotTensor(field: string, tensor: AnyStridedTensor): AnyStridedTensor {
  checkTensor(field, tensor);
  const { data, shape, strides } = tensor;
  const layout = { shape: [...shape], strides: Array.isArray(strides) ? [...strides] : strides };
  try {
    // Not by `data.slice()`, which on one of Node's Buffers makes no copy.
    const { buffer } = bytesOf(data).slice();
    const dtype = dtypeOf(field, tensor);
    return { data: viewAs(dtype, buffer, data), dtype, ...layout };
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    throw new WgemmError("out-of-memory", `no memory for a copy of ${field}`, { cause });
  }
}

/** Runs `body` while the core holds a copy of the tensors. */
async function withTensors<T>(tensors: Operands<AnyStridedTensor>, body: (core: Core) => T) {
  let total = 0;
  for (const tensor of Object.values(tensors)) total += tensor?.data.byteLength ?? 0;
  const core = await (total > MAX_SHARED_BYTES ? privateCore() : sharedCore());
  const addresses: Operands<number> = {};
  try {
    for (const slot of operandSlots) {
      const data = tensors[slot]?.data;
      if (!data) continue;
      const address = total < 2 ** 32 ? core.exports.malloc(data.byteLength) >>> 0 : 0;
      if (!address) throw new WgemmError("out-of-memory", `WebAssembly cannot hold ${total} bytes`);
      addresses[slot] = address;
      core.bytes(address, data.byteLength).set(bytesOf(data));
    }
    sendTensors(core, tensors, addresses);
    return body(core);
  } finally {
    for (const address of Object.values(addresses)) core.exports.free(address ?? 0);
  }
}

/** `settings` with its tensors filled in from the operands, and with M and the batch varying. */
export function describeOperands(
  core: Core,
  settings: object,
  operands: Operands<AnyTensor>,
  maxBufferSize: number,
): CallProblems {
  sendTensors(core, operands);
  return core.exchange(settings, () => core.exports.hostDescribe(maxBufferSize));
}

export interface Verification {
  passed: boolean;
  checked: number;
  /** Outputs that are further off than the documented bound. */
  failures: number;
  /** Outputs that differ at all from the reference, once rounded. */
  inexact: number;
  maxError: number;
  maxErrorOverBound: number;
  /** The output that is worst against its bound, by its position in row-major order. */
  worstIndex: number;
  worstValue: number;
  worstReference: number;
}

/** A problem whose tensors may be left out. */
export type Settings<P = Problem> = P extends AnyProblem ? Partial<P> & Pick<P, "op"> : never;

/**
 * Compares `operands.out` with the problem computed directly in float64. Types, shapes and strides
 * are taken from the operands, and b is never packed. With `samples` above 0, only that many
 * outputs are checked: the corners, and the same scattered ones on every call.
 */
export async function verify(
  problem: Settings<AnyProblem>,
  operands: Operands<AnyStridedTensor>,
  samples = 0,
): Promise<Verification> {
  checkFields("operands", operands, operandSlots);
  const copies: Operands<AnyStridedTensor> = {};
  for (const slot of operandSlots) {
    if (operands[slot]) copies[slot] = snapshotTensor(slot, operands[slot]);
  }
  return verifyInPlace(snapshot("problem", problem), copies, samples);
}

/** `verify`, for arguments that are sound and that nobody will change. */
export async function verifyInPlace(
  problem: Settings<AnyProblem>,
  operands: Operands<AnyStridedTensor>,
  samples: number,
): Promise<Verification> {
  if (samples !== samples >>> 0) refuse("samples", samples, "a whole number below 2^32");
  return withTensors(operands, (core) => {
    core.sendJson(problem);
    core.check(core.exports.hostVerify(samples));
    return JSON.parse(core.text(), (_, value) => (typeof value === "string" ? +value : value));
  });
}

/** Options that may ask for 2 bits are a `QuantizeOptions<2 | 4 | 8>`. */
export interface QuantizeOptions<Bits extends 2 | 4 | 8 = 4 | 8> {
  /** Defaults to 4. */
  bits?: Bits;
  /** A power of two from 16 to 256. Defaults to 32. */
  blockSize?: number;
  /** Fits each block's range, not just its magnitude. */
  zeroPoints?: boolean;
  /** The weights are [N, K], as PyTorch keeps them, not [K, N]. */
  transposed?: boolean;
  /** Defaults to the weights'. */
  scaleDType?: FloatType | "bf16";
}

/** For `context.matmul(a, b, { quantization })`. */
export interface QuantizedWeights<Bits extends 2 | 4 | 8 = 4 | 8> {
  b: HostTensor<Uint8Array>;
  quantization: Quantization<HostInput> & { bits: Bits; blockSize: number };
}

/** Rounds each weight to the nearest code, in the layout of ONNX Runtime's MatMulNBits. */
export async function quantize<Bits extends 2 | 4 | 8 = 4 | 8>(
  weights: HostInput<FloatArray>,
  options: QuantizeOptions<Bits> = {},
): Promise<QuantizedWeights<Bits | 4 | 8>> {
  const copy = snapshotTensor("weights", weights);
  const settings = snapshot("options", options);
  return withTensors({ b: copy }, (core) => {
    core.sendJson(settings);
    core.check(core.exports.hostQuantize());
    const reply = core.numbers();
    const readArray = (): HostTensor => {
      const dtype = reply.name(dtypes);
      const { buffer } = core.bytes(reply.number(), reply.number()).slice();
      return hostTensor(dtype, buffer, reply.numbers(), copy.data) as HostTensor;
    };
    const bits = reply.number() as Bits;
    const blockSize = reply.number();
    const b = readArray() as HostTensor<Uint8Array>;
    const scales = readArray();
    const zeroPoints = reply.number() ? { zeroPoints: readArray() } : {};
    return { b, quantization: { bits, blockSize, scales, ...zeroPoints } };
  });
}

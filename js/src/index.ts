/// <reference lib="esnext.disposable" preserve="true" />

/**
 * Matrix multiplication, convolution and attention for WebGPU.
 *
 * ```ts
 * const context = await createContext(device, { adapter });
 * const c = await context.matmul({ data: a, shape: [m, k] }, { data: b, shape: [k, n] });
 *
 * const op = await context.compile(problem); // slow, once
 * const bound = op.bind({ a, b, out }); // cheap, for each size
 * bound.encode(pass); // free, as often as you like
 * ```
 *
 * @module
 */

export type { BoundOp, ResizableOp } from "./bound_op.js";
export type {
  AttentionOptions,
  Conv1dOptions,
  Conv2dOptions,
  ConvTransposeOptions,
  HostResult,
  MatmulIntegerOptions,
  MatmulOptions,
} from "./call_options.js";
export type { CompileAllOptions, CompileJob, CompileOptions, CompileProgress } from "./compile.js";
export { type Context, type ContextOptions, createContext } from "./context.js";
export { type RequestDeviceOptions, recommendedRequest, requestDevice } from "./device.js";
export { type ErrorCode, WgemmError } from "./error.js";
export { fromBf16, fromF16, toBf16, toF16 } from "./f16.js";
export { type Gguf, readGguf } from "./gguf.js";
export type { GgufValue } from "./gguf_header.js";
export type { GgufSource } from "./gguf_source.js";
export type { GgufTensor } from "./gguf_tensor.js";
export {
  type QuantizedWeights,
  type QuantizeOptions,
  quantize,
  type Settings,
  type StridedTensor,
  type Verification,
  verify,
} from "./host.js";
export type { Measurement, MeasureOptions } from "./measure.js";
export type { Op } from "./op.js";
export type { BindOperands, BufferView, Operand, PackedWeights } from "./operands.js";
export type {
  Binding,
  DeviceCaps,
  Dispatch,
  Failure,
  Limits,
  MatrixConfig,
  Options,
  Placement,
  Plan,
  Resources,
  Shader,
  Sizes,
  Stage,
  Verdict,
} from "./plan.js";
export { createPlanner, type Planner } from "./planner.js";
export {
  type Activation,
  type AnyProblem,
  type Attention,
  type BlockFormat,
  type BoundOperands,
  type Conv1d,
  type Conv2d,
  type ConvTranspose,
  type Dim,
  type DType,
  type Epilogue,
  type FilterLayout,
  type FloatType,
  type Gating,
  type IntegerQuantization,
  type Layout,
  lengthUpTo,
  type Matmul,
  type Operands,
  type Output,
  type Padding,
  type Precision,
  type Problem,
  type Quantization,
  type Shape,
  type Slot,
  type Tensor,
  upTo,
} from "./problem.js";
export { clearTuning, loadTuning, saveTuning } from "./storage.js";
export type { Peaks, Rung, Sweep, SweepOptions } from "./sweep.js";
export type {
  F16Array,
  FloatArray,
  HostInput,
  HostTensor,
  TensorData,
  TypedTensor,
} from "./tensor.js";
export type { Trial, Tuned, TuneOptions, TuneProgress } from "./tune.js";
export {
  type Calibration,
  mergeTuning,
  parseTuning,
  type TuningEntry,
  type TuningTable,
} from "./tuning.js";
export { onWarning, type WarningHandler } from "./warning.js";

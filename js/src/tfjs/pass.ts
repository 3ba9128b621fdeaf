// Records into the backend's compute pass, by the rules of its own `recordAndSubmit`.
import type { BoundOp } from "../bound_op.js";
import type { Backend, Library, TensorInfo } from "./internals.js";

/** Submits what the backend has recorded, if anything. */
export function flush(backend: Backend): void {
  if (!backend.commandEncoder) return;
  backend.endComputePassEncoder();
  backend.submitQueue();
}

export function record(tf: Library, backend: Backend, bound: BoundOp, tensors: TensorInfo[]): void {
  const env = tf.env();
  if (env.get("WEBGPU_ENGINE_COMPILE_ONLY")) return;
  for (const { dataId } of tensors) backend.commandQueueOwnedIds.add(dataId);
  backend.ensureCommandEncoderReady();
  const encoder = backend.commandEncoder as GPUCommandEncoder;
  const timers = backend.activeTimers;
  if (timers && backend.supportTimestampQuery) {
    backend.endComputePassEncoder();
    backend.querySet ??= backend.device.createQuerySet({ type: "timestamp", count: 2 });
    const { querySet } = backend;
    backend.computePassEncoder = encoder.beginComputePass({
      timestampWrites: { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 },
    });
  }
  backend.computePassEncoder ??= encoder.beginComputePass();
  bound.encode(backend.computePassEncoder);
  // A split product counts as one, as more submits would cost the host more than the stock kernel.
  backend.dispatchCountInPass++;
  if (timers) {
    backend.endComputePassEncoder();
    timers.push({ name: `wgemm ${bound.kernel}`, query: backend.getQueryTime() });
  } else if (backend.dispatchCountInPass >= Number(env.get("WEBGPU_DEFERRED_SUBMIT_BATCH_SIZE"))) {
    flush(backend);
  }
}

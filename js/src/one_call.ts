// One call on host memory: upload, compile, run, wait and read back.

import type { HostResult } from "./call_options.js";
import type { Compiler, Request } from "./compiler.js";
import type { WgemmError } from "./error.js";
import { Usage } from "./gpu.js";
import type { Sizes } from "./plan.js";
import type { Planner } from "./planner.js";
import { type Operands, operandSlots } from "./problem.js";
import { bindStage, type SlotBuffers } from "./stage.js";
import { type AnyData, type AnyTensor, bytesOf, elementCount, hostTensor } from "./tensor.js";
import { Buffers, readBack, runAndStage } from "./transfer.js";

function uploadParts({ data, shape: [n = 0] }: AnyTensor, rows: number, buffers: Buffers) {
  const size = (data.byteLength / n) * rows;
  return Array.from({ length: Math.ceil(n / rows) }, (_, part) =>
    buffers.upload("b", bytesOf(data).subarray(part * size, (part + 1) * size)),
  );
}

/** All that it needs of `tensors` is read before it first waits. */
export async function runOnHost(
  compiler: Compiler,
  request: Request,
  tensors: Operands<AnyTensor>,
): Promise<HostResult<AnyData>> {
  const { gpu } = compiler;
  const { device } = gpu;
  const like = ((tensors.a ?? tensors.q) as AnyTensor).data;
  const sizes: Operands<Sizes> = {};
  for (const slot of operandSlots)
    sizes[slot] = tensors[slot] && { shape: [...tensors[slot].shape] };

  const buffers = new Buffers(device);
  const slots: SlotBuffers = {};
  const rows = request.problem.op === "matmul" && request.problem.rowsPerBuffer;
  const upload = () => {
    for (const slot of operandSlots) {
      const tensor = tensors[slot];
      if (tensor && slot === "b" && rows) slots.parts = uploadParts(tensor, rows, buffers);
      else if (tensor) slots[slot] = buffers.upload(slot, tensor.data);
    }
  };
  let uploadError: Promise<WgemmError | undefined> | undefined;
  // The upload follows the first plan, which refuses what no buffer could hold.
  const planAndUpload = (planner: Planner) => {
    const plan = planner.plan(sizes);
    uploadError ??= gpu.capture(upload).error;
    return plan;
  };
  try {
    // A plan holds only the shaders that these sizes dispatch.
    const { chosen, pipelines } = await compiler.compileSome(request, planAndUpload);
    const { kernel, outBytes, outDType, outShape } = chosen.run;
    const error = await uploadError;
    gpu.throwIfLost();
    if (error) throw error;
    const staging = await gpu.checked(() => {
      slots.out = buffers.create("out", outBytes, Usage.STORAGE | Usage.COPY_SRC);
      const bound = buffers.keep(bindStage(device, chosen.run, pipelines, slots));
      return runAndStage(device, bound, slots.out, buffers);
    });
    const elementBytes = outDType === "f32" || outDType === "i32" ? 4 : 2;
    const bytes = await readBack(gpu, staging, elementCount(outShape) * elementBytes);
    return { ...hostTensor(outDType, bytes, outShape, like), kernel };
  } finally {
    buffers.destroy();
  }
}

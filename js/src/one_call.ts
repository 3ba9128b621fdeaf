// One call on host memory: compile, upload, run, wait and read back.
import { bindStage, type SlotBuffers } from "./bound_op.js";
import type { HostResult } from "./call_options.js";
import type { Compiler } from "./compiler.js";
import { Usage } from "./gpu.js";
import type { Options } from "./plan.js";
import { type Operands, operandSlots, type Problem } from "./problem.js";
import { checkDense, elementCount, type HostTensor, type TensorData, viewAs } from "./tensor.js";
import { Buffers, readBack, runAndStage } from "./transfer.js";

export async function runOnHost(
  compiler: Compiler,
  problem: Problem,
  options: Options,
  tensors: Operands<HostTensor> & { a: HostTensor },
): Promise<HostResult<TensorData>> {
  const { gpu } = compiler;
  const { device } = gpu;
  // A plan holds only the shaders that these sizes dispatch.
  const [{ run }, pipelines] = await compiler.compileSome(problem, options, (planner) =>
    planner.plan(tensors),
  );
  const { kernel, outBytes, outDType, outShape } = run;
  const buffers = new Buffers(device);
  try {
    const staging = await gpu.checked(() => {
      const out = buffers.create("out", outBytes, Usage.STORAGE | Usage.COPY_SRC);
      const slots: SlotBuffers = { out };
      for (const slot of operandSlots) {
        const tensor = tensors[slot];
        if (!tensor) continue;
        checkDense(slot, tensor); // Again, as the array may have been transferred in the meantime.
        slots[slot] = buffers.upload(slot, tensor.data);
      }
      const bound = buffers.keep(bindStage(device, run, pipelines, slots));
      return runAndStage(device, bound, out, buffers);
    });
    const bytes = await readBack(
      gpu,
      staging,
      elementCount(outShape) * (outDType === "f32" ? 4 : 2),
    );
    return { data: viewAs(outDType, bytes, tensors.a.data), shape: outShape, kernel };
  } finally {
    buffers.destroy();
  }
}

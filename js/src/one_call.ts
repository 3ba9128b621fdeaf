// One call on host memory: upload, run, wait and read back.
import type { HostResult } from "./call_options.js";
import { type Gpu, Usage } from "./gpu.js";
import type { BufferView, Op } from "./op.js";
import { type Operands, operandSlots } from "./problem.js";
import { elementCount, type HostTensor, type TensorData, viewAs } from "./tensor.js";
import { Buffers, readBack, runAndStage } from "./transfer.js";

export async function runOnHost(
  gpu: Gpu,
  op: Op,
  tensors: Operands<HostTensor> & { a: HostTensor },
): Promise<HostResult<TensorData>> {
  const { device } = gpu;
  const { outBytes, outDType, outShape } = op.planner.measure(tensors);
  const buffers = new Buffers(device);
  try {
    const { kernel, staging } = await gpu.checked(() => {
      const out = buffers.create("out", outBytes, Usage.STORAGE | Usage.COPY_SRC);
      const views: Operands<BufferView> = { out: { buffer: out } };
      for (const slot of operandSlots) {
        const tensor = tensors[slot];
        if (tensor)
          views[slot] = { buffer: buffers.upload(slot, tensor.data), shape: tensor.shape };
      }
      const bound = buffers.keep(op.bind(views));
      return { kernel: bound.kernel, staging: runAndStage(device, bound, out, buffers) };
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

// From one shader to its pipeline.
import type { Pipeline } from "./bound_op.js";
import { type Gpu, STAGE_COMPUTE } from "./gpu.js";
import type { Failure, Shader } from "./plan.js";

/** The compiler's own words, where a pipeline's error would say only that its module is bad. */
async function firstError(module: GPUShaderModule): Promise<string | undefined> {
  const info = await module.getCompilationInfo().catch(() => undefined);
  const error = info?.messages.find(({ type }) => type === "error");
  return error && `line ${error.lineNum}: ${error.message}`;
}

/** Gives a `Failure` if the shader is at fault, and throws if the device is. */
export async function compilePipeline(gpu: Gpu, shader: Shader): Promise<Pipeline | Failure> {
  const { device } = gpu;
  const { label, source, bindings, needs } = shader;
  const captured = gpu.capture(() => {
    const module = device.createShaderModule({ label, code: source });
    const layout = device.createBindGroupLayout({
      label,
      entries: bindings.map((type, binding) => ({
        binding,
        visibility: STAGE_COMPUTE,
        buffer: { type },
      })),
    });
    return device
      .createComputePipelineAsync({
        label,
        layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
        compute: { module, entryPoint: "main" },
      })
      .then(
        (pipeline): Pipeline => ({ pipeline, layout }),
        async (error: Error): Promise<Failure> => {
          return { needs, message: (await firstError(module)) ?? error.message };
        },
      );
  });
  const [result, error] = await Promise.all([captured.value, captured.error]);
  gpu.throwIfLost();
  if (error?.code === "out-of-memory") throw error;
  return error && "pipeline" in result ? { needs, message: error.message } : result;
}

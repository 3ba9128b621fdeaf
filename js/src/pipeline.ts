// From one shader to its pipeline.
import type { WgemmError } from "./error.js";
import { type Gpu, STAGE_COMPUTE } from "./gpu.js";
import type { Failure, Shader } from "./plan.js";

export interface Pipeline {
  pipeline: GPUComputePipeline;
  layout: GPUBindGroupLayout;
}

/** The compiler's own words, where a pipeline's error would say only that its module is bad. */
async function firstError(module: GPUShaderModule): Promise<string | undefined> {
  const info = await module.getCompilationInfo().catch(() => undefined);
  const error = info?.messages.find(({ type }) => type === "error");
  return error && `line ${error.lineNum}: ${error.message}`;
}

function partsOf(device: GPUDevice, { label, source, bindings }: Shader) {
  const module = device.createShaderModule({ label, code: source });
  const layout = device.createBindGroupLayout({
    label,
    entries: bindings.map((type, binding) => ({
      binding,
      visibility: STAGE_COMPUTE,
      // With a dynamic offset, one bind group serves the parameters of every size.
      buffer: { type, hasDynamicOffset: binding === 0 && type === "uniform" },
    })),
  });
  const descriptor = {
    label,
    layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
    compute: { module, entryPoint: "main" },
  };
  return { module, layout, descriptor };
}

async function verdictOn(
  gpu: Gpu,
  { needs }: Shader,
  compiling: Pipeline | Promise<Pipeline | Failure>,
  captured: Promise<WgemmError | undefined>,
): Promise<Pipeline | Failure> {
  const [result, error] = await Promise.all([compiling, captured]);
  gpu.throwIfLost();
  if (error?.code === "out-of-memory") throw error;
  return error && "pipeline" in result ? { needs, message: error.message } : result;
}

/** Gives a `Failure` if the shader is at fault, and throws if the device is. */
export async function compilePipeline(gpu: Gpu, shader: Shader): Promise<Pipeline | Failure> {
  const { value, error } = gpu.capture(() => {
    const { module, layout, descriptor } = partsOf(gpu.device, shader);
    return gpu.device.createComputePipelineAsync(descriptor).then(
      (pipeline): Pipeline => ({ pipeline, layout }),
      async ({ message }: Error): Promise<Failure> => {
        return { needs: shader.needs, message: (await firstError(module)) ?? message };
      },
    );
  });
  return verdictOn(gpu, shader, value, error);
}

/** WebGPU gives the pipeline at once, and says only later whether it is valid. */
export function compilePipelineNow(gpu: Gpu, shader: Shader) {
  const { value, error } = gpu.capture((): Pipeline => {
    const { layout, descriptor } = partsOf(gpu.device, shader);
    return { pipeline: gpu.device.createComputePipeline(descriptor), layout };
  });
  return { pipeline: value, verdict: verdictOn(gpu, shader, value, error) };
}

// The decoder's own kernels: all that is neither a product nor attention.
import type { Command } from "./gpu.ts";
import { BLOCK, EPSILON, type Model } from "./model.ts";
import argmax from "./shaders/argmax.wgsl";
import common from "./shaders/common.wgsl";
import embedF16 from "./shaders/embed_f16.wgsl";
import embedQ4 from "./shaders/embed_q4.wgsl";
import norm from "./shaders/norm.wgsl";
import rope from "./shaders/rope.wgsl";
import shortlist from "./shaders/shortlist.wgsl";
import swiglu from "./shaders/swiglu.wgsl";

/** As in common.wgsl. */
const LANES = 256;
export const workgroupsFor = (threads: number) => Math.ceil(threads / LANES);

/** Binds buffers, in the order of the shader's bindings, for a grid of workgroups. */
export type Kernel = (buffers: (GPUBuffer | GPUBufferBinding)[], x: number, y?: number) => Command;

function kernelOf(device: GPUDevice, pipeline: GPUComputePipeline): Kernel {
  const layout = pipeline.getBindGroupLayout(0);
  return (buffers, x, y = 1) => {
    const entries = buffers.map((buffer, binding) => ({
      binding,
      resource: "buffer" in buffer ? buffer : { buffer },
    }));
    const bindGroup = device.createBindGroup({ layout, entries });
    return {
      encode(pass) {
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, bindGroup);
        pass.dispatchWorkgroups(x, y);
      },
    };
  };
}

export type Kernels = Record<"embed" | "norm" | "rope" | "swiglu" | "shortlist" | "argmax", Kernel>;

export async function compileKernels(device: GPUDevice, model: Model): Promise<Kernels> {
  const sizes = {
    WIDTH: model.width,
    HIDDEN: model.hidden,
    HEADS: model.heads,
    KV_HEADS: model.kvHeads,
    HEAD_SIZE: model.headSize,
    CONTEXT: model.context,
    BLOCK,
  };
  // Not overrides, as those cannot size a thread's array.
  const constants = [
    ...Object.entries(sizes).map(([name, size]) => `const ${name} = ${size}u;\n`),
    `const EPSILON = ${EPSILON};\n`,
  ].join("");
  async function compile(label: keyof Kernels, source: string) {
    const module = device.createShaderModule({ label, code: constants + common + source });
    const compute = { module };
    const pipeline = await device.createComputePipelineAsync({ label, layout: "auto", compute });
    return [label, kernelOf(device, pipeline)];
  }
  const compiled = await Promise.all([
    compile("embed", model.format === "q4" ? embedQ4 : embedF16),
    compile("norm", norm),
    compile("rope", rope),
    compile("swiglu", swiglu),
    compile("shortlist", shortlist),
    compile("argmax", argmax),
  ]);
  return Object.fromEntries(compiled);
}

// What to tell a visitor who lacks WebGPU or one of its features.
import type { Obstacle } from "./use_gpu.ts";

interface Advice {
  title: string;
  steps: string[];
}

export const obstacles: Record<Obstacle, Advice> = {
  insecure: {
    title: "WebGPU needs a secure page",
    steps: ["Open this page over https, or from localhost."],
  },
  "no-webgpu": {
    title: "This browser has no WebGPU",
    steps: [
      "Update it, or use a current Chrome, Edge, Firefox or Safari.",
      "In Firefox, set dom.webgpu.enabled in about:config, and restart.",
      "In Chrome or Edge, turn on chrome://flags/#enable-unsafe-webgpu, and restart.",
    ],
  },
  "no-adapter": {
    title: "WebGPU found no GPU that it may use",
    steps: [
      "Turn on graphics acceleration in the browser's settings, and update the GPU's driver.",
      "In Chrome on Linux, turn on #enable-unsafe-webgpu and #enable-vulkan in chrome://flags.",
      "The reason is in chrome://gpu, or in Firefox's about:support.",
    ],
  },
  failed: {
    title: "wgemm could not start",
    steps: ["It needs WebAssembly, which a browser's strictest security mode may turn off."],
  },
};

export const features = [
  {
    name: "shader-f16",
    label: "f16",
    use: "Shaders read and write f16 directly.",
    without:
      "f16 still works, packed two to a word. For NVIDIA on Linux, start Chrome with " +
      "--enable-dawn-features=vulkan_enable_f16_on_nvidia.",
  },
  {
    name: "subgroups",
    label: "Subgroups",
    use: "Threads exchange values without workgroup memory.",
    without: "Kernels use workgroup memory in their place. Try a current Chrome or Edge.",
  },
  {
    name: "subgroup-matrix",
    draftName: "chromium-experimental-subgroup-matrix",
    label: "Tensor cores",
    use: "Subgroup matrices multiply on the GPU's matrix units.",
    without:
      "The tiled kernels run in their place. If the GPU has them, turn on " +
      "chrome://flags/#enable-unsafe-webgpu in Chrome or Edge.",
  },
  {
    name: "timestamp-query",
    label: "GPU timer",
    use: "Kernels are timed by the GPU's own clock.",
    without: "Times come from the page's clock, and are coarser. Try a current browser.",
  },
];

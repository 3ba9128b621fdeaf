// Every engine that the suite can time, in the order of their turns.

export interface Entry {
  name: string;
  title: string;
  role: "wgemm" | "set-up" | "vendor" | "peer";
  host: "node" | "python" | "program";
  /** Its part of the processes that prepare side by side. */
  share: number;
}

export const roster: readonly Entry[] = [
  { name: "wgemm", title: "wgemm", role: "wgemm", host: "node", share: 3 },
  { name: "pytorch", title: "cuBLAS, cuDNN", role: "vendor", host: "python", share: 0 },
  { name: "onnxruntime", title: "ONNX Runtime", role: "peer", host: "node", share: 2 },
  { name: "tfjs", title: "TensorFlow.js", role: "peer", host: "node", share: 1 },
  { name: "jax", title: "jax-js", role: "peer", host: "node", share: 2 },
  { name: "cpp-wgpu", title: "C++, wgpu-native", role: "set-up", host: "program", share: 1 },
  { name: "default-limits", title: "Node, default limits", role: "set-up", host: "node", share: 2 },
  { name: "varying", title: "M or batch varies", role: "set-up", host: "node", share: 4 },
  { name: "cpp-dawn", title: "C++, Dawn", role: "set-up", host: "program", share: 1 },
  { name: "untuned", title: "No tuning table", role: "set-up", host: "node", share: 2 },
];

/** Release 0.1 said `stock`, in `--engine` and in saved results. */
export const currentName = (name: string) => (name === "stock" ? "default-limits" : name);

export const withRole = (...roles: Entry["role"][]) =>
  roster.filter(({ role }) => roles.includes(role));

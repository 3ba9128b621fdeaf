// Every engine that the suite can time, in the order of their turns.

/** One program, with two sets of features. */
export const browsers = {
  chromium: "Chromium",
  "chromium-experimental": "Chromium, experimental",
} as const;

export type Browser = keyof typeof browsers;

export interface Entry {
  /** In a browser it is BROWSER:ENGINE. */
  name: string;
  title: string;
  role: "wgemm" | "set-up" | "vendor" | "peer" | "baseline";
  host: "node" | "python" | "program" | Browser;
  /** Its part of the processes that prepare side by side. */
  share: number;
  /** It measures the GPU as it opens. */
  opensAlone?: boolean;
}

function inChromium(host: Browser): Entry[] {
  return [
    { name: `${host}:wgemm`, title: "wgemm", role: "wgemm", host, share: 3 },
    { name: `${host}:onnxruntime`, title: "ONNX Runtime Web", role: "peer", host, share: 2 },
    { name: `${host}:tfjs`, title: "TensorFlow.js", role: "peer", host, share: 1 },
    { name: `${host}:unfused`, title: "Unfused", role: "baseline", host, share: 2 },
  ];
}

export const roster: readonly Entry[] = [
  { name: "wgemm", title: "wgemm", role: "wgemm", host: "node", share: 3 },
  { name: "pytorch", title: "cuBLAS, cuDNN", role: "vendor", host: "python", share: 0 },
  { name: "onnxruntime", title: "ONNX Runtime", role: "peer", host: "node", share: 2 },
  { name: "tfjs", title: "TensorFlow.js", role: "peer", host: "node", share: 1 },
  { name: "jax", title: "jax-js", role: "peer", host: "node", share: 2 },
  { name: "unfused", title: "Unfused", role: "baseline", host: "node", share: 2 },
  { name: "cpp-wgpu", title: "C++, wgpu-native", role: "set-up", host: "program", share: 1 },
  { name: "default-limits", title: "Node, default limits", role: "set-up", host: "node", share: 2 },
  { name: "varying", title: "M or batch varies", role: "set-up", host: "node", share: 4 },
  { name: "cpp-dawn", title: "C++, Dawn", role: "set-up", host: "program", share: 1 },
  { name: "untuned", title: "No tuning table", role: "set-up", host: "node", share: 2 },
  ...inChromium("chromium"),
  {
    name: "chromium:calibrated",
    title: "wgemm, after calibration",
    role: "set-up",
    host: "chromium",
    share: 0,
    opensAlone: true,
  },
  ...inChromium("chromium-experimental"),
];

export const productEngines = roster.filter(({ role }) => role !== "baseline");
export const attentionEngines = roster.filter(({ name }) =>
  /(^|:)(wgemm|pytorch|onnxruntime|unfused)$/.test(name),
);
export const weightsEngines = roster.filter(({ name }) =>
  ["wgemm", "pytorch", "chromium:wgemm"].includes(name),
);

/** Release 0.1 said `stock`, in `--engine` and in saved results. */
export const currentName = (name: string) => (name === "stock" ? "default-limits" : name);

export const isBrowser = (host: string): host is Browser => Object.hasOwn(browsers, host);

/** Of those outside a browser. */
export const withRole = (...roles: Entry["role"][]) =>
  roster.filter(({ role, host }) => roles.includes(role) && !isBrowser(host));

export const inBrowser = (browser: Browser, ...roles: Entry["role"][]) =>
  roster.filter(({ role, host }) => roles.includes(role) && host === browser);

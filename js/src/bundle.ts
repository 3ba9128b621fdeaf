// All that dist/wgemm.js holds. The plugin is in it, so that this one file is the whole package.
export * from "./index.js";
export { useWgemm } from "./tfjs/index.js";

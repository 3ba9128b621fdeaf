import { resolve } from "node:path";

/** These sources run as a bundle in js/build/vendors. */
const root = resolve(import.meta.dirname, "../../..");

export const workerPath = resolve(import.meta.dirname, "worker.mjs");
export const wgemmPath = resolve(root, "build/native/wgemm");
export const problemsPath = resolve(root, "tests/vendors/problems.txt");
export const manualPath = resolve(root, "docs/vendors.md");
export const dawnPackagePath = resolve(root, "js/node_modules/webgpu/package.json");
/** What scripts/vendors.sh has unpacked and built. */
export const cachePath = resolve(root, ".cache/vendors");

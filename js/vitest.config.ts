import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const built = (file: string) => fileURLToPath(new URL(`dist/${file}`, import.meta.url));

export default defineConfig({
  // The tests run what is published.
  resolve: { alias: { "wgemm/tfjs": built("tfjs.js"), wgemm: built("wgemm.js") } },
  test: {
    include: ["test/*.test.ts"],
    server: { deps: { external: [/dist\/(wgemm|tfjs)\.js$/] } },
    // A process for each file, as lavapipe's subgroup size is fixed for a process.
    pool: "forks",
    maxWorkers: "100%",
    // Node 22 has Float16Array behind a flag.
    execArgv: ["--expose-gc", "--js-float16array"],
    testTimeout: 180_000,
    hookTimeout: 60_000,
  },
});

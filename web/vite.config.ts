import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  // Relative links, so that the page works from any folder of any host.
  base: "./",
  // The page and the tests see what is published, and nothing else.
  resolve: { alias: { wgemm: fileURLToPath(new URL("../js/dist/wgemm.js", import.meta.url)) } },
  build: {
    chunkSizeWarningLimit: 800,
    assetsInlineLimit: 0,
    license: { fileName: "licenses.txt" },
  },
  test: {
    include: ["test/*.test.ts"],
    maxWorkers: "100%",
    // Firefox looks at its GPU ten times a second, so a job there is mostly waiting.
    maxConcurrency: 8,
    testTimeout: 600_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000 } },
  },
});

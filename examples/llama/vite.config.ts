import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  // Relative links, so that the page works from any folder of any host.
  base: "./",
  // Outside this repository, install the package wgemm instead.
  resolve: { alias: { wgemm: fileURLToPath(new URL("../../js/dist/wgemm.js", import.meta.url)) } },
  build: { outDir: "dist/page", chunkSizeWarningLimit: 1000 },
  test: {
    include: ["test/*.test.ts"],
    server: { deps: { external: [/dist\/wgemm\.js$/] } },
    testTimeout: 600_000,
    hookTimeout: 120_000,
  },
});

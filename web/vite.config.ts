import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import manifest from "../js/package.json" with { type: "json" };
import { readCorpus } from "../js/test/node/corpus_files.ts";

const smokeCases = readCorpus(new URL("../tests/corpus/", import.meta.url)).filter(
  ({ smoke }) => smoke,
);
// Many commits share a version. Outside a checkout this is empty.
const git = spawnSync("git", ["rev-parse", "--short", "HEAD"], {
  cwd: import.meta.dirname,
  encoding: "utf8",
});
const commit = git.status === 0 ? git.stdout.trim() : "";

export default defineConfig({
  // Relative links, so that the page works from any folder of any host.
  base: "./",
  // The page and the tests see what is published, and nothing else.
  resolve: { alias: { wgemm: fileURLToPath(new URL("../js/dist/wgemm.js", import.meta.url)) } },
  define: {
    SMOKE_CASES: JSON.stringify(smokeCases),
    WGEMM_BUILD: JSON.stringify({ version: manifest.version, commit }),
  },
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

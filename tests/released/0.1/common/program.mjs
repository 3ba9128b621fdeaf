// Runs the program that WGEMM_PROGRAM names, in a new folder that is also its cache.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const folder = mkdtempSync(join(tmpdir(), "wgemm-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export const pathOf = (name) => join(folder, name);
export const read = (name) => readFileSync(pathOf(name));
export const write = (name, contents) => writeFileSync(pathOf(name), contents);

/** `line` is split at its spaces. Later releases may warn, so standard error may hold anything. */
export function wgemm(line, { status = 0, env = {} } = {}) {
  const result = spawnSync(process.env.WGEMM_PROGRAM, line.split(" ").filter(Boolean), {
    cwd: folder,
    env: { ...process.env, XDG_CACHE_HOME: folder, ...env },
    encoding: "utf8",
    maxBuffer: 1 << 26,
  });
  assert.ifError(result.error);
  assert.equal(
    result.status,
    status,
    `wgemm ${line} ended with ${result.status}\n${result.stderr}`,
  );
  return result;
}

export const json = (line, options) => JSON.parse(wgemm(`${line} --json`, options).stdout);

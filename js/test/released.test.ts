// Runs what tests/released holds for Node: the TypeScript client, command lines, tables and plans.
import { execFile } from "node:child_process";
import { readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, describe, test } from "vitest";
import { installWithTestsOf } from "./node/released.ts";
import { packageRoot } from "./node/tarball.ts";

const program = process.env.WGEMM_PROGRAM ?? join(packageRoot, "../build/native/wgemm");

describe.concurrent("release 0.1", () => {
  const { folder, write } = installWithTestsOf("0.1");
  afterAll(() => rmSync(folder, { recursive: true }));
  for (const name of ["webgpu", "@types"]) {
    symlinkSync(join(packageRoot, "node_modules", name), join(folder, "node_modules", name));
  }

  /** Gives 0, or else all that the command printed. */
  function outcome(command: string, ...args: string[]) {
    const env = { ...process.env, WGEMM_PROGRAM: program };
    return promisify(execFile)(command, args, { cwd: folder, env, timeout: 170_000 }).then(
      () => 0,
      ({ message, stdout }) => `${message}${stdout}`,
    );
  }

  test("the TypeScript client compiles and runs", async ({ expect }) => {
    const compilerOptions = {
      target: "es2023",
      module: "nodenext",
      lib: ["es2023", "esnext.float16", "dom"],
      types: ["node"],
      strict: true,
      exactOptionalPropertyTypes: true,
      noUncheckedIndexedAccess: true,
      verbatimModuleSyntax: true,
      skipLibCheck: true,
    };
    write("tsconfig.json", JSON.stringify({ compilerOptions, include: ["ts"] }));
    expect(await outcome(join(packageRoot, "node_modules/.bin/tsc"))).toBe(0);
    // Node 22 has Float16Array behind a flag.
    expect(await outcome(process.execPath, "--js-float16array", "ts/client.test.mjs")).toBe(0);
  });

  const files = ["cli", "plans", "tuning"].flatMap((part) =>
    readdirSync(join(folder, part)).map((name) => `${part}/${name}`),
  );
  test.for(files.filter((file) => file.endsWith(".test.mjs")))("%s", async (file, { expect }) => {
    expect(await outcome(process.execPath, file)).toBe(0);
  });
});

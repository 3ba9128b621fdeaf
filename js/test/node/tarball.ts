import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const packageRoot = fileURLToPath(new URL("../..", import.meta.url));

/** Packs the package as `./run package` does, and installs it in a new folder, as a user would. */
export function installTarball() {
  const folder = mkdtempSync(join(tmpdir(), "wgemm-"));
  const run = (program: string, args: string[], cwd = folder) =>
    execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" });
  const write = (name: string, text: string) => {
    writeFileSync(join(folder, name), text);
    return name;
  };
  const packed = run("npm", ["pack", "--json", "--pack-destination", folder], packageRoot);
  const [{ filename, size }] = JSON.parse(packed);
  run("npm", ["install", "--prefix", folder, "--offline", "--no-audit", `./${filename}`]);
  return { folder, tarball: join(folder, filename), gzippedBytes: size as number, run, write };
}

/** The JavaScript blocks of a Markdown file. */
export function examplesIn(path: string): string[] {
  const blocks = readFileSync(path, "utf8").matchAll(/^```js\n(.*?)^```/gms);
  return [...blocks].map((block) => block[1]);
}

/** What a new user runs first. It prints the product 4, 5, 10, 11. */
export const [firstExample] = examplesIn(join(packageRoot, "../README.md"));

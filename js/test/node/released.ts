import { cpSync } from "node:fs";
import { join } from "node:path";
import { installTarball, packageRoot } from "./tarball.ts";

/** A user's project: the installed package, beside a copy of one release's tests. */
export function installWithTestsOf(release: string) {
  const project = installTarball();
  cpSync(join(packageRoot, "../tests/released", release), project.folder, { recursive: true });
  return project;
}

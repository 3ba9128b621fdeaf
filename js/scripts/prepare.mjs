// npm runs this in its temporary clone when it installs wgemm from a git URL, and then packs the
// clone's root. So this builds the tarball and unpacks it there, manifest and README included.
// WGEMM_CACHE may name a folder that keeps the build's tools, such as a checkout's .cache.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));

/** npm's settings that say where packages come from. */
const SOURCE_SETTING =
  /^npm_config_([/@_].*|registry|cache|(user|global)config|(https.|no)?proxy|ca(file)?|strict.ssl|(prefer.)?offline)$/i;

function fail(reason) {
  console.error(`wgemm: ${reason}
Install the tarball instead, which works on any system. To make it, run \`./run package npm\` in a
checkout on Linux x86-64, with micromamba, mamba or conda; then \`npm install dist/wgemm-*.tgz\`.`);
  process.exit(1);
}

/** The other settings, such as `omit` and `prefix`, are meant for the user's project. */
function buildEnvironment() {
  const kept = Object.entries(process.env).filter(
    ([name]) => !/^npm_/i.test(name) || SOURCE_SETTING.test(name),
  );
  // This overrules an .npmrc or a NODE_ENV that would leave out the compiler and the bundler.
  return { ...Object.fromEntries(kept), npm_config_include: "dev\n\noptional" };
}

function run(program, ...args) {
  const options = { cwd: root, env: buildEnvironment(), stdio: ["ignore", "ignore", "inherit"] };
  const { status, error } = spawnSync(program, args, options);
  if (status !== 0)
    fail(`\`${program} ${args.join(" ")}\` failed: ${error?.message ?? "see above"}.`);
}

function shareCache(folder) {
  if (!isAbsolute(folder)) fail(`WGEMM_CACHE must be an absolute path, but is "${folder}".`);
  try {
    mkdirSync(folder, { recursive: true });
    symlinkSync(folder, join(root, ".cache"));
  } catch (error) {
    fail(`WGEMM_CACHE cannot be used: ${error.message}.`);
  }
}

if (process.platform !== "linux" || process.arch !== "x64") {
  fail(`a git URL is built on Linux x86-64 only, and this is ${process.platform} ${process.arch}.`);
}
// Anywhere else, unpacking would overwrite somebody's files.
if (!/\/_cacache\/tmp\/git-clone[^/]*\/$/.test(root)) {
  fail("the package.json at the repository's root serves only `npm install` of a git URL.");
}
// npm would install a link to this clone, and then delete the clone.
if (process.env.npm_config_global === "true" || process.env.npm_config_location === "global") {
  fail("npm cannot build a git URL for a global install.");
}
if (process.env.WGEMM_CACHE) shareCache(process.env.WGEMM_CACHE);
// npm may exit before it has deleted the clone, and these hold gigabytes. rm follows no link.
process.on("exit", () =>
  spawnSync("rm", ["-rf", ".cache", "build", "js/node_modules"], { cwd: root }),
);

run("bash", "run", "package", "npm");
const tarball = join("dist", readdirSync(join(root, "dist"))[0]);
run("tar", "--extract", "--gzip", "--strip-components=1", `--file=${tarball}`);
rmSync(join(root, tarball));

// `worker FEATURES NAME...` runs with a driver's libraries, in that GPU's folder of the cache. It
// writes FEATURES.caps.json, and compiles each NAME.wgsl into NAME.json and NAME.txt.
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { create } from "webgpu";
import { readCaps, requestDevice } from "../../js/src/device.ts";

const [features, ...names] = process.argv.slice(2);
const gpu = create(["enable-dawn-features=allow_unsafe_apis", "backend=vulkan"]);
const { device, adapter } = await requestDevice({ gpu, defaultLimits: features === "default" });
writeFileSync(`${features}.caps.json`, JSON.stringify(readCaps(device, adapter)));

for (const name of names) {
  device.pushErrorScope("validation");
  device.pushErrorScope("internal");
  const module = device.createShaderModule({ code: readFileSync(`${name}.wgsl`, "utf8") });
  device.createComputePipeline({ layout: "auto", compute: { module } });
  const error = (await device.popErrorScope()) ?? (await device.popErrorScope());
  if (error) throw new Error(`${process.cwd()}/${name}.wgsl did not compile: ${error.message}`);
  renameSync("code.txt", `${name}.txt`);
  renameSync("statistics.json", `${name}.json`);
}
// Closing the device would wait for a GPU that is not there.
process.exit(0);

// Shows that a table's entries are used, in Node or in a page.
import { createContext, createPlanner, requestDevice } from "wgemm";
import { check, checkKernel } from "../common/expect.mjs";
import { cases, renamed } from "./cases.mjs";

export async function checkPlanned(table, caps) {
  for (const { problem, kernel } of cases) {
    const planner = await createPlanner(problem, caps, {}, [], table);
    checkKernel(planner.plan().run.kernel, kernel);
  }
}

/** The name that 0.1 took from an adapter. A browser has only a number in `device`, if anything. */
function nameOf({ device, description, vendor, architecture }) {
  return (/^(0x[0-9a-f]+)?$/i.test(device) ? description : device) || `${vendor} ${architecture}`;
}

/** At the default limits, all of the key but the adapter's name is the same on every device. */
export async function checkRun(table, options = {}) {
  const { device, adapter } = await requestDevice({ ...options, defaultLimits: true });
  const context = await createContext(device, { adapter });
  context.addTuning(renamed(table, nameOf(adapter.info)));
  for (const { problem, kernel } of cases) {
    const run = await context.measure(problem, { seconds: 0.001, samples: 0 });
    checkKernel(run.kernel, kernel);
    check(run.verification.passed, `the result of ${kernel} is wrong`);
  }

  const filled = ({ shape }) => ({ data: new Float32Array(shape[0] * shape[1]).fill(2), shape });
  const [{ problem, kernel }] = cases;
  const product = await context.matmul(filled(problem.a), filled(problem.b));
  checkKernel(product.kernel, kernel);
  check(
    product.data.every((value) => value === 192),
    `the result of ${kernel} is wrong`,
  );
  device.destroy();
}

/** With all of the device's features. False if the table was tuned on a device with others. */
export async function checkPlannedInFull(table, options = {}) {
  const { device, adapter } = await requestDevice(options);
  const { caps } = await createContext(device, { adapter });
  const features = [
    caps.shaderF16 && "f16",
    caps.subgroups && "subgroups",
    caps.subgroupMatrix && "matrices",
    `${caps.limits.maxComputeWorkgroupStorageSize / 1024} KiB`,
  ]
    .filter(Boolean)
    .join(", ");
  const isAlike = table.entries.some(
    (entry) => entry.implementation === "dawn" && entry.features === features,
  );
  if (isAlike) await checkPlanned(renamed(table, nameOf(adapter.info)), caps);
  device.destroy();
  return isAlike;
}

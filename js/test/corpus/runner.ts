// Runs a case through the package's public API.
import {
  type BoundOperands,
  type Context,
  createContext,
  createPlanner,
  type DeviceCaps,
  type Op,
  type Operand,
} from "wgemm";
import { type Case, expand, familyOf, type Run, settingsOf } from "./case.ts";
import { checkAgainstReference, checkSurroundings, checkValues } from "./check.ts";
import { allocate, download, submitPass, upload, validated } from "./gpu.ts";
import { imagesOf, type Regions, regionsOf } from "./layout.ts";

const MARGIN_BYTES = 4096;

/** False for the only kernels that a case may list and a device may lack. */
export function isOffered(kernel: string, caps: DeviceCaps): boolean {
  if (kernel.startsWith("subgroup_matrix") && !caps.subgroupMatrix) return false;
  return Boolean(caps.subgroups) || !settingsOf(kernel).includes("subgroups=1");
}

/** The name of a kernel without split-K does not say so. */
function spelledOut(kernel: string): string {
  if (kernel.includes("split=")) return kernel;
  return `${kernel}${kernel.includes(":") ? "," : ":"}split=0`;
}

function checkKernel(forced: string, ran: string): void {
  if (forced === "auto") return;
  const settings = settingsOf(spelledOut(ran));
  const hasSettings = settingsOf(forced).every((setting) => settings.includes(setting));
  if (familyOf(ran) !== familyOf(forced) || !hasSettings) {
    throw new Error(`${ran} ran in place of ${forced}`);
  }
}

/** Names the kernel to `onBind` before it runs, and gives it afterwards. */
async function runOnce(
  device: GPUDevice,
  op: Op,
  testCase: Case,
  run: Run,
  margin: number,
  onBind: (kernel: string) => void,
) {
  const regions = regionsOf(testCase.problem, run, margin);
  const images = imagesOf(regions, run, margin);
  const buffers = new Map([...images].map(([name, bytes]) => [name, upload(device, bytes)]));
  const viewOf = (slot: keyof Regions) => {
    const { buffer = "", offset, capacity: shape } = regions[slot] ?? {};
    return { buffer: buffers.get(buffer) as GPUBuffer, offset, shape, strides: run[slot]?.strides };
  };
  try {
    const operands: BoundOperands<Operand> = {};
    for (const slot of Object.keys(regions) as (keyof Regions)[]) operands[slot] = viewOf(slot);
    if (testCase.problem.op !== "attention" && testCase.problem.constantB) {
      const packed = submitPass(device, (pass) => op.pack(pass, viewOf("b")));
      viewOf("b").buffer.destroy();
      buffers.set("packed weights", packed.buffer);
      operands.b = packed;
    }
    if (margin === 0) {
      operands.scratch = allocate(device, op.scratchBytes());
      buffers.set("scratch", operands.scratch);
    }
    if (run.length !== undefined) {
      const buffer = upload(device, Uint32Array.of(0, run.length));
      buffers.set("length", buffer);
      operands.length = { buffer, offset: 4 };
    }
    // The bindings of a resizable operation reach into the poison.
    const bound = margin > 0 && !testCase.samples ? op.bindResizable(operands) : op.bind(operands);
    onBind(bound.kernel);
    submitPass(device, (pass) => bound.encode(pass));
    bound.destroy();
    if (String(bound.outShape) !== String(regions.out.capacity)) {
      throw new Error(
        `the output's shape is [${bound.outShape}]; expected [${regions.out.capacity}]`,
      );
    }
    if (bound.dispatchCount < (testCase.minDispatches ?? 0)) {
      throw new Error(`${bound.dispatchCount} dispatches; expected ${testCase.minDispatches}`);
    }
    const after = await download(device, viewOf("out").buffer);
    checkValues(regions.out, after, run.out);
    await checkAgainstReference(testCase, regions, images, after);
    checkSurroundings(regions.out, images.get(regions.out.buffer) as ArrayBuffer, after);
    return bound.kernel;
  } finally {
    for (const buffer of buffers.values()) buffer.destroy();
  }
}

/** A device cannot be asked for less than the default, but the planner can be told less. */
async function withBindingLimit({ device, caps }: Context, bytes: number): Promise<Context> {
  const value = { ...caps.limits, maxStorageBufferBindingSize: bytes };
  Object.defineProperty(device, "limits", { value, configurable: true });
  return createContext(device).finally(() => Reflect.deleteProperty(device, "limits"));
}

/** The whole name of one of the kernels that `kernel` allows. */
async function candidateOf({ problem, candidate }: Case, kernel: string, caps: DeviceCaps) {
  if (candidate === undefined || kernel === "auto") return kernel;
  const verdicts = (await createPlanner(problem, caps, { kernel })).explain();
  // By name, so that a change to the cost model leaves the choice alone.
  const names = verdicts.flatMap((verdict) => (verdict.applies ? [verdict.kernel] : [])).sort();
  return spelledOut(names[Math.floor(candidate * names.length)]);
}

/**
 * Throws if anything is wrong, and otherwise gives the families that ran. `onKernel` is told the
 * whole name of each kernel that is about to run, so that a failure can name it.
 */
export async function runCase(
  given: Context,
  testCase: Case,
  allowed: string,
  onKernel: (kernel: string) => void = () => {},
) {
  const { maxBindingBytes } = testCase;
  const context = maxBindingBytes ? await withBindingLimit(given, maxBindingBytes) : given;
  const kernel = await candidateOf(testCase, allowed, context.caps);
  const { device } = context;
  const op = await context.compile(testCase.problem, {
    kernel: kernel === "auto" ? "" : kernel,
    maxDispatchFlops: testCase.maxDispatchFlops ?? 0,
  });
  const ran = new Set<string>();
  for (const run of testCase.runs.flatMap(expand)) {
    for (const margin of testCase.samples ? [MARGIN_BYTES] : [0, MARGIN_BYTES]) {
      const used = await validated(device, () =>
        runOnce(device, op, testCase, run, margin, onKernel),
      ).catch((cause) => {
        const where = `on ${kernel}, with margins of ${margin} in the run ${JSON.stringify(run)}`;
        throw new Error(`${cause.message}\n${where}`, { cause });
      });
      checkKernel(kernel, used);
      ran.add(familyOf(used));
    }
  }
  return ran;
}

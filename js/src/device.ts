// Requesting a device, and reading what one can do.
import { readNames } from "./adapter_names.js";
import { WgemmError } from "./error.js";
import { type DeviceCaps, type Limits, limitNames, type MatrixConfig } from "./plan.js";
import { warn, warnOfFields } from "./warning.js";

const SUBGROUP_MATRIX = "subgroup-matrix";
const CHROMIUM_SUBGROUP_MATRIX = "chromium-experimental-subgroup-matrix";
const SUBGROUP_SIZE_CONTROL = "subgroup-size-control";
const usefulFeatures = [
  "shader-f16",
  "subgroups",
  SUBGROUP_SIZE_CONTROL,
  SUBGROUP_MATRIX,
  CHROMIUM_SUBGROUP_MATRIX,
  "timestamp-query",
];

/** The matrix proposal's addition to GPUAdapterInfo. */
interface AdapterInfo extends Partial<GPUAdapterInfo> {
  subgroupMatrixConfigs?: Iterable<{
    componentType: string;
    resultComponentType: string;
    M: number;
    N: number;
    K: number;
  }>;
}

function readLimits(limits: GPUSupportedLimits): Limits {
  return Object.fromEntries(limitNames.map((name) => [name, limits[name]])) as Limits;
}

function readMatrixConfigs(info: AdapterInfo): Pick<DeviceCaps, "matrixConfigs"> {
  const listed = [...(info.subgroupMatrixConfigs ?? [])];
  // A device's own `adapterInfo` lists none even where there are some: empty means unknown.
  if (listed.length === 0) return {};
  const isFloat = (type: string) => type === "f32" || type === "f16";
  const matrixConfigs = listed.flatMap(
    ({ componentType: input, resultComponentType: result, M: m, N: n, K: k }): MatrixConfig[] =>
      (isFloat(input) && isFloat(result)) || (input === "i8" && result === "i32")
        ? [{ input, result, m, n, k }]
        : [],
  );
  return { matrixConfigs };
}

export function readCaps(device: GPUDevice, adapter: GPUAdapter | undefined): DeviceCaps {
  const info: AdapterInfo = adapter?.info ?? device.adapterInfo ?? {};
  const { subgroupMinSize, subgroupMaxSize } = info;
  const standardMatrixNames = device.features.has(SUBGROUP_MATRIX);
  const subgroupMatrix = standardMatrixNames || device.features.has(CHROMIUM_SUBGROUP_MATRIX);
  return {
    ...readNames(info),
    shaderF16: device.features.has("shader-f16"),
    subgroups: device.features.has("subgroups"),
    subgroupSizeControl: device.features.has(SUBGROUP_SIZE_CONTROL),
    ...(subgroupMinSize && subgroupMaxSize ? { subgroupMinSize, subgroupMaxSize } : {}),
    subgroupMatrix,
    standardMatrixNames,
    ...(subgroupMatrix ? readMatrixConfigs(info) : {}),
    limits: readLimits(device.limits),
  };
}

/** What is worth adding to your own `adapter.requestDevice()`. */
export function recommendedRequest(adapter: GPUAdapter): {
  requiredFeatures: GPUFeatureName[];
  requiredLimits: Record<string, number>;
} {
  const features = usefulFeatures.filter((name) => adapter.features.has(name));
  return {
    requiredFeatures: features as GPUFeatureName[],
    requiredLimits: readLimits(adapter.limits),
  };
}

/** `requiredFeatures` and `requiredLimits` add to wgemm's own, as far as the adapter has them. */
export interface RequestDeviceOptions extends GPURequestAdapterOptions, GPUDeviceDescriptor {
  /** Defaults to `navigator.gpu`. In Node, pass `create([])` of the package `webgpu`. */
  gpu?: GPU;
  /** WebGPU's default limits and no optional feature. */
  defaultLimits?: boolean;
}

const requestFields = [
  ...["gpu", "defaultLimits"],
  ...["powerPreference", "forceFallbackAdapter", "featureLevel", "xrCompatible"],
  ...["label", "defaultQueue", "requiredFeatures", "requiredLimits"],
];

/** What the caller asks of the device, copied before anything is awaited. */
interface Wishes extends Pick<GPUDeviceDescriptor, "label" | "defaultQueue"> {
  features: GPUFeatureName[];
  limits: [name: string, wanted: number][];
}

function readWishes(options: RequestDeviceOptions): Wishes {
  const { label = "", defaultQueue, requiredFeatures, requiredLimits } = options;
  const isList =
    typeof requiredFeatures === "object" && Symbol.iterator in Object(requiredFeatures);
  if (requiredFeatures && !isList) warn("requiredFeatures has no effect; expected an array");
  const limits: Wishes["limits"] = [];
  // Not by `Object.entries`, as `adapter.limits` has its fields on its prototype.
  for (const name in requiredLimits) {
    const wanted = requiredLimits[name];
    if (wanted === undefined) continue;
    if (Number.isInteger(wanted) && wanted >= 0) limits.push([name, wanted]);
    else warn(`requiredLimits.${name} has no effect; expected a whole number`);
  }
  const features = isList ? [...requiredFeatures] : [];
  return { label, defaultQueue: { ...defaultQueue }, features, limits };
}

function descriptorFor(adapter: GPUAdapter, wishes: Wishes, plain: boolean): GPUDeviceDescriptor {
  const { features, limits, ...labels } = wishes;
  const { requiredFeatures, requiredLimits }: ReturnType<typeof recommendedRequest> = plain
    ? { requiredFeatures: [], requiredLimits: {} }
    : recommendedRequest(adapter);
  for (const feature of features) {
    if (adapter.features.has(feature)) requiredFeatures.push(feature);
    else warn(`requiredFeatures has "${feature}", which has no effect, as the adapter lacks it`);
  }
  for (const [name, wanted] of limits) {
    const best: unknown = Reflect.get(adapter.limits, name);
    if (typeof best !== "number") {
      warn(`requiredLimits.${name} has no effect, as the adapter has no such limit`);
    } else if (name.startsWith("min") ? wanted < best : wanted > best) {
      warn(`requiredLimits.${name} is ${wanted}, and the adapter gives no better than ${best}`);
      requiredLimits[name] = best;
    } else {
      requiredLimits[name] ??= wanted;
    }
  }
  return { ...labels, requiredFeatures: [...new Set(requiredFeatures)], requiredLimits };
}

/** Dawn for Node crashes if its `GPU` is collected while one of its devices is in use. */
const gpuOfDevice = new WeakMap<GPUDevice, GPU>();

/** For a program that has no device yet: requests one with all that wgemm can use. */
export async function requestDevice(
  options: RequestDeviceOptions = {},
): Promise<{ device: GPUDevice; adapter: GPUAdapter }> {
  warnOfFields("options", options, requestFields);
  const { gpu = globalThis.navigator?.gpu, defaultLimits = false, ...request } = options;
  const wishes = readWishes(options);
  if (!gpu) {
    throw new WgemmError(
      "no-adapter",
      "navigator.gpu is missing: a page needs a browser with WebGPU and https or localhost, " +
        'and in Node the option gpu must be create([]) of the package "webgpu"',
    );
  }
  const adapter = await gpu.requestAdapter({ powerPreference: "high-performance", ...request });
  if (!adapter) {
    throw new WgemmError("no-adapter", "WebGPU found no adapter: check the GPU's driver");
  }
  const descriptor = descriptorFor(adapter, wishes, defaultLimits);
  try {
    const device = await adapter.requestDevice(descriptor);
    gpuOfDevice.set(device, gpu);
    return { device, adapter };
  } catch (cause) {
    throw new WgemmError("no-adapter", `the adapter gave no device: ${cause}`, { cause });
  }
}

import { formatBytes } from "../ui/format.ts";
import { Facts, Notice } from "../ui/parts.tsx";
import { features, obstacles } from "./advice.ts";
import type { Gpu, GpuState } from "./use_gpu.ts";

function Adapter({ gpu }: { gpu: Gpu }) {
  const { caps, device } = gpu.context;
  const { limits } = device;
  const offered = features.map((feature) => {
    const found = [feature.name, feature.draftName].find((name) => device.features.has(name ?? ""));
    return { ...feature, name: found ?? feature.name, isPresent: found !== undefined };
  });
  return (
    <details class="card adapter">
      <summary>
        <span class="adapter-name">
          <strong>{gpu.name}</strong>
          {gpu.isSoftware && <span class="muted">runs on the CPU</span>}
        </span>
        <span class="chips">
          {offered.map(({ label, isPresent }) => (
            <span key={label} class={isPresent ? "chip good" : "chip"}>
              {isPresent ? `✓ ${label}` : `✗ ${label}`}
            </span>
          ))}
        </span>
      </summary>
      {gpu.isSoftware && (
        <Notice>
          Results are right here, but slow. For the real GPU, turn on graphics acceleration in the
          browser's settings and update the driver.
        </Notice>
      )}
      <ul class="features">
        {offered.map(({ name, label, use, without, isPresent }) => (
          <li key={name}>
            <strong>{label}</strong>{" "}
            <span class={isPresent ? "good" : "muted"}>{isPresent ? "✓ present" : "missing"}</span>
            <code>{name}</code>
            <p>{isPresent ? use : without}</p>
          </li>
        ))}
      </ul>
      <Facts
        items={{
          Vendor: caps.vendor || "hidden",
          Architecture: caps.architecture || "hidden",
          "Threads a workgroup": limits.maxComputeInvocationsPerWorkgroup,
          "Workgroup memory": formatBytes(limits.maxComputeWorkgroupStorageSize),
          "Largest binding": formatBytes(limits.maxStorageBufferBindingSize),
          "Subgroup size": caps.subgroups
            ? [...new Set([caps.subgroupMinSize, caps.subgroupMaxSize])].join(" to ")
            : "none",
        }}
      />
    </details>
  );
}

export function AdapterPanel({ state }: { state: GpuState }) {
  if (state.status === "opening") return <p class="card muted">Looking for a GPU…</p>;
  if (state.status === "ready") return <Adapter gpu={state.gpu} />;
  const { title, steps } =
    state.status === "lost"
      ? { title: "The GPU was lost", steps: ["Download any results that you want, and reload."] }
      : obstacles[state.status];
  // Without WebGPU, the package's message only repeats the advice, for a programmer.
  const hasNews = state.status !== "insecure" && state.status !== "no-webgpu";
  return (
    <div class="card obstacle" role="alert">
      <h2>{title}</h2>
      <ul>
        {steps.map((step) => (
          <li key={step}>{step}</li>
        ))}
      </ul>
      {hasNews && <p class="muted">{state.message}</p>}
      <button type="button" onClick={() => location.reload()}>
        Reload
      </button>
    </div>
  );
}

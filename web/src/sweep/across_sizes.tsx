import { dot, line, ruleY } from "@observablehq/plot";
import { Chart } from "../ui/chart.tsx";
import { formatNumber } from "../ui/format.ts";
import { CardHead } from "../ui/parts.tsx";
import { rungsAcrossSizes, type Step } from "./run.ts";

const colours = ["var(--muted)", "var(--teal)", "var(--accent)", "var(--amber)"];

export function AcrossSizes({ steps }: { steps: Step[] }) {
  const points = steps.flatMap(({ size, rungs }) =>
    rungs
      .filter(({ name, error }) => !error && rungsAcrossSizes.includes(name))
      .map(({ name, gigaflopsPerSecond }) => ({ size, name, speed: gigaflopsPerSecond })),
  );
  // A scale needs two sizes, and a tick outside it would be printed over another.
  const sizes = [...new Set(points.map(({ size }) => size))];
  if (sizes.length < 2) return null;
  const title = ({ name, size, speed }: (typeof points)[number]) =>
    `${name} at ${size}: ${formatNumber(speed)} GFLOP/s`;
  return (
    <div class="card">
      <CardHead title="Across sizes" />
      <Chart
        label={points.map(title).join("; ")}
        options={{
          x: {
            type: "log",
            label: "M = N = K",
            ticks: sizes,
            tickFormat: "d",
            inset: 16,
          },
          y: { label: "GFLOP/s", grid: true, nice: true },
          color: { domain: rungsAcrossSizes, range: colours },
          symbol: { domain: rungsAcrossSizes, legend: true },
          marks: [
            ruleY([0], { stroke: "var(--edge)" }),
            line(points, { x: "size", y: "speed", stroke: "name", strokeWidth: 2 }),
            dot(points, { x: "size", y: "speed", fill: "name", symbol: "name", r: 4.5, title }),
          ],
        }}
      />
    </div>
  );
}

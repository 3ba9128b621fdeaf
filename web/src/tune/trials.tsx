import { dot, line, ruleY } from "@observablehq/plot";
import type { Trial } from "wgemm";
import { Chart } from "../ui/chart.tsx";
import { formatNumber, formatSeconds } from "../ui/format.ts";
import { Bar, CardHead, KernelName, Untimed } from "../ui/parts.tsx";

/** A trial, and the kernel that led after it. */
export type Heat = Trial & { wrong?: boolean; leader: string };

interface Props {
  heats: Heat[];
  /** It is known once the search is over. */
  defaultKernel?: string;
}

/** A close race is run again, and then the later time stands. */
function latestOf(heats: Heat[]): Map<string, Heat> {
  return new Map(heats.map((heat) => [heat.kernel, heat]));
}

function Race({ heats, defaultKernel }: Props) {
  const latest = latestOf(heats);
  const timed = [...latest.values()].filter(({ error }) => !error);
  const baseline = timed.find(({ kernel }) => kernel === defaultKernel) ?? timed[0];
  if (!baseline) return <p class="muted">No candidate has been timed.</p>;
  const against = baseline.kernel === defaultKernel ? "the default" : "the first";
  const pointAt = (index: number, kernel: string) => {
    const seconds = latest.get(kernel)?.seconds;
    return seconds ? [{ number: index + 1, kernel, speed: baseline.seconds / seconds }] : [];
  };
  const points = timed.flatMap(({ kernel }) =>
    pointAt(
      heats.findIndex((heat) => heat.kernel === kernel),
      kernel,
    ),
  );
  const best = heats.flatMap(({ leader }, index) => pointAt(index, leader));
  const end = formatNumber(best.at(-1)?.speed ?? 0);
  return (
    <Chart
      label={`Each candidate's speed against ${against}. The best so far ends at ${end}×`}
      options={{
        height: 320,
        x: {
          label: "Trial",
          domain: [1, Math.max(heats.length, 5)],
          ticks: 4,
          tickFormat: "d",
          inset: 10,
        },
        y: {
          label: `Speed against ${against}`,
          grid: true,
          nice: true,
          tickFormat: (y) => `${y}×`,
        },
        marks: [
          ruleY([0], { stroke: "var(--edge)" }),
          line(best, { x: "number", y: "speed", curve: "step-after", stroke: "var(--accent)" }),
          dot(points, { x: "number", y: "speed", fill: "var(--teal)", r: 4, title: "kernel" }),
        ],
      }}
    />
  );
}

export function Trials({ heats, defaultKernel }: Props) {
  const ranked = [...latestOf(heats).values()].sort(
    (a, b) => (a.seconds || Infinity) - (b.seconds || Infinity),
  );
  const leader = heats.at(-1)?.leader;
  const fastest = ranked[0]?.seconds ?? 0;
  return (
    <div class="card">
      <CardHead title="Candidates" />
      <div class="race">
        <Race heats={heats} defaultKernel={defaultKernel} />
        <ol class="trials" aria-label="Candidates, fastest first" tabindex={0}>
          {ranked.map(({ kernel, seconds, error, wrong }) => (
            <li key={kernel}>
              <KernelName kernel={kernel} />
              {error ? (
                <Untimed error={error} wrong={wrong} />
              ) : (
                <Bar share={fastest / seconds} isBest={kernel === leader}>
                  <strong>{formatSeconds(seconds)}</strong> <span class="good">✓ verified</span>
                </Bar>
              )}
            </li>
          ))}
        </ol>
      </div>
    </div>
  );
}

import { dot, line, ruleY } from "@observablehq/plot";
import type { Trial } from "wgemm";
import { Chart } from "../ui/chart.tsx";
import { formatSeconds } from "../ui/format.ts";
import { Bar, CardHead, KernelName } from "../ui/parts.tsx";

type Numbered = Trial & { number: number };

function Race({ timed, count }: { timed: Numbered[]; count: number }) {
  const first = timed[0]?.seconds ?? 0;
  let best = 0;
  const points = timed.map(({ number, seconds, kernel }) => {
    best = Math.max(best, first / seconds);
    return { number, kernel, speed: first / seconds, best };
  });
  return (
    <Chart
      label="Each candidate's speed against the first one's, and the best so far"
      options={{
        height: 320,
        x: {
          label: "Trial",
          domain: [1, Math.max(count, 5)],
          ticks: 4,
          tickFormat: "d",
          inset: 10,
        },
        y: { label: "Speed against the first", grid: true, nice: true, tickFormat: (y) => `${y}×` },
        marks: [
          ruleY([0], { stroke: "var(--edge)" }),
          line(points, { x: "number", y: "best", curve: "step-after", stroke: "var(--accent)" }),
          dot(points, { x: "number", y: "speed", fill: "var(--teal)", r: 4, title: "kernel" }),
        ],
      }}
    />
  );
}

export function Trials({ trials, leader }: { trials: Trial[]; leader?: Trial }) {
  const numbered = trials.map((trial, index) => ({ ...trial, number: index + 1 }));
  const timed = numbered.filter(({ error }) => !error);
  // A close race is run again, and then the later time stands.
  const latest = [...new Map(numbered.map((trial) => [trial.kernel, trial])).values()];
  const ranked = latest.sort((a, b) => (a.seconds || Infinity) - (b.seconds || Infinity));
  const fastest = ranked[0]?.seconds ?? 0;
  return (
    <div class="card">
      <CardHead title="Candidates" />
      <div class="race">
        <Race timed={timed} count={trials.length} />
        <ol class="trials" aria-label="Candidates, fastest first" tabindex={0}>
          {ranked.map(({ kernel, seconds, error }) => (
            <li key={kernel}>
              <KernelName kernel={kernel} />
              {error ? (
                <p class="muted">Not timed: {error}</p>
              ) : (
                <Bar share={fastest / seconds} isBest={kernel === leader?.kernel}>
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

import type { ComponentChildren } from "preact";
import type { Peaks, Rung } from "wgemm";
import { formatBytes, formatNumber, formatSeconds, formatShare } from "../ui/format.ts";
import { Bar, CardHead, Facts, Notice, Untimed } from "../ui/parts.tsx";
import type { Step } from "./run.ts";

function Row({ rung, fastest }: { rung: Rung; fastest: number }) {
  const { name, description, kernel, error, gigaflopsPerSecond: speed, resources } = rung;
  return (
    <tr>
      <th scope="row" title={kernel}>
        {name}
        <small>{description}</small>
      </th>
      {error ? (
        <td class="wide" colSpan={6}>
          <Untimed {...rung} />
        </td>
      ) : (
        <>
          <td class="wide">
            <Bar share={speed / fastest} isBest={speed === fastest}>
              <strong>{formatNumber(speed)}</strong> <span class="good">✓ verified</span>
            </Bar>
          </td>
          <td data-label="Time">{formatSeconds(rung.seconds)}</td>
          <td data-label="Speed-up">{rung.speedUp ? `${formatNumber(rung.speedUp)}×` : "–"}</td>
          <td data-label="Of peak">{rung.shareOfPeak ? formatShare(rung.shareOfPeak) : "–"}</td>
          <td data-label="Sums">{resources.sumsPerThread}</td>
          <td data-label="Memory">{formatBytes(resources.workgroupBytes)}</td>
        </>
      )}
    </tr>
  );
}

function PeakFacts({ peaks }: { peaks: Peaks }) {
  const giga = (value: number, unit: string) =>
    value ? `${formatNumber(value / 1e9)} ${unit}` : "none";
  return (
    <Facts
      items={{
        "Measured peak, f32": giga(peaks.flopsPerSecond, "GFLOP/s"),
        "Tensor cores": giga(peaks.matrixFlopsPerSecond, "GFLOP/s"),
        Bandwidth: giga(peaks.bytesPerSecond, "GB/s"),
      }}
    />
  );
}

/** A bar chart that is also a table. */
export function Ladder({
  steps,
  children,
}: {
  steps: [Step, ...Step[]];
  children: ComponentChildren;
}) {
  const [{ size, rungs, peaks }] = steps;
  // The chart of the smaller sizes would only leave a wrong rung out.
  const wrong = steps.flatMap((step) =>
    step.rungs.filter((rung) => rung.wrong).map(({ name }) => `${name} at ${step.size}`),
  );
  const fastest = Math.max(...rungs.map((rung) => rung.gigaflopsPerSecond));
  return (
    <div class="card ladder-card">
      <CardHead title={`GFLOP/s at ${size} × ${size} × ${size}`}>{children}</CardHead>
      {wrong.length > 0 && (
        <Notice isError>
          This GPU gave a wrong result for {wrong.join(", ")}. That is a fault in wgemm or in the
          driver.
        </Notice>
      )}
      <table class="results ladder">
        <thead>
          <tr>
            <th>Rung</th>
            <th class="wide">GFLOP/s</th>
            <th>Time</th>
            <th>Speed-up</th>
            <th>Of peak</th>
            <th>{"Sums a\nthread"}</th>
            <th>{"Workgroup\nmemory"}</th>
          </tr>
        </thead>
        <tbody>
          {rungs.map((rung) => (
            <Row key={rung.name} rung={rung} fastest={fastest} />
          ))}
        </tbody>
      </table>
      {peaks && <PeakFacts peaks={peaks} />}
    </div>
  );
}

// The cards below a report's verdict.
import { Figures } from "../tune/calibration.tsx";
import { formatNumber, formatSeconds } from "../ui/format.ts";
import { CardHead, KernelName } from "../ui/parts.tsx";
import type { CheckReport, Tally } from "./report.ts";

export function Failures({ report: { failures } }: { report: CheckReport }) {
  if (failures.length === 0) return null;
  return (
    <div class="card">
      <CardHead title="What failed" />
      <ul class="failures">
        {failures.map(({ name, kernel, error }) => (
          <li key={name}>
            <strong>{name}</strong>
            {kernel && <KernelName kernel={kernel} />}
            <p class="bad">{error.split("\n")[0]}</p>
          </li>
        ))}
      </ul>
    </div>
  );
}

function Family({ tally: { family, planned, passed, failed, skipped } }: { tally: Tally }) {
  const isRight = passed > 0 && passed + skipped === planned;
  const [tone, symbol] = failed > 0 ? ["bad", "✗ "] : isRight ? ["good", "✓ "] : ["", ""];
  return (
    <span class={`chip ${tone}`}>
      {`${symbol}${family} `}
      <small>{`${passed}/${planned}`}</small>
    </span>
  );
}

export function Families({ report: { families } }: { report: CheckReport }) {
  const ops = [...new Set(families.map(({ op }) => op))];
  return (
    <div class="card">
      <CardHead title="Kernel families" />
      <dl class="families">
        {ops.map((op) => (
          <div key={op}>
            <dt>{op}</dt>
            <dd class="chips">
              {families
                .filter((tally) => tally.op === op)
                .map((tally) => (
                  <Family key={tally.family} tally={tally} />
                ))}
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

export function Speed({ report: { calibration, timings } }: { report: CheckReport }) {
  if (!calibration && timings.length === 0) return null;
  return (
    <div class="card">
      <CardHead title="Speed" />
      {timings.length > 0 && (
        <table class="results timings">
          <thead>
            <tr>
              <th>Problem</th>
              <th>Time</th>
              <th>GFLOP/s</th>
              <th>GB/s</th>
            </tr>
          </thead>
          <tbody>
            {timings.map((timing) => (
              <tr key={timing.name}>
                <th scope="row">
                  {timing.name}
                  <small>
                    <KernelName kernel={timing.kernel} />
                  </small>
                </th>
                <td data-label="Time">{formatSeconds(timing.seconds)}</td>
                <td data-label="GFLOP/s">{formatNumber(timing.gigaflopsPerSecond)}</td>
                <td data-label="GB/s">{formatNumber(timing.gigabytesPerSecond)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {calibration?.computeUnits ? (
        <Figures calibration={calibration} />
      ) : (
        <p class="muted">The GPU could not be calibrated. It may have been busy.</p>
      )}
    </div>
  );
}

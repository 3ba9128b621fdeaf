// The output of `wgemm sweep --json` as an SVG bar chart.
import { init } from "echarts";
import type { Sweep } from "wgemm";
import { figure } from "./cells.ts";

export function sweepChartOf({ size, rungs, adapter }: Sweep & { adapter: string }): string {
  if (!Array.isArray(rungs)) throw new Error("expected the output of `wgemm sweep --json`");
  const ran = rungs.filter(({ error }) => !error);
  const bars = ran.map(({ name, gigaflopsPerSecond, speedUp }) => ({
    value: gigaflopsPerSecond / 1000,
    itemStyle: { color: /f16|matrix/.test(name) ? "#e69f00" : "#0072b2" },
    label: { formatter: `${figure(gigaflopsPerSecond / 1000)}  (${speedUp.toFixed(1)}×)` },
  }));
  const height = 70 + 24 * ran.length;
  const chart = init(null, null, { renderer: "svg", ssr: true, width: 860, height });
  chart.setOption({
    animation: false,
    backgroundColor: "#ffffff",
    textStyle: { fontFamily: "sans-serif" },
    title: {
      text: `TFLOP/s and speed-up at ${size}³ on ${adapter}; f32 in blue, f16 in orange`,
      textStyle: { fontSize: 14 },
      top: 8,
    },
    grid: { left: 130, right: 110, top: 44, bottom: 16 },
    xAxis: { type: "value", max: "dataMax", show: false },
    yAxis: { type: "category", inverse: true, data: ran.map(({ name }) => name) },
    series: [
      {
        type: "bar",
        silent: true,
        label: { show: true, position: "right", color: "#333333" },
        data: bars,
      },
    ],
  });
  const svg = chart.renderToSVGString();
  chart.dispose();
  return `${svg}\n`;
}

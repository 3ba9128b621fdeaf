// The results as an SVG bar chart.
import { init } from "echarts";
import { type Figures, timedIn } from "../results.ts";
import { withRole } from "../roster.ts";
import { type Case, titleOf } from "../suite.ts";
import { cpuMark, figure, teraflops } from "./cells.ts";

/** Okabe and Ito's colours, which most colour-blind readers can tell apart. */
const colours: Record<string, string> = {
  wgemm: "#0072b2",
  pytorch: "#999999",
  onnxruntime: "#e69f00",
  tfjs: "#cc79a7",
  jax: "#009e73",
};

/** The cases that have a floor. Speeds span three orders, so each case has a scale of its own. */
export function chartOf(results: Figures): string {
  const withTargets = results.cases.filter(({ targets }) => targets);
  const cases = withTargets.length > 0 ? withTargets : results.cases;
  const entries = withRole("wgemm", "vendor", "peer").filter(({ name }) =>
    cases.some((item) => timedIn(results, item, name)),
  );
  const bar = (item: Case, engine: string) => {
    const timed = timedIn(results, item, engine);
    if (!timed) return null;
    const times = entries.flatMap(({ name }) => timedIn(results, item, name)?.seconds ?? []);
    const formatter = figure(teraflops(item, timed)) + cpuMark(timed);
    return { value: Math.min(...times) / timed.seconds, label: { formatter } };
  };
  const height = 90 + cases.length * (12 + 11 * entries.length);
  const chart = init(null, null, { renderer: "svg", ssr: true, width: 860, height });
  chart.setOption({
    animation: false,
    backgroundColor: "#ffffff",
    textStyle: { fontFamily: "sans-serif" },
    title: {
      text: "TFLOP/s, with each case's fastest at full width",
      textStyle: { fontSize: 14 },
      top: 8,
    },
    legend: { top: 36, itemGap: 28 },
    grid: { left: 290, right: 60, top: 70, bottom: 16 },
    xAxis: { type: "value", max: 1, show: false },
    yAxis: {
      type: "category",
      inverse: true,
      data: cases.map(titleOf),
      axisLabel: { interval: 0 },
    },
    series: entries.map(({ name, title }) => ({
      type: "bar",
      name: title,
      color: colours[name],
      barGap: "10%",
      barCategoryGap: 12,
      silent: true,
      label: { show: true, position: "right", color: "#333333", fontSize: 10 },
      data: cases.map((item) => bar(item, name)),
    })),
  });
  const svg = chart.renderToSVGString();
  chart.dispose();
  return `${svg}\n`;
}

import { type PlotOptions, plot } from "@observablehq/plot";
import { useLayoutEffect } from "preact/hooks";
import { useWidth } from "./use_width.ts";

/** A plot as wide as its place. Colours may be CSS variables, and then follow the theme. */
export function Chart({ label, options }: { label: string; options: PlotOptions }) {
  const { ref, width } = useWidth();
  useLayoutEffect(() => {
    const chart = plot({
      width,
      height: 280,
      marginTop: 32,
      marginBottom: 42,
      marginLeft: 52,
      style: { fontSize: "12px", fontFamily: "inherit" },
      ...options,
    });
    // Plot labels its groups in a way that is not valid ARIA. The whole is one image.
    for (const group of chart.querySelectorAll("[aria-label]")) group.removeAttribute("aria-label");
    ref.current?.replaceChildren(chart);
  }, [options, width]);
  return <div class="chart" role="img" aria-label={label} ref={ref} />;
}

import { useMemo } from "preact/hooks";
import type { Matrix } from "./product.ts";

const SHADES = 6;
/** In pixels: a smaller cell has no room for its number, or for a gap round it. */
const LEAST_FOR_TEXT = 15;
const LEAST_FOR_GAP = 6;

/** One path for each shade, as a large matrix has too many cells for an element each. */
function draw({ data, shape: [, columns] }: Matrix, size: number) {
  const largest = data.reduce((most, value) => Math.max(most, Math.abs(value)), 1);
  const gap = size < LEAST_FOR_GAP ? 0 : 1;
  const side = size - gap;
  const paths = Array.from({ length: SHADES + 1 }, () => "");
  const cells = Array.from(data, (value, offset) => ({
    value,
    x: size * (offset % columns),
    y: size * Math.floor(offset / columns),
  }));
  for (const { value, x, y } of cells) {
    const shade = Math.round((SHADES * Math.abs(value)) / largest);
    paths[shade] += `M${x + gap / 2} ${y + gap / 2}h${side}v${side}h${-side}z`;
  }
  return (
    <g font-size={Math.min(14, size * 0.48)}>
      {paths.map((path, shade) => (
        <path key={path} class="cells" d={path} fill-opacity={0.1 + (0.45 * shade) / SHADES} />
      ))}
      {size >= LEAST_FOR_TEXT &&
        cells.map(({ value, x, y }) => (
          <text key={`${x} ${y}`} class="value" x={x + size / 2} y={y + size / 2}>
            {String(value).replace("-", "−")}
          </text>
        ))}
    </g>
  );
}

/** A matrix in cells of `size` pixels, which are stronger the larger their magnitude. */
export function HeatMap({ matrix, size }: { matrix: Matrix; size: number }) {
  return useMemo(() => draw(matrix, size), [matrix, size]);
}

// A to the left of C and B above it, so that a row and a column meet at their output.
import { useWidth } from "../ui/use_width.ts";
import { HeatMap } from "./heat_map.tsx";
import { type Block, type Cell, type Product, partsOf, tileShapeOf } from "./product.ts";
import type { OutputPick } from "./use_pick.ts";

/** In pixels. */
const LARGEST_CELL = 38;
const LARGEST_HEIGHT = 640;
const GAP = 10;
const CAPTION = 24;

function Outline({ block, size, kind }: { block: Block; size: number; kind: string }) {
  const [x, y] = [block.column * size, block.row * size];
  return <rect class={kind} x={x} y={y} width={block.columns * size} height={block.rows * size} />;
}

/** The borders between C's tiles. */
function tileGrid({ m, n, kernel }: Product, size: number): string {
  const [rows, columns] = tileShapeOf(kernel);
  let path = "";
  for (let row = rows; row < m; row += rows) path += `M0 ${row * size}h${n * size}`;
  for (let column = columns; column < n; column += columns)
    path += `M${column * size} 0v${m * size}`;
  return path;
}

export function Diagram({ product, pick }: { product: Product; pick: OutputPick }) {
  const { cell } = pick;
  const { m, n, k } = product;
  const { ref, width } = useWidth();
  const size = Math.min(LARGEST_CELL, (width - GAP) / (k + n), LARGEST_HEIGHT / (k + m));
  const corner = k * size + GAP;
  const parts = partsOf(product, cell);

  // Over A only the row follows the pointer, and over B only the column.
  const cellAt = (event: PointerEvent): Cell => {
    const { left, top } = (event.currentTarget as Element).getBoundingClientRect();
    const row = (event.clientY - top - CAPTION - corner) / size;
    const column = (event.clientX - left - corner) / size;
    return { row: row < 0 ? cell.row : row, column: column < 0 ? cell.column : column };
  };

  return (
    <div class="card diagram" ref={ref}>
      <svg
        role="application"
        aria-label="The matrices. Arrow keys choose an output."
        tabindex={0}
        width={corner + n * size}
        height={corner + m * size + 2 * CAPTION}
        ref={pick.diagram}
        onPointerMove={(event) => pick.hover(cellAt(event), event.buttons !== 0)}
        onPointerDown={(event) => pick.press(cellAt(event))}
        onPointerLeave={pick.leave}
      >
        <g class="b" transform={`translate(${corner} ${CAPTION})`}>
          <text class="caption" x={n * size} y={-8} text-anchor="end">{`B  ${k}×${n}`}</text>
          <HeatMap matrix={product.b} size={size} />
          <Outline kind="tile" block={parts.tileOfB} size={size} />
          <Outline kind="pointed" block={parts.columnOfB} size={size} />
        </g>
        <g class="a" transform={`translate(0 ${CAPTION + corner})`}>
          <text class="caption" y={-8}>{`A  ${m}×${k}`}</text>
          <HeatMap matrix={product.a} size={size} />
          <Outline kind="tile" block={parts.tileOfA} size={size} />
          <Outline kind="pointed" block={parts.rowOfA} size={size} />
        </g>
        <g class="c" transform={`translate(${corner} ${CAPTION + corner})`}>
          <text class="caption" x={n * size} y={m * size + 18} text-anchor="end">
            {`C  ${m}×${n}`}
          </text>
          <HeatMap matrix={product.c} size={size} />
          <path class="tile-grid" d={tileGrid(product, size)} />
          <Outline kind="tile" block={parts.tile} size={size} />
          <Outline kind="pointed" block={parts.output} size={size} />
        </g>
      </svg>
      <p class="hint">
        {pick.isHeld ? "Held. Click it again to let go." : "Click an output to hold it."}
      </p>
    </div>
  );
}

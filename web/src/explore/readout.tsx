// One output's sum, and the offsets of its parts in the flat buffers.
import { KernelName } from "../ui/parts.tsx";
import {
  type Block,
  type Cell,
  type Matrix,
  offsetOf,
  type Product,
  partsOf,
  valueAt,
} from "./product.ts";

/** All of a short list, or the ends of a long one. */
function abridge(count: number, most: number, item: (index: number) => string | number) {
  const all = Array.from({ length: count }, (_, index) => item(index));
  return count <= most ? all : [...all.slice(0, most - 2), "…", all.at(-1)];
}

function signed(value: number): string {
  return String(value).replace("-", "−");
}

function factor(value: number): string {
  return value < 0 ? `(${signed(value)})` : String(value);
}

/** A buffer from end to end, with a mark for each row of the block. */
function Strip({ matrix, block }: { matrix: Matrix; block: Block }) {
  const marks = Array.from({ length: block.rows }, (_, row) => {
    const start = offsetOf(matrix, { row: block.row + row, column: block.column });
    return `M${start} 0h${block.columns}v1h${-block.columns}z`;
  });
  const viewBox = `0 0 ${matrix.data.length} 1`;
  return (
    <svg class="strip" viewBox={viewBox} preserveAspectRatio="none" aria-hidden="true">
      <path d={marks.join("")} />
    </svg>
  );
}

export function Readout({ product, cell }: { product: Product; cell: Cell }) {
  const { a, b, c, n, k } = product;
  const { row, column } = cell;
  const { rowOfA, columnOfB, output, tile } = partsOf(product, cell);
  const terms = abridge(k, 8, (i) =>
    [valueAt(a, { row, column: i }), valueAt(b, { row: i, column })].map(factor).join("·"),
  );
  const range = (first: number, count: number) =>
    count > 1 ? `${first}–${first + count - 1}` : `${first}`;
  const buffers = [
    {
      kind: "a",
      matrix: a,
      block: rowOfA,
      title: `Row ${row} of A`,
      rule: `${row}·K + k`,
      offsets: abridge(k, 6, (i) => offsetOf(a, { row, column: i })),
    },
    {
      kind: "b",
      matrix: b,
      block: columnOfB,
      title: `Column ${column} of B`,
      rule: `k·N + ${column}`,
      offsets: abridge(k, 6, (i) => offsetOf(b, { row: i, column })),
    },
    {
      kind: "c",
      matrix: c,
      block: output,
      title: "The output",
      rule: `${row}·N + ${column}`,
      offsets: [offsetOf(c, cell)],
    },
    {
      kind: "c",
      matrix: c,
      block: tile,
      title: "Its tile",
      rule: `rows ${range(tile.row, tile.rows)}, columns ${range(tile.column, tile.columns)}`,
      offsets: abridge(tile.rows, 4, (i) => range(offsetOf(c, tile) + i * n, tile.columns)),
    },
  ];
  return (
    <div class="card readout">
      <h3 aria-live="polite">{`C[${row}, ${column}] = ${signed(valueAt(c, cell))}`}</h3>
      <p class="sum">= {terms.join(" + ")}</p>
      <h4>Offsets in the flat, row-major buffers</h4>
      <ul>
        {buffers.map(({ kind, matrix, block, title, rule, offsets }) => (
          <li key={title} class={kind}>
            <strong>{title}</strong>
            <span class="muted">{rule}</span>
            <Strip matrix={matrix} block={block} />
            <code>{offsets.join(", ")}</code>
          </li>
        ))}
      </ul>
      <p class="verdict">
        <span class={product.isVerified ? "good" : "bad"}>
          {product.isVerified ? "✓ Verified against float64" : "✗ Differs from float64"}
        </span>
        <KernelName kernel={product.kernel} />
      </p>
    </div>
  );
}

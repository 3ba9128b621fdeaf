// The product that Explore shows, and where its parts lie.
import { type Context, verify } from "wgemm";

export interface Sizes {
  m: number;
  n: number;
  k: number;
}

export interface Matrix {
  data: Float32Array;
  shape: [rows: number, columns: number];
}

export interface Product extends Sizes {
  a: Matrix;
  b: Matrix;
  c: Matrix;
  kernel: string;
  isVerified: boolean;
}

export interface Cell {
  row: number;
  column: number;
}

export interface Block extends Cell {
  rows: number;
  columns: number;
}

/** Small integers, so that a reader can check a sum by eye. */
function randomMatrix(rows: number, columns: number): Matrix {
  const data = Float32Array.from(
    { length: rows * columns },
    () => Math.floor(7 * Math.random()) - 3,
  );
  return { data, shape: [rows, columns] };
}

export async function multiply(context: Context, sizes: Sizes, kernel: string): Promise<Product> {
  const { m, n, k } = sizes;
  const [a, b] = [randomMatrix(m, k), randomMatrix(k, n)];
  const out = await context.matmul(a, b, { kernel });
  const { passed } = await verify({ op: "matmul" }, { a, b, out });
  const c: Matrix = { data: out.data, shape: [m, n] };
  return { m, n, k, a, b, c, kernel: out.kernel, isVerified: passed };
}

export function offsetOf({ shape }: Matrix, { row, column }: Cell): number {
  return row * shape[1] + column;
}

export function valueAt(matrix: Matrix, cell: Cell): number {
  return matrix.data[offsetOf(matrix, cell)] as number;
}

/** The rows and columns of a workgroup's outputs. */
export function tileShapeOf(kernel: string): [number, number] {
  const [, rows, columns] = /tile=(\d+)x(\d+)/.exec(kernel) ?? [];
  return [Number(rows), Number(columns)];
}

/** What goes into one output: a row of A, a column of B, and the tile of C that holds it. */
export function partsOf({ m, n, k, kernel }: Product, { row, column }: Cell) {
  const [rows, columns] = tileShapeOf(kernel);
  const [top, left] = [row - (row % rows), column - (column % columns)];
  const tile: Block = {
    row: top,
    column: left,
    rows: Math.min(rows, m - top),
    columns: Math.min(columns, n - left),
  };
  return {
    tile,
    rowOfA: { row, column: 0, rows: 1, columns: k },
    columnOfB: { row: 0, column, rows: k, columns: 1 },
    output: { row, column, rows: 1, columns: 1 },
    tileOfA: { ...tile, column: 0, columns: k },
    tileOfB: { ...tile, row: 0, rows: k },
  };
}

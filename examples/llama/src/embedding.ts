// Looks up tokens' embeddings. The table stays in its file, in whatever format it has.
import type { Context } from "wgemm";
import { allocate, submit, upload } from "./gpu.ts";
import { CHUNK } from "./kernels.ts";
import { readBytes, type Tensor } from "./tensor.ts";

/**
 * The result writes the rows of up to CHUNK tokens to `out`, as f32. A product with an identity
 * matrix decodes them. Each block is given as a row of its own, which keeps that matrix small.
 */
export async function buildEmbedding(
  context: Context,
  table: Tensor,
  out: GPUBuffer,
): Promise<(tokens: number[]) => Promise<void>> {
  const { device } = context;
  const { type, shape, stored, options } = table;
  const block = !options.blockFormat ? 1 : type.endsWith("_K") ? 256 : 32;
  const blocksInRow = shape[1] / block;
  const op = await context.compile({
    op: "matmul",
    a: { shape: [block, block] },
    b: { dtype: stored.dtype, shape: [CHUNK * blocksInRow, stored.shape[1] / blocksInRow] },
    ...options,
    // The product has a column for each block, so it is written transposed.
    out: { strides: [1, block] },
  });

  const identity = new Float32Array(block * block).map((_, i) => Number(i % (block + 1) === 0));
  const rowBytes = table.byteLength / shape[0];
  const rows = new Uint8Array(CHUNK * rowBytes);
  const b = allocate(device, "embeddings", rows.length);
  const bound = op.bind({ a: upload(device, "identity", identity), b, out });
  return async (tokens) => {
    const found = tokens.map((id) => readBytes(table, id * rowBytes, (id + 1) * rowBytes));
    for (const [i, row] of (await Promise.all(found)).entries()) rows.set(row, i * rowBytes);
    device.queue.writeBuffer(b, 0, rows);
    submit(device, (pass) => bound.encode(pass));
  };
}

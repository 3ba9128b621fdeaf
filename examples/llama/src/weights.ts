// Finds a Llama's weights in its checkpoint, and brings them to the GPU.
import type { Op, PackedWeights } from "wgemm";
import type { Config } from "./config.ts";
import { allocate, submit } from "./gpu.ts";
import { type Checkpoint, readBytes, type Tensor } from "./tensor.ts";

/** Each tensor's name in safetensors and in GGUF. A # stands for the layer. */
const names = {
  embedding: ["model.embed_tokens", "token_embd"],
  attentionNorm: ["model.layers.#.input_layernorm", "blk.#.attn_norm"],
  q: ["model.layers.#.self_attn.q_proj", "blk.#.attn_q"],
  k: ["model.layers.#.self_attn.k_proj", "blk.#.attn_k"],
  v: ["model.layers.#.self_attn.v_proj", "blk.#.attn_v"],
  output: ["model.layers.#.self_attn.o_proj", "blk.#.attn_output"],
  mlpNorm: ["model.layers.#.post_attention_layernorm", "blk.#.ffn_norm"],
  gate: ["model.layers.#.mlp.gate_proj", "blk.#.ffn_gate"],
  up: ["model.layers.#.mlp.up_proj", "blk.#.ffn_up"],
  down: ["model.layers.#.mlp.down_proj", "blk.#.ffn_down"],
  norm: ["model.norm", "output_norm"],
  head: ["lm_head", "output"],
};
type Role = keyof typeof names;

/** Tensors of one type, each [outputs, inputs], whose rows are concatenated for one product. */
export interface Matrix {
  /** Such as "q k in Q4_K". Matrices with the same label share an operation. */
  label: string;
  parts: Tensor[];
  inputs: number;
  outputs: number;
  /** Where its outputs begin, among those of its neighbours. */
  column: number;
}

export function findWeights(checkpoint: Checkpoint, config: Config) {
  const { width, mlpWidth, heads, kvHeads, headSize, vocabulary } = config;
  const find = (role: Role, layer: number, ...shape: number[]) =>
    checkpoint(`${names[role][config.gguf ? 1 : 0].replace("#", `${layer}`)}.weight`, ...shape);

  /** Projections of one input. Neighbours become one matrix as far as they have the same type. */
  function stack(layer: number, inputs: number, rows: { [R in Role]?: number }): Matrix[] {
    const matrices: Matrix[] = [];
    let column = 0;
    for (const [role, outputs] of Object.entries(rows)) {
      const part = find(role as Role, layer, outputs, inputs);
      if (part.type !== matrices.at(-1)?.parts[0].type) {
        matrices.push({ label: `in ${part.type}`, parts: [], inputs, outputs: 0, column });
      }
      const matrix = matrices[matrices.length - 1];
      matrix.label = matrix.label.replace("in ", `${role} in `);
      matrix.parts.push(part);
      matrix.outputs += outputs;
      column += outputs;
    }
    return matrices;
  }

  const [q, kv] = [heads * headSize, kvHeads * headSize];
  return {
    embedding: find("embedding", 0, vocabulary, width),
    layers: Array.from({ length: config.layers }, (_, layer) => ({
      attentionNorm: find("attentionNorm", layer, width),
      qkv: stack(layer, width, { q, k: kv, v: kv }),
      output: stack(layer, q, { output: width })[0],
      mlpNorm: find("mlpNorm", layer, width),
      gateUp: stack(layer, width, { gate: mlpWidth, up: mlpWidth }),
      down: stack(layer, mlpWidth, { down: width })[0],
    })),
    norm: find("norm", 0, width),
    head: stack(0, width, { [config.tied ? "embedding" : "head"]: vocabulary })[0],
  };
}

export type Weights = ReturnType<typeof findWeights>;

/** So many bytes are read at a time, which bounds the host's memory. */
const PIECE = 1 << 22;

/** Uploads the parts as they are stored, one after another, and packs them for `op`. */
export async function loadMatrix(
  device: GPUDevice,
  op: Op,
  matrix: Matrix,
): Promise<PackedWeights> {
  const size = matrix.parts.reduce((sum, part) => sum + part.byteLength, 0);
  const source = allocate(device, op.label, 4 * Math.ceil(size / 4));
  // A write is whole words, and a part need not end on one. So a piece may span two parts.
  for (let first = 0; first < size; first += PIECE) {
    const piece = new Uint8Array(Math.min(PIECE, source.size - first));
    let at = -first;
    for (const part of matrix.parts) {
      const [start, end] = [Math.max(0, -at), Math.min(part.byteLength, piece.length - at)];
      if (start < end) piece.set(await readBytes(part, start, end), at + start);
      at += part.byteLength;
    }
    device.queue.writeBuffer(source, first, piece);
  }
  const packed = submit(device, (pass) => op.pack(pass, source));
  source.destroy();
  // The queue holds a copy of each write until it has run.
  await device.queue.onSubmittedWorkDone();
  return packed;
}

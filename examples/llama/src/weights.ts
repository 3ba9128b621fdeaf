// Finds a Llama's weights in its checkpoint, and brings them to the GPU.
import { type FloatType, type Op, type PackedWeights, toF16 } from "wgemm";
import type { Config } from "./config.ts";
import { allocate, submit } from "./gpu.ts";
import { type Checkpoint, lengthOf, readValues, type Tensor } from "./safetensors.ts";

/** So many elements are converted at a time, which bounds the host's memory. */
const PIECE = 1 << 22;

/** Matrices are [outputs, inputs]. Those in one list are stacked, and run as one product. */
export function findWeights(tensor: Checkpoint, config: Config) {
  const { width, mlpWidth, heads, kvHeads, headSize, vocabulary } = config;
  const embedding = tensor("model.embed_tokens.weight", vocabulary, width);
  const layers = Array.from({ length: config.layers }, (_, layer) => {
    const weight = (name: string, ...shape: number[]) =>
      tensor(`model.layers.${layer}.${name}.weight`, ...shape);
    return {
      attentionNorm: weight("input_layernorm", width),
      qkv: [
        weight("self_attn.q_proj", heads * headSize, width),
        weight("self_attn.k_proj", kvHeads * headSize, width),
        weight("self_attn.v_proj", kvHeads * headSize, width),
      ],
      output: [weight("self_attn.o_proj", width, heads * headSize)],
      mlpNorm: weight("post_attention_layernorm", width),
      gateUp: [weight("mlp.gate_proj", mlpWidth, width), weight("mlp.up_proj", mlpWidth, width)],
      down: [weight("mlp.down_proj", width, mlpWidth)],
    };
  });
  // wgemm has no bf16. f16 holds its values exactly from 2^-17 to 65,280.
  const dtype: FloatType = layers[0].qkv[0].dtype === "F32" ? "f32" : "f16";
  return {
    dtype,
    embedding,
    layers,
    norm: tensor("model.norm.weight", width),
    head: [config.tied ? embedding : tensor("lm_head.weight", vocabulary, width)],
  };
}

export type Weights = ReturnType<typeof findWeights>;

/** Stacks the matrices, and packs them for `op`. */
export async function loadMatrix(
  device: GPUDevice,
  op: Op,
  stack: Tensor[],
  dtype: FloatType,
): Promise<PackedWeights> {
  const elements = stack.reduce((sum, tensor) => sum + lengthOf(tensor), 0);
  const source = allocate(device, op.label, elements * (dtype === "f32" ? 4 : 2));
  let offset = 0;
  for (const tensor of stack) {
    for (let first = 0; first < lengthOf(tensor); first += PIECE) {
      const values = await readValues(tensor, first, Math.min(first + PIECE, lengthOf(tensor)));
      const data = dtype === "f32" ? values : toF16(values);
      device.queue.writeBuffer(source, offset, data);
      offset += data.byteLength;
    }
  }
  const packed = submit(device, (pass) => op.pack(pass, source));
  source.destroy();
  // The queue holds a copy of each write until it has run.
  await device.queue.onSubmittedWorkDone();
  return packed;
}

// The same model in float64, one token at a time. It shares only the weights with the decoder.
import { fromF16 } from "wgemm";
import { BLOCK, EPSILON, type MatrixShape, type Model, matrixShapes } from "../model.ts";
import { randomGain, randomMatrix } from "../random_weights.ts";

type Vector = number[];

const at = <T>(list: ArrayLike<T>, index: number) => list[index] as T;
const range = (length: number) => Array.from({ length }, (_, i) => i);
const dot = (a: Vector, b: Vector) => a.reduce((sum, value, i) => sum + value * at(b, i), 0);
const add = (a: Vector, b: Vector) => a.map((value, i) => value + at(b, i));
const times = (rows: Vector[], x: Vector) => rows.map((row) => dot(row, x));
const cut = (x: Vector, size: number) =>
  range(x.length / size).map((i) => x.slice(i * size, (i + 1) * size));

function rowsOf(model: Model, name: string, shape: MatrixShape): Vector[] {
  const { b, scales } = randomMatrix(model, name, shape);
  const halves = fromF16(new Uint16Array((scales ?? b).buffer));
  const code = (i: number) => (at(b, i >> 3) >>> (4 * (i % 8))) & 15;
  const weight = (i: number) =>
    scales ? (code(i) - 8) * at(halves, Math.floor(i / BLOCK)) : at(halves, i);
  return cut(range(shape[0] * shape[1]).map(weight), shape[1]);
}

function norm(x: Vector, gain: Float32Array): Vector {
  const size = Math.sqrt(dot(x, x) / x.length + EPSILON);
  return x.map((value, i) => (value / size) * at(gain, i));
}

function rotate(head: Vector, position: number, base: number): Vector {
  const half = head.length / 2;
  return head.map((value, i) => {
    const angle = position * base ** (-(i % half) / half);
    const partner = i < half ? -at(head, i + half) : at(head, i - half);
    return value * Math.cos(angle) + partner * Math.sin(angle);
  });
}

function attend(query: Vector, keys: Vector[], values: Vector[]): Vector {
  const scores = times(keys, query).map((score) => score / Math.sqrt(query.length));
  const top = Math.max(...scores);
  const weights = scores.map((score) => Math.exp(score - top));
  const total = weights.reduce((sum, weight) => sum + weight);
  return query.map(
    (_, i) => values.reduce((sum, value, t) => sum + at(weights, t) * at(value, i), 0) / total,
  );
}

/** The layer's outputs for a whole text. */
function runLayer(model: Model, index: number, text: Vector[]): Vector[] {
  const { heads, kvHeads, headSize, hidden, ropeBase } = model;
  const shapes = matrixShapes(model);
  const matrix = (name: keyof typeof shapes) => rowsOf(model, `${name}.${index}`, shapes[name]);
  const [qkv, mix, gateUp, down] = [matrix("qkv"), matrix("mix"), matrix("gateUp"), matrix("down")];
  const attentionGain = randomGain(model, `attentionGain.${index}`);
  const feedForwardGain = randomGain(model, `feedForwardGain.${index}`);
  const caches = range(kvHeads).map(() => ({ keys: [] as Vector[], values: [] as Vector[] }));

  return text.map((input, position) => {
    const all = cut(times(qkv, norm(input, attentionGain)), headSize);
    for (const [i, { keys, values }] of caches.entries()) {
      keys.push(rotate(at(all, heads + i), position, ropeBase));
      values.push(at(all, heads + kvHeads + i));
    }
    const attended = range(heads).flatMap((i) => {
      const { keys, values } = at(caches, Math.floor((i * kvHeads) / heads));
      return attend(rotate(at(all, i), position, ropeBase), keys, values);
    });
    const x = add(input, times(mix, attended));
    const both = times(gateUp, norm(x, feedForwardGain));
    const silu = both.slice(0, hidden).map((gate) => gate / (1 + Math.exp(-gate)));
    const gated = silu.map((value, i) => value * at(both, hidden + i));
    return add(x, times(down, gated));
  });
}

/** The logits after each of the last `count` tokens. */
export function referenceLogits(model: Model, tokens: number[], count: number): Vector[] {
  const { head } = matrixShapes(model);
  const embedding = range(model.shards).flatMap((i) => rowsOf(model, `embedding.${i}`, head));
  let text = tokens.map((token) => at(embedding, token));
  for (const index of range(model.layers)) text = runLayer(model, index, text);
  const gain = randomGain(model, "lastGain");
  return text.slice(-count).map((x) => times(embedding, norm(x, gain)));
}

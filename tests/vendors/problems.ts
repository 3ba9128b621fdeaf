// The problems to plan for, each as the words of `wgemm emit`.
import { readFileSync } from "node:fs";
import { Random } from "../../js/test/property/random.ts";
import { problemsPath } from "./paths.ts";

export function listedProblems(): string[] {
  return readFileSync(problemsPath, "utf8")
    .split("\n")
    .filter((line) => line !== "" && !line.startsWith("#"));
}

/** As likely small as large, and mostly as round as the sizes of real models are. */
function randomSize(random: Random, mostBits: number): number {
  const size = random.between(1, 2 ** random.between(1, mostBits));
  return size > 32 && random.chance(0.75) ? Math.ceil(size / 32) * 32 : size;
}

function maybe(random: Random, probability: number, words: string): string[] {
  return random.chance(probability) ? [words] : [];
}

function randomMatmul(random: Random): string[] {
  const m = randomSize(random, 12);
  const [n, k] = [0, 1].map(() => 8 * randomSize(random, 10) - (random.chance(0.15) ? 1 : 0));
  const words = [`matmul ${m}x${n}x${k}`, ...maybe(random, 0.2, "--vary m")];
  if (random.chance(0.3)) {
    const codes = `--bits ${random.pick([4, 4, 8])} --block-size ${random.pick([16, 32, 128])}`;
    return [...words, codes, ...maybe(random, 0.3, "--zero-points")];
  }
  return [
    ...words,
    ...maybe(random, 0.15, "--trans-a"),
    ...maybe(random, 0.4, "--trans-b"),
    ...maybe(random, 0.15, "--batch 3"),
    ...maybe(random, 0.25, "--constant"),
  ];
}

function randomConvolution(random: Random): string[] {
  const [channels, outputs] = [0, 1].map(() => randomSize(random, 10));
  const side = random.pick([7, 14, 19, 28, 56, 64, 112]);
  const taps = random.pick([1, 3, 3, 5, 7, 13]);
  const images = `conv2d ${random.pick([1, 1, 2, 8])}x${channels}x${side}x${side}`;
  const isDepthwise = random.chance(0.3);
  return [
    `${images} ${isDepthwise ? channels : outputs}x${taps}x${taps} --pad ${taps >> 1}`,
    ...(isDepthwise ? [`--groups ${channels}`] : []),
    ...maybe(random, 0.5, "--layout nhwc"),
    ...maybe(random, 0.3, "--stride 2"),
    ...maybe(random, 0.25, "--constant"),
    ...maybe(random, 0.15, random.pick(["--vary batch", "--vary height,width"])),
  ];
}

const precisions = ["--dtype f16", "--dtype f16", "--dtype f16 --f16-sums", "--f16-inputs"];

function randomProduct(random: Random): string[] {
  return [
    ...(random.chance(0.6) ? randomMatmul(random) : randomConvolution(random)),
    ...maybe(random, 0.6, random.pick(precisions)),
    ...maybe(random, 0.4, "--bias"),
    ...maybe(random, 0.2, "--add"),
    ...maybe(random, 0.3, `--activation ${random.pick(["relu", "gelu", "silu"])}`),
  ];
}

function randomAttention(random: Random): string[] {
  const kvHeads = random.pick([1, 2, 8]);
  const heads = kvHeads * random.pick([1, 1, 3, 4, 8]);
  const queries = random.chance(0.4) ? 1 : randomSize(random, 12);
  const headSize = random.pick([32, 40, 64, 64, 80, 96, 128, 128, 256]);
  return [
    `attention 1x${heads}x${queries}x${randomSize(random, 13)}x${headSize} --kv-heads ${kvHeads}`,
    ...maybe(random, 0.7, "--dtype f16"),
    ...maybe(random, 0.5, "--causal"),
    ...maybe(random, 0.4, "--kv-lengths"),
    ...maybe(random, 0.25, `--mask ${random.pick(["bool", "f16", "f32"])}`),
    ...maybe(random, 0.3, random.pick(["--softcap 30", "--sinks", "--window 127,0"])),
  ];
}

export function randomProblems(count: number, seed: string): string[] {
  const random = new Random(seed);
  return Array.from({ length: count }, () =>
    (random.chance(0.25) ? randomAttention(random) : randomProduct(random)).join(" "),
  );
}

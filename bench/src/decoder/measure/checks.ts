// Whether the loops that are timed compute the model.
import type { Decoder } from "../decoder.ts";
import { download } from "../gpu.ts";
import type { Model } from "../model.ts";
import { randomWords } from "../random_weights.ts";
import type { Mode, Modes } from "./modes.ts";
import { referenceLogits } from "./reference.ts";
import { type Check, modeNames, type Settings, STEPS_TOGETHER } from "./settings.ts";

type Prompt = Uint32Array<ArrayBuffer>;

const MAX_STEPS = 2 * STEPS_TOGETHER;
/** Against so few, a key that is left out shows. Against hundreds, it is lost in the rounding. */
export const SHORT_PROMPT = 3;

export const randomTokens = ({ vocabulary }: Model, name: string, count: number) =>
  randomWords(name, count).map((word) => word % vocabulary);

/**
 * A layer rounds to f16 in about 8 places, each by at most 2^-11, and such errors add up as a random
 * walk. The worst of all logits is up to 5 times as far off as a typical one, and the softmax may
 * triple an error. A wrong length gives about 1.
 */
const toleranceOf = ({ layers }: Model) => 5 * 3 * 2 ** -11 * Math.sqrt(8 * layers);

/** A peer may keep its stream and its sums in f16. Another model, or a lost key, gives about 1. */
export const PEER_TOLERANCE = 0.25;

export function errorOf(actual: Float32Array, expected: ArrayLike<number>): number {
  const mean = actual.reduce((sum, value) => sum + value) / actual.length;
  const variance = actual.reduce((sum, value) => sum + (value - mean) ** 2, 0) / actual.length;
  const differences = actual.map((value, i) => Math.abs(value - (expected[i] as number)));
  return differences.reduce((a, b) => Math.max(a, b)) / Math.sqrt(variance);
}

/** `token` was picked from them. */
export function checkLogits(
  logits: Float32Array,
  token: number | undefined,
  failures: Set<string>,
) {
  const top = logits.reduce((a, b) => Math.max(a, b));
  if (!logits.every(Number.isFinite)) failures.add("the logits are not finite");
  else if (logits.every((logit) => logit === top)) failures.add("the logits are all the same");
  else if (logits[token ?? -1] !== top) failures.add("a token has not the largest logit");
}

async function readLogits(decoder: Decoder, token: number | undefined, failures: Set<string>) {
  const logits = new Float32Array(await download(decoder.device, decoder.parts.buffers.logits));
  checkLogits(logits, token, failures);
  // Of equal logits, argmax.wgsl takes the first.
  const first = logits.indexOf(logits[token ?? -1] as number);
  if (first >= 0 && first !== token) failures.add("a token is not the first with its logit");
  return logits;
}

/** Enough of the logits to tell whether two engines compute the same model. */
export const sampleOf = (logits: Float32Array) => [...logits.subarray(0, 256)];

/** The token that went into each step, and the logits after the prompt and after each step. */
interface Trace {
  inputs: number[];
  logits: Float32Array[];
}

async function record(
  decoder: Decoder,
  { step }: Mode,
  prompt: Prompt,
  steps: number,
  failures: Set<string>,
): Promise<Trace> {
  let token = await decoder.readPrompt(prompt);
  const trace: Trace = { inputs: [], logits: [await readLogits(decoder, token, failures)] };
  for (const [i, random] of randomTokens(decoder.parts.model, "forced", steps).entries()) {
    // Left alone, a random model soon repeats itself. Every mode can be given a token here.
    if (i % STEPS_TOGETHER === 0) {
      token = random;
      decoder.replaceLast(token);
    }
    trace.inputs.push(token);
    token = (await decoder.generate(step, 1))[0] as number;
    trace.logits.push(await readLogits(decoder, token, failures));
  }
  return trace;
}

/** Forces the trace's tokens, as a near tie could fall the other way. Gives each submit's error. */
async function replay(
  decoder: Decoder,
  { step, stepsPerSubmit }: Mode,
  prompt: Prompt,
  { inputs, logits }: Trace,
  failures: Set<string>,
): Promise<number[]> {
  const errors: number[] = [];
  await decoder.readPrompt(prompt);
  for (let done = 0; done < inputs.length; done += stepsPerSubmit) {
    const steps = Math.min(stepsPerSubmit, inputs.length - done);
    decoder.replaceLast(inputs[done] as number);
    const tokens = await decoder.generate(step, steps);
    const actual = await readLogits(decoder, tokens.at(-1), failures);
    errors.push(errorOf(actual, logits[done + steps] as Float32Array));
  }
  return errors;
}

/** A prompt's last token must give the same logits if a step of decoding takes it. */
async function errorOfPrompt(
  decoder: Decoder,
  { step }: Mode,
  prompt: Prompt,
  failures: Set<string>,
) {
  const whole = await readLogits(decoder, await decoder.readPrompt(prompt), failures);
  await decoder.readPrompt(prompt.slice(0, -1));
  decoder.replaceLast(prompt.at(-1) as number);
  const [token] = await decoder.generate(step, 1);
  return errorOf(whole, await readLogits(decoder, token, failures));
}

/** Holds the other modes to `length`, and for the tiny model holds that to float64. */
export async function runChecks(
  decoder: Decoder,
  modes: Modes,
  [prompt, longPrompt]: [Prompt, Prompt],
  asked: Settings,
) {
  const { model } = decoder.parts;
  const steps = Math.min(MAX_STEPS, asked.tokens);
  const failures = new Set<string>();
  const worst = new Map<string, number>();
  const samples: number[][] = [];
  const note = (name: string, errors: number[]) =>
    worst.set(name, Math.max(worst.get(name) ?? 0, ...errors));

  for (const start of [prompt.slice(0, SHORT_PROMPT), prompt]) {
    const trace = await record(decoder, modes.length, start, steps, failures);
    samples.push(sampleOf(trace.logits[0] as Float32Array));
    for (const name of modeNames.filter((name) => name !== "length" && !modes[name].runsAhead)) {
      note(`${name} against length`, await replay(decoder, modes[name], start, trace, failures));
    }
    if (asked.config !== "tiny") continue;
    const exact = referenceLogits(model, [...start, ...trace.inputs], trace.logits.length);
    const errors = trace.logits.map((logits, i) => errorOf(logits, exact[i] as number[]));
    note("length against float64", errors);
  }
  if (longPrompt.length > 1) {
    const error = await errorOfPrompt(decoder, modes.length, longPrompt, failures);
    note("the long prompt against length", [error]);
  }

  const tolerance = toleranceOf(model);
  const checks = [...worst].map(([name, error]): Check => ({ name, error, tolerance }));
  for (const { name, error } of checks) {
    if (!(error <= tolerance)) failures.add(`${name}: logits differ by ${error.toPrecision(3)}`);
  }
  return { checks, samples, failures: [...failures] };
}

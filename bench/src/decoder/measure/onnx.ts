// The decoder's benchmark on ONNX Runtime. Only decoding is timed.
import { type Package, Sessions } from "../../engines/onnx_session.ts";
import type { About } from "../../results.ts";
import { configs, fitModel } from "../model.ts";
import { OnnxDecoder } from "../onnx/decoder.ts";
import {
  checkLogits,
  errorOf,
  PEER_TOLERANCE,
  randomTokens,
  SHORT_PROMPT,
  sampleOf,
} from "./checks.ts";
import { referenceLogits } from "./reference.ts";
import type { Check, PeerFindings, Settings } from "./settings.ts";
import { medianSeconds, now, WARM_SECONDS } from "./timing.ts";

/** WebGPU's default, which holds each model's embedding in 4 bits whole. */
const MAX_BYTES = 2 ** 27;

export async function measureOnnxDecoder(
  ort: Package,
  about: About,
  settings: Settings,
): Promise<PeerFindings> {
  if (settings.format !== "q4") throw new Error(`--weights is ${settings.format}; expected q4`);
  const limits = { maxBufferSize: MAX_BYTES, maxStorageBufferBindingSize: MAX_BYTES };
  const model = fitModel(configs[settings.config], settings, limits);
  // wgemm runs with WebGPU's validation, and this is faster without.
  const decoder = await OnnxDecoder.create(new Sessions(ort, "disabled"), model);
  const prompt = [...randomTokens(model, "prompt", settings.prompt)];

  const failures = new Set<string>();
  async function readLogits() {
    const logits = await decoder.readLogits();
    checkLogits(logits, await decoder.readToken(), failures);
    return logits;
  }
  async function logitsAfter(tokens: number[]) {
    decoder.cached = 0;
    for (const token of tokens) await decoder.step(token);
    return readLogits();
  }
  const samples = [
    sampleOf(await logitsAfter(prompt.slice(0, SHORT_PROMPT))),
    sampleOf(await logitsAfter(prompt)),
  ];

  const text = [await decoder.readToken()];
  /** The step that gives the first token is not timed, as wgemm's prompt has it. */
  async function rewind() {
    decoder.cached = prompt.length - 1;
    await decoder.step(prompt.at(-1));
    await decoder.readToken();
  }
  async function decode() {
    for (let i = 1; i <= settings.tokens; ++i) {
      await decoder.step();
      text[i] = await decoder.readToken();
    }
  }
  for (const until = now() + WARM_SECONDS; now() < until; await rewind()) await decode();
  const seconds = await medianSeconds(decode, rewind);

  const last = await readLogits();
  const checks: Check[] = [];
  if (settings.config === "tiny") {
    const [exact = []] = referenceLogits(model, [...prompt, ...text.slice(0, -1)], 1);
    const error = errorOf(last, exact);
    checks.push({ name: "against float64", error, tolerance: PEER_TOLERANCE });
  }
  return {
    about,
    tokensPerSecond: settings.tokens / seconds,
    samples,
    checks,
    failures: [...failures],
  };
}

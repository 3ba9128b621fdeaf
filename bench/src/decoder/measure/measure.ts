// One run of the decoder's benchmark, in a process or a page that has compiled nothing yet.
import { createContext } from "wgemm";
import type { About } from "../../results.ts";
import { Decoder } from "../decoder.ts";
import { configs, fitModel } from "../model.ts";
import { loadWeights } from "../weights.ts";
import { randomTokens, runChecks } from "./checks.ts";
import { hostCostsOf } from "./host_costs.ts";
import { bindModes, decode } from "./modes.ts";
import { chunkProfileOf, profileOf } from "./profile.ts";
import { type Findings, type ModeName, modeNames, type Settings } from "./settings.ts";
import { medianSeconds, now, WARM_SECONDS } from "./timing.ts";

export async function measureDecoder(
  { device, adapter, about }: { device: GPUDevice; adapter: GPUAdapter; about: About },
  settings: Settings,
): Promise<Findings> {
  let gpuError: string | undefined;
  device.onuncapturederror = ({ error }) => {
    gpuError ??= `WebGPU: ${error.message}`;
  };
  const model = fitModel(configs[settings.config], settings, device.limits);
  const prompt = randomTokens(model, "prompt", settings.prompt);
  const longPrompt = randomTokens(model, "longPrompt", settings.longPrompt);
  const weights = await loadWeights(device, model);

  const began = now();
  const context = await createContext(device, { adapter });
  const decoder = await Decoder.create(context, model, weights, settings);
  const createdSeconds = now() - began;
  const firstToken = await decoder.readPrompt(prompt);
  const firstTokenSeconds = now() - began;
  await decoder.ready();
  const readySeconds = now() - began;
  const pipelines = context.pipelineCount;

  const modes = await bindModes(context, decoder);
  const { checks, samples, failures } = await runChecks(
    decoder,
    modes,
    [prompt, longPrompt],
    settings,
  );

  const readPrompt = () => decoder.readPrompt(prompt);
  async function warm() {
    for (const until = now() + WARM_SECONDS; !about.isSoftware && now() < until; ) {
      await readPrompt();
    }
  }
  // A lazy start may have had other kernels, which may break a near tie the other way.
  if (!settings.lazy && firstToken !== (await readPrompt())) {
    failures.push("the first token at start-up is not that of later runs");
  }
  await warm();
  const promptSeconds = await medianSeconds(readPrompt);
  const longPromptSeconds = await medianSeconds(() => decoder.readPrompt(longPrompt));

  const timed = {} as Findings["modes"];
  const texts = {} as Record<ModeName, number[]>;
  for (const name of modeNames) {
    await warm();
    const seconds = await medianSeconds(async () => {
      texts[name] = await decode(decoder, modes[name], settings.tokens);
    }, readPrompt);
    await readPrompt();
    const costs = await hostCostsOf(decoder, modes[name], settings.tokens);
    timed[name] = { tokensPerSecond: settings.tokens / seconds, ...costs };
  }
  // These run the same dispatches, so not even a tie can part them.
  for (const name of ["length-ahead", "length-batched"] as const) {
    if (texts[name].join() !== texts.length.join())
      failures.push(`${name} gave other tokens than length`);
  }

  const { commands } = modes.length.step;
  let profiles: Findings["profiles"];
  if (settings.profile && device.features.has("timestamp-query")) {
    await readPrompt();
    const token = await profileOf(device, commands);
    const chunk = await chunkProfileOf(decoder, Math.min(model.chunk, longPrompt.length));
    profiles = { token, chunk };
  }

  return {
    about,
    chunk: model.chunk,
    start: { pipelines, createdSeconds, firstTokenSeconds, readySeconds },
    promptTokensPerSecond: prompt.length / promptSeconds,
    longPromptTokensPerSecond: longPrompt.length / longPromptSeconds,
    dispatches: commands.reduce((sum, [, { dispatchCount = 1 }]) => sum + dispatchCount, 0),
    profiles,
    modes: timed,
    checks,
    samples,
    failures: gpuError ? [gpuError, ...failures] : failures,
  };
}

// The decoding loops that are compared.
import type { Context, Op } from "wgemm";
import { byRebinding, byResizing } from "../attention.ts";
import type { Decoder, Step } from "../decoder.ts";
import { attentionByHostLength } from "../problems.ts";
import { createScratch } from "../products.ts";
import { type ModeName, STEPS_TOGETHER } from "./settings.ts";

export interface Mode {
  step: Step;
  stepsPerSubmit: number;
  /** All that it could bind. */
  ops: Op[];
}

export type Modes = Record<ModeName, Mode>;

export async function bindModes(context: Context, decoder: Decoder): Promise<Modes> {
  const { model, products } = decoder.parts;
  const extra = await context.compileAll(attentionByHostLength(model, 1));
  const byHost = { ...extra, scratch: createScratch(context.device, extra) };
  const ops = [...Object.values(products), ...Object.values(extra)];
  const step = decoder.bindStep();
  return {
    rebind: { step: decoder.bindStep(byRebinding(byHost, model)), stepsPerSubmit: 1, ops },
    resize: { step: decoder.bindStep(byResizing(byHost, model)), stepsPerSubmit: 1, ops },
    length: { step, stepsPerSubmit: 1, ops },
    "length-batched": { step, stepsPerSubmit: STEPS_TOGETHER, ops },
  };
}

/** As a chat does: the tokens of one submit are read before the next is encoded. */
export async function decode(decoder: Decoder, mode: Mode, count: number): Promise<number[]> {
  const tokens: number[] = [];
  while (tokens.length < count) {
    const steps = Math.min(mode.stepsPerSubmit, count - tokens.length);
    tokens.push(...(await decoder.generate(mode.step, steps)));
  }
  return tokens;
}

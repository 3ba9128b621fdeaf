// The decoding loops that are compared.
import type { Context, Op } from "wgemm";
import { type Attention, byRebinding, byResizing } from "../attention.ts";
import type { Decoder, Step } from "../decoder.ts";
import { attentionByHostLength } from "../problems.ts";
import { createScratch } from "../products.ts";
import { type ModeName, STEPS_TOGETHER } from "./settings.ts";

export interface Mode {
  step: Step;
  stepsPerSubmit: number;
  /** Each step is submitted before the last one's token is read. */
  runsAhead?: boolean;
  /** All that it could bind. */
  ops: Op[];
}

export type Modes = Record<ModeName, Mode>;

export async function bindModes(context: Context, decoder: Decoder): Promise<Modes> {
  const { model, products } = decoder.parts;
  const byHost = await context.compile(attentionByHostLength(model, 1));
  const scratch = createScratch(context.device, { byHost });
  // The decoder's own scratch was not sized for this problem.
  const stepOf = ({ bind, setLength }: Attention) =>
    decoder.bindStep({ bind: (operands) => bind({ ...operands, scratch }), setLength });
  const ops = [...Object.values(products), byHost];
  const step = decoder.bindStep();
  return {
    rebind: { step: stepOf(byRebinding(byHost, model)), stepsPerSubmit: 1, ops },
    resize: { step: stepOf(byResizing(byHost, model)), stepsPerSubmit: 1, ops },
    length: { step, stepsPerSubmit: 1, ops },
    "length-ahead": { step, stepsPerSubmit: 1, runsAhead: true, ops },
    "length-batched": { step, stepsPerSubmit: STEPS_TOGETHER, ops },
  };
}

/** As a chat does. Unless it runs ahead, the tokens of one call are read before the next is encoded. */
export async function decode(decoder: Decoder, mode: Mode, count: number): Promise<number[]> {
  const tokens: number[] = [];
  if (mode.runsAhead) {
    for await (const token of decoder.stream(mode.step, count)) tokens.push(token);
    return tokens;
  }
  while (tokens.length < count) {
    const steps = Math.min(mode.stepsPerSubmit, count - tokens.length);
    tokens.push(...(await decoder.generate(mode.step, steps)));
  }
  return tokens;
}

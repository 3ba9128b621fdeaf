// The engine for attention that is made of two products and a softmax.
import { type Context, createContext } from "wgemm";
import { attentionError, randomAttentionInputs } from "../attention/problem.ts";
import { bindUnfused, compileUnfused, type Unfused } from "../attention/unfused.ts";
import { download } from "../decoder/gpu.ts";
import type { Engine } from "../engine.ts";
import { type About, checkGrossError, type Outcome } from "../results.ts";
import type { Case } from "../suite.ts";
import { arrayTypes } from "./inputs.ts";
import { timeCommand } from "./pass_clock.ts";
import type { OpenDevice } from "./wgemm.ts";

export class UnfusedEngine implements Engine {
  #context!: Context;
  readonly #prepared = new Map<string, Unfused>();

  constructor(readonly openDevice: OpenDevice) {}

  async open(): Promise<About> {
    const { device, adapter, about } = await this.openDevice();
    if (!device.features.has("timestamp-query")) throw new Error("it needs timestamp queries");
    this.#context = await createContext(device, { adapter });
    return about;
  }

  async prepare(item: Case): Promise<void> {
    if (item.op !== "attention" || this.#prepared.has(item.id)) return;
    this.#prepared.set(item.id, await compileUnfused(this.#context, item));
  }

  async time(item: Case, seconds: number): Promise<Outcome> {
    if (item.op !== "attention") return { unsupported: "only attention" };
    await this.prepare(item);
    const { device } = this.#context;
    const inputs = randomAttentionInputs(item);
    const bound = bindUnfused(device, this.#prepared.get(item.id) as Unfused, inputs);
    try {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      bound.encode(pass);
      pass.end();
      device.queue.submit([encoder.finish()]);
      const out = new arrayTypes[item.dtype](await download(device, bound.out));
      const error = checkGrossError(item, await attentionError(item, inputs, out));
      const timed = await timeCommand(device, bound, seconds);
      return { seconds: timed, error, variant: bound.kernels, clock: "timestamps" };
    } finally {
      bound.destroy();
    }
  }
}

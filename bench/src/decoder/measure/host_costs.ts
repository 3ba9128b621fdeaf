// What a decoding loop costs the host, found by wrapping methods while it runs.
import type { Decoder } from "../decoder.ts";
import { decode, type Mode } from "./modes.ts";
import type { HostCosts } from "./settings.ts";

/** Counts and times the calls of some methods, on those of the objects that have them. */
function watch<T extends object>(objects: T[], ...names: (keyof T)[]) {
  const undo: (() => void)[] = [];
  const tally = { calls: 0, seconds: 0, stop: () => undo.map((restore) => restore()) };
  for (const object of objects) {
    for (const name of names) {
      const method = object[name];
      if (typeof method !== "function") continue;
      const replace = (value: unknown) =>
        Object.defineProperty(object, name, { value, configurable: true });
      replace((...args: unknown[]) => {
        const began = performance.now();
        const result = method.apply(object, args);
        tally.seconds += (performance.now() - began) / 1000;
        ++tally.calls;
        return result;
      });
      undo.push(() => replace(method));
    }
  }
  return tally;
}

export async function hostCostsOf(decoder: Decoder, mode: Mode, count: number): Promise<HostCosts> {
  const binds = watch(mode.ops, "bind", "bindResizable");
  const buffers = watch([decoder.device], "createBuffer");
  const bindGroups = watch([decoder.device], "createBindGroup");
  const sizing = watch(mode.step.attention ? [mode.step.attention] : [], "setLength");
  const submits = watch([decoder], "submit");
  await decode(decoder, mode, count);
  for (const tally of [binds, buffers, bindGroups, sizing, submits]) tally.stop();
  return {
    binds: binds.calls / count,
    buffers: buffers.calls / count,
    bindGroups: bindGroups.calls / count,
    sizingSeconds: sizing.seconds / count,
    encodingSeconds: (submits.seconds - sizing.seconds) / count,
  };
}

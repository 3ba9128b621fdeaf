// Where the GPU's time goes. Each kind of command is timed apart, over all the layers.
import { timeCommand } from "../../engines/pass_clock.ts";
import { atOneLength } from "../attention.ts";
import type { Decoder } from "../decoder.ts";
import { bindLayers, type Commands } from "../graph.ts";
import type { Profile } from "./settings.ts";

const SECONDS = 0.04;

/** It leaves the decoder's buffers meaningless, until the next prompt. */
export async function profileOf(device: GPUDevice, commands: Commands): Promise<Profile> {
  const profile: Profile = {};
  for (const name of new Set(commands.map(([name]) => name))) {
    const chosen = commands.filter(([other]) => other === name).map(([, command]) => command);
    const encode = (pass: GPUComputePassEncoder) => {
      for (const command of chosen) command.encode(pass);
    };
    const seconds = await timeCommand(device, { encode }, SECONDS);
    profile[name] = { seconds, kernel: chosen[0]?.kernel };
  }
  return profile;
}

/** Of a prompt's first chunk, which has `count` tokens. */
export async function chunkProfileOf({ device, parts }: Decoder, count: number): Promise<Profile> {
  const attention = atOneLength(parts.products.promptAttention, parts.model, count, count);
  const commands = [...bindLayers(parts, count, attention)].flat();
  device.queue.writeBuffer(parts.buffers.progress, 0, Uint32Array.of(0, count));
  const profile = await profileOf(device, commands);
  for (const [, command] of commands) command.destroy?.();
  return profile;
}

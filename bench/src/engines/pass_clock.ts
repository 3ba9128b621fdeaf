// Times commands of our own by timestamp queries, as wgemm's `measure` times one operation.
import { type Command, download } from "../decoder/gpu.ts";
import { median } from "./wall_clock.ts";

/** Node has no global `GPUBufferUsage`. */
const RESOLVE_AND_COPY = 512 | 4;
const SAMPLE_SECONDS = 4e-3;
const MAX_RUNS = 512;
const MIN_SAMPLES = 3;

const now = () => performance.now() / 1000;

/** The median for one run, after a warm-up of half of `seconds`. */
export async function timeCommand(device: GPUDevice, command: Command, seconds: number) {
  const querySet = device.createQuerySet({ type: "timestamp", count: 2 });
  const resolved = device.createBuffer({ size: 16, usage: RESOLVE_AND_COPY });
  const timestampWrites = { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 };
  let runs = 1;

  async function sample(): Promise<number> {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass({ timestampWrites });
    for (let run = 0; run < runs; ++run) command.encode(pass);
    pass.end();
    encoder.resolveQuerySet(querySet, 0, 2, resolved, 0);
    device.queue.submit([encoder.finish()]);
    const [begin = 0n, end = 0n] = new BigUint64Array(await download(device, resolved));
    const each = (Math.max(Number(end - begin), 0) * 1e-9) / runs;
    runs = Math.min(Math.ceil(SAMPLE_SECONDS / each), MAX_RUNS);
    return each;
  }

  async function samplesFor(duration: number, atLeast: number): Promise<number[]> {
    const samples: number[] = [];
    for (const end = now() + duration; samples.length < atLeast || now() < end; ) {
      samples.push(await sample());
    }
    return samples;
  }

  try {
    await samplesFor(seconds / 2, 1);
    const result = median(await samplesFor(seconds, MIN_SAMPLES));
    if (result === 0) throw new Error("the GPU's timestamps do not advance");
    return result;
  } finally {
    querySet.destroy();
    resolved.destroy();
  }
}

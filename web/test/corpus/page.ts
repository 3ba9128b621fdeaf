// The browser's side of the corpus. suite.ts calls what this puts on the window.
import { type Context, createContext, requestDevice } from "wgemm";
import type { DeviceKind, Job } from "../../../js/test/corpus/case.ts";
import { runCase } from "../../../js/test/corpus/runner.ts";

/** Jobs run side by side, each on a device of its own, as a job holds an error scope open. */
const idle: Record<DeviceKind, Context[]> = { adapter: [], default: [] };

async function withContext<T>(kind: DeviceKind, body: (context: Context) => Promise<T> | T) {
  let context = idle[kind].pop();
  if (!context) {
    const { device, adapter } = await requestDevice({ defaultLimits: kind === "default" });
    context = await createContext(device, { adapter });
  }
  const result = await body(context);
  idle[kind].push(context);
  return result;
}

Object.assign(window, {
  capsOf: (kind: DeviceKind) => withContext(kind, (context) => context.caps),
  runJob: ({ testCase, kernel, device }: Job) =>
    withContext(device, async (context) => void (await runCase(context, testCase, kernel))),
});

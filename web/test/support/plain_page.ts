// Tabs that load the installed package from a plain script tag, with a worker that does too.
import { cpSync, rmSync } from "node:fs";
import { afterAll } from "vitest";
import { installTarball } from "../../../js/test/node/tarball.ts";
import { launchers } from "./browsers.ts";
import { serve } from "./server.ts";

declare global {
  /** In a tab. */
  const wgemm: typeof import("wgemm");
}

/** Runs `body`, which can see nothing but its argument and the tab's globals, in the tab. */
export type Tab = <A, R>(body: (argument: A) => R, argument?: A) => Promise<Awaited<R>>;

export async function openTabs(name: keyof typeof launchers, count: number): Promise<Tab[]> {
  const { folder } = installTarball();
  cpSync(new URL("../plain", import.meta.url), folder, { recursive: true });
  const server = await serve(folder);
  const browser = await launchers[name]();
  afterAll(async () => {
    await browser.close();
    await server.close();
    rmSync(folder, { recursive: true });
  });
  const tabs: Tab[] = [];
  while (tabs.length < count) {
    const page = await browser.newPage();
    await page.goto(server.url);
    tabs.push(((body, argument) => page.evaluate(`(${body})(${JSON.stringify(argument)})`)) as Tab);
  }
  return tabs;
}

/** For a tab: runs one of the tasks of plain/worker.js. */
export function inWorker(message: [task: string, argument: unknown]): Promise<unknown> {
  const worker = new Worker("worker.js", { type: "module" });
  worker.postMessage(message);
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(message));
  });
}

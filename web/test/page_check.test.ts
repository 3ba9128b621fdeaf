import { readdirSync, readFileSync } from "node:fs";
import type { Page, Request } from "playwright-core";
import { expect, test } from "vitest";
import {
  attentionFamilies,
  families,
  familyOf,
  jobsOf,
  weightsFamilies,
} from "../../js/test/corpus/case.ts";
import { readCorpus } from "../../js/test/node/corpus_files.ts";
import { chooseJobs } from "../corpus/choose.ts";
import type { CheckReport } from "../src/check/report.ts";
import { listDevices, spoilShaders } from "./support/faults.ts";
import {
  button,
  download,
  expectUsable,
  field,
  outcomeOf,
  startAndCancel,
  visit,
} from "./support/site.ts";

const smoke = readCorpus(new URL("../../tests/corpus/", import.meta.url)).filter(
  ({ smoke }) => smoke,
);
const allFamilies = [...new Set([...families, ...weightsFamilies, ...attentionFamilies])].sort();
const dist = new URL("../dist/", import.meta.url);

async function reportOf(page: Page): Promise<CheckReport & { verdict: string; partial: boolean }> {
  return JSON.parse(await download(page, "Download report"));
}

function headline(page: Page): Promise<string> {
  return page.locator(".check-verdict h3").innerText();
}

function passedIn(report: CheckReport): number {
  return report.families.reduce((sum, { passed }) => sum + passed, 0);
}

test("a GPU with every feature gets every smoke case, and every family of each operation", () => {
  const adapter = { shaderF16: true, subgroups: true, subgroupMatrix: true };
  const jobs = chooseJobs(smoke, { adapter, default: {} });
  expect(new Set(jobs.map(({ testCase }) => testCase))).toEqual(new Set(smoke));
  const groundOf = (list: typeof jobs) =>
    new Set(list.map(({ testCase, kernel }) => `${testCase.problem.op} ${familyOf(kernel)}`));
  expect(groundOf(jobs)).toEqual(groundOf(jobsOf(smoke)));
  expect(jobs.map(({ kernel }) => familyOf(kernel))).toEqual(expect.arrayContaining(allFamilies));
});

test("on a phone, Check passes, sends nothing, and keeps its report", async () => {
  const page = await visit("#check", {
    viewport: { width: 360, height: 740 },
    permissions: ["clipboard-read", "clipboard-write"],
  });
  await button(page, "Run the check").waitFor();
  const requests: Request[] = [];
  const sockets: string[] = [];
  page.context().on("request", (request) => requests.push(request));
  page.on("websocket", (socket) => sockets.push(socket.url()));
  await button(page, "Run the check").dblclick();
  await page.getByRole("progressbar").waitFor();
  expect(await outcomeOf(page)).toBe("Finished");
  expect(await headline(page)).toBe("Passed");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

  const report = await reportOf(page);
  const { version } = JSON.parse(readFileSync(new URL("../../js/package.json", dist), "utf8"));
  expect(report).toMatchObject({
    ...{ verdict: "passed", partial: false, status: "finished", failures: [], wgemm: { version } },
    browser: { userAgent: await page.evaluate(() => navigator.userAgent) },
    adapter: {
      info: { vendor: expect.stringMatching(/./) },
      features: expect.arrayContaining(["subgroups"]),
      limits: { maxBufferSize: expect.any(Number) },
    },
    calibration: { computeUnits: expect.any(Number) },
  });
  const hasMatrices = report.adapter.features.some((name) => name.endsWith("subgroup-matrix"));
  const ran = report.families.filter(({ passed }) => passed > 0).map(({ family }) => family);
  expect(ran).toEqual(
    expect.arrayContaining(allFamilies.filter((name) => hasMatrices || name !== "subgroup_matrix")),
  );
  expect(passedIn(report)).toBeGreaterThanOrEqual(smoke.length);
  expect(report.timings.map(({ seconds }) => seconds > 0)).toEqual(Array(5).fill(true));
  if (process.env.WGEMM_TEST_GPU !== "1") {
    expect(report.timings[0].name).toBe("f32 matmul 128 × 128 × 128");
    expect(await page.locator(".check-verdict").innerText()).toContain("a software adapter");
  }
  await button(page, "Copy report").click();
  await page.getByText("Copied.").waitFor();
  expect(JSON.parse(await page.evaluate(() => navigator.clipboard.readText()))).toEqual(report);

  // It has only fetched the page's own files, and the cases came only now.
  const root = new URL(".", page.url()).href;
  const files = readdirSync(dist, { recursive: true }).map((file) => `GET ${root}${file}`);
  const fetched = requests.filter((request) => !request.url().startsWith("blob:"));
  expect(files).toEqual(
    expect.arrayContaining(fetched.map((one) => `${one.method()} ${one.url()}`)),
  );
  expect(sockets).toEqual([]);
  const texts = fetched.map((one) =>
    readFileSync(new URL(one.url().slice(root.length), dist), "utf8"),
  );
  expect(texts.some((text) => text.includes(smoke[0].name))).toBe(true);
  await expectUsable(page);

  await startAndCancel(page, "Run the check", /^Step 2 /);
  expect(await headline(page)).toBe("Partial: cancelled");
  const partial = await reportOf(page);
  expect(partial).toMatchObject({ verdict: "incomplete", partial: true, status: "cancelled" });
  expect(passedIn(partial)).toBe(1);
  await page.reload();
  await field(page, "Report").selectOption("1. Passed");
  expect(await reportOf(page)).toEqual(report);
});

test("a GPU that computes nothing fails every case and timing, and each can be run again", async () => {
  const page = await visit("#check", {
    before: () => {
      const { createShaderModule } = GPUDevice.prototype;
      GPUDevice.prototype.createShaderModule = function () {
        return createShaderModule.call(this, { code: "@compute @workgroup_size(1) fn main() {}" });
      };
      // It also claims subgroup matrices, but of a type that no kernel uses.
      const config = { componentType: "u32", resultComponentType: "u32", M: 8, N: 8, K: 8 };
      Object.defineProperty(GPUAdapterInfo.prototype, "subgroupMatrixConfigs", { value: [config] });
      Object.defineProperty(GPUDevice.prototype, "features", {
        value: new Set(["subgroup-matrix"]),
      });
      Object.assign(navigator.clipboard, { writeText: () => Promise.reject(new Error("denied")) });
    },
  });
  await button(page, "Run the check").click();
  expect(await outcomeOf(page)).toBe("Finished");
  expect(await headline(page)).toBe("Failed");
  const report = await reportOf(page);
  expect(report).toMatchObject({ verdict: "failed", partial: false, timings: [] });
  for (const { family, planned, failed, skipped } of report.families) {
    expect(family.startsWith("subgroup_matrix") ? skipped : failed).toBe(planned);
  }
  expect(report.skipped.length).toBeGreaterThan(0);
  expect(report.failures.filter(({ problem }) => problem)).toHaveLength(5);

  const jobs = jobsOf(smoke);
  for (const failure of report.failures.filter(({ command }) => command)) {
    const [, filter] = /--filter '([^']+)'$/.exec(failure.command as string) as string[];
    const matches = jobs.filter(({ name }) => new RegExp(filter).test(name));
    expect(matches).toMatchObject([{ name: failure.name, testCase: failure.case }]);
    expect(failure.kernel).toMatch(/^\w+:\w+=/);
  }
  expect(await page.locator(".failures li").count()).toBe(report.failures.length);
  await button(page, "Copy report").click();
  expect(await page.getByRole("alert").innerText()).toContain("Download the report instead");
  await expectUsable(page);
});

test("one wrong row fails a check, even one that is cancelled", async () => {
  const page = await visit("#check");
  await button(page, "Run the check").click();
  await page.getByText(/^[1-9]\d* of \d+ cases are right/).waitFor();
  await spoilShaders(page, /./);
  await page.locator(".failures li").first().waitFor();
  await button(page, "Cancel").click();
  expect(await outcomeOf(page)).toBe("Cancelled");
  const report = await reportOf(page);
  expect(report).toMatchObject({ verdict: "failed", partial: true });
  expect(report.failures[0]).toMatchObject({
    kernel: expect.stringMatching(/^\w+:\w+=/),
    error: expect.stringMatching(/is NaN|differs from the reference/),
  });
  expect(passedIn(report)).toBeGreaterThan(0);
});

test("a report outlives a lost GPU, a hang, a reload, and a browser that then has no GPU", async () => {
  const page = await visit("#check", {
    before: [
      listDevices,
      () => {
        // The first check loses the GPU in its second case, and the next one hangs in its first.
        const { mapAsync } = GPUBuffer.prototype;
        GPUBuffer.prototype.mapAsync = function (...range) {
          const status = document.querySelector("form:has(progress) [role=status]")?.textContent;
          if (devices.length === 3 && status?.startsWith("Step 2 ")) {
            for (const device of devices) device.destroy();
          }
          if (devices.length !== 5) return mapAsync.apply(this, range);
          document.title = "Hanging";
          return new Promise(() => {});
        };
        if (sessionStorage.length > 0) Object.assign(navigator.gpu, { requestAdapter: () => null });
      },
    ],
  });
  await button(page, "Run the check").click();
  expect(await outcomeOf(page)).toMatch(/^The GPU was lost/);
  const lost = await reportOf(page);
  expect(lost).toMatchObject({
    ...{ verdict: "incomplete", partial: true, status: "gpu-lost", failures: [] },
    loss: expect.stringContaining("destroyed"),
    running: { kernel: expect.stringContaining(":"), case: expect.anything() },
  });
  expect(passedIn(lost)).toBe(1);
  expect(await page.locator(".check-verdict").innerText()).toContain(
    `The GPU was lost during ${lost.running?.name}.`,
  );

  await button(page, "Run the check").click();
  await expect.poll(() => page.title()).toBe("Hanging");
  await button(page, "Cancel").click();
  expect(await outcomeOf(page)).toBe("Cancelled");

  await button(page, "Run the check").click();
  await page.getByText(/^Step ([2-9]|\d\d+) /).waitFor();
  await page.reload();
  await page.getByRole("heading", { name: "WebGPU found no GPU" }).waitFor();
  const interrupted = await reportOf(page);
  expect(interrupted).toMatchObject({
    status: "interrupted",
    running: { name: expect.any(String) },
  });
  expect(passedIn(interrupted)).toBeGreaterThan(0);
  await field(page, "Report").selectOption("1. Partial: GPU lost");
  expect(await reportOf(page)).toEqual(lost);
  await expectUsable(page);
});

// The built page in Chromium, below a path of its own, as a static host may put it.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import axe from "axe-core";
import type { BrowserContextOptions, Page } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { launchChromium, watchErrors } from "./browsers.ts";
import { serve } from "./server.ts";

const server = await serve(fileURLToPath(new URL("../../dist", import.meta.url)), "/some/path/");
const browser = await launchChromium();
afterAll(async () => {
  await browser.close();
  await server.close();
});

/** A first visit. The test fails if the page logs an error. `before` runs ahead of its script. */
export async function visit(
  hash = "",
  { before, ...options }: BrowserContextOptions & { before?: () => void } = {},
): Promise<Page> {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(60_000);
  const errors = watchErrors(page);
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  if (before) await page.addInitScript(before);
  await page.goto(server.url + hash);
  return page;
}

export function button(page: Page, name: string) {
  return page.getByRole("button", { name, exact: true });
}

/** A field of the view that is showing. */
export function field(page: Page, label: string) {
  return page.locator(".view:visible").getByLabel(new RegExp(`^${label}(\\d|$)`));
}

export async function download(page: Page, name: string): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return readFileSync(await file.path(), "utf8");
}

/** Waits for the view's job to end, and gives its last word, or its error. */
export async function outcomeOf(page: Page): Promise<string> {
  const form = page.locator("form:visible");
  const last = form.getByText(/^(Finished|Cancelled)$/).or(form.getByRole("alert"));
  return last.innerText({ timeout: 0 });
}

/** In light on a desktop and in dark on a phone: no sideways scrolling, and nothing for axe. */
export async function expectUsable(page: Page): Promise<void> {
  await page.evaluate(axe.source);
  for (const [colorScheme, width] of [
    ["dark", 320],
    ["light", 1280],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 720 });
    await expect.poll(() => page.evaluate("document.documentElement.scrollWidth")).toBe(width);
    const { violations } = await page.evaluate<axe.AxeResults>("axe.run()");
    expect(
      violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
    ).toEqual([]);
  }
}

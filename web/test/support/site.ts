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

type Script = () => void;

/** A first visit. The test fails if the page logs an error. `before` runs ahead of its script. */
export async function visit(
  hash = "",
  { before = [], ...options }: BrowserContextOptions & { before?: Script | Script[] } = {},
): Promise<Page> {
  const context = await browser.newContext(options);
  context.setDefaultTimeout(60_000);
  const errors: string[][] = [];
  context.on("page", (page) => errors.push(watchErrors(page)));
  onTestFinished(async () => {
    await context.close();
    expect(errors.flat()).toEqual([]);
  });
  const page = await context.newPage();
  for (const script of [before].flat()) await page.addInitScript(script);
  await page.goto(server.url + hash);
  return page;
}

/** The same address in a second tab, which shares the first one's storage. */
export async function anotherTab(page: Page): Promise<Page> {
  const other = await page.context().newPage();
  await other.goto(page.url());
  return other;
}

export function button(page: Page, name: string) {
  return page.getByRole("button", { name, exact: true });
}

/** A field of the view that is showing. */
export function field(page: Page, label: string) {
  return page.locator(".view:visible").getByLabel(new RegExp(`^${label}(\\d|Whole|$)`));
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

/** Starts the view's job, and cancels it from inside the page as soon as its status matches. */
export async function startAndCancel(page: Page, name: string, status: RegExp): Promise<void> {
  await page.locator("form:visible").evaluate((form: HTMLFormElement, pattern) => {
    const observer = new MutationObserver(() => {
      if (!pattern.test(form.querySelector("[role=status]")?.textContent ?? "")) return;
      observer.disconnect();
      form.requestSubmit();
    });
    observer.observe(form, { subtree: true, childList: true, characterData: true });
  }, status);
  await button(page, name).click();
  expect(await outcomeOf(page)).toBe("Cancelled");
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

// Starts the browsers that `./run test browser` has found or fetched.
import { type Browser, chromium, type Page } from "playwright-core";
import puppeteer from "puppeteer-core";

function programIn(variable: string): string {
  const program = process.env[variable];
  if (!program) throw new Error(`${variable} must name a browser; ./run test browser sets it`);
  return program;
}

/** On SwiftShader, which comes with it, unless WGEMM_TEST_GPU=1. */
export function launchChromium(): Promise<Browser> {
  const adapter =
    process.env.WGEMM_TEST_GPU === "1"
      ? ["--enable-features=Vulkan", "--use-angle=vulkan", "--disable-vulkan-surface"]
      : ["--use-webgpu-adapter=swiftshader"];
  return chromium.launch({
    executablePath: programIn("WGEMM_CHROMIUM"),
    args: [
      "--enable-unsafe-webgpu",
      ...adapter,
      // On a busy machine, SwiftShader compiles for longer than the watchdog waits.
      "--disable-gpu-watchdog",
      // Drawing the page through SwiftShader is far slower than drawing it directly.
      "--disable-gpu-compositing",
      "--disable-gpu-rasterization",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
}

/** On the Vulkan driver that ./run offers. Playwright can only drive its own build of Firefox. */
export function launchFirefox() {
  return puppeteer.launch({
    browser: "firefox",
    executablePath: programIn("WGEMM_FIREFOX"),
    protocolTimeout: 0,
    extraPrefsFirefox: {
      "dom.webgpu.enabled": true,
      "gfx.webgpu.ignore-blocklist": true,
      "network.dns.disabled": true,
    },
  });
}

/** What the two drivers have in common. */
export interface AnyBrowser {
  newPage(): Promise<{
    goto(url: string): Promise<unknown>;
    evaluate(expression: string): Promise<unknown>;
  }>;
  close(): Promise<void>;
}

export const launchers: Record<"Chromium" | "Firefox", () => Promise<AnyBrowser>> = {
  async Chromium() {
    const browser = await launchChromium();
    // Tabs share their storage only within a context.
    const context = await browser.newContext();
    return { newPage: () => context.newPage(), close: () => browser.close() };
  },
  Firefox: launchFirefox,
};

/** Gives a list that fills with the page's uncaught exceptions and console errors. */
export function watchErrors(page: Page): string[] {
  const errors: string[] = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => {
    if (message.type() === "error") errors.push(message.text());
  });
  return errors;
}

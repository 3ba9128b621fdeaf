// The adapter's panel, the page without WebGPU, and Explore.
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { listDevices, loseGpu } from "./support/faults.ts";
import { button, expectUsable, field, visit } from "./support/site.ts";

const obstacles: [advice: string, before: () => void][] = [
  ["dom.webgpu.enabled", () => Reflect.deleteProperty(Navigator.prototype, "gpu")],
  ["graphics acceleration", () => Object.assign(navigator.gpu, { requestAdapter: () => null })],
  [
    "over https",
    () => {
      Reflect.deleteProperty(Navigator.prototype, "gpu");
      Object.defineProperty(window, "isSecureContext", { value: false });
    },
  ],
];

test.each(obstacles)("without WebGPU the page advises: %s", async (advice, before) => {
  const page = await visit("", { before });
  expect(await page.getByRole("alert").innerText()).toContain(advice);
  expect(await page.getByRole("alert").innerText()).not.toMatch(/Node|navigator/);
  expect(await page.getByRole("navigation").count()).toBe(0);
  await expectUsable(page);
});

test("the adapter's name is text, and a missing feature comes with advice", async () => {
  const page = await visit("", {
    before: () => {
      const name = "<i>Some</i> GPU";
      Object.defineProperty(GPUAdapterInfo.prototype, "description", { value: name });
      Object.defineProperty(GPUAdapter.prototype, "features", { value: new Set() });
    },
  });
  await page.getByText("<i>Some</i> GPU").click();
  expect(await page.locator(".features").innerText()).toMatch(/f16 missing.*packed two to a word/s);
  await expectUsable(page);
});

test("a lost device is reported", async () => {
  const page = await visit("", {
    before: () => {
      const { createShaderModule } = GPUDevice.prototype;
      GPUDevice.prototype.createShaderModule = function (descriptor) {
        this.destroy();
        return createShaderModule.call(this, descriptor);
      };
    },
  });
  await page.getByRole("heading", { name: "The GPU was lost" }).waitFor();
  expect(await button(page, "Reload").isVisible()).toBe(true);
});

test.each(["light", "dark"] as const)(
  "the theme starts %s, and a switch lasts",
  async (colorScheme) => {
    const page = await visit("", { colorScheme });
    const theme = async () => {
      const colour = await page.evaluate(() => getComputedStyle(document.body).color);
      return Number(colour.match(/\d+/)) < 128 ? "light" : "dark";
    };
    expect(await theme()).toBe(colorScheme);
    await button(page, "Switch between light and dark").click();
    await expect.poll(theme).not.toBe(colorScheme);
    await page.reload();
    await button(page, "Switch between light and dark").waitFor();
    expect(await theme()).not.toBe(colorScheme);

    // Switched back, it follows the system again.
    await button(page, "Switch between light and dark").click();
    await expect.poll(theme).toBe(colorScheme);
    await page.emulateMedia({ colorScheme: colorScheme === "dark" ? "light" : "dark" });
    await expect.poll(theme).not.toBe(colorScheme);
  },
);

async function numbersOf(page: Page, matrix: string): Promise<number[]> {
  const texts = await page.locator(`.diagram .${matrix} .value`).allTextContents();
  return texts.map((text) => Number(text.replace("−", "-")));
}

test("Explore shows A times B, and the offsets of what is pointed at", async () => {
  const page = await visit();
  const [m, n, k] = [6, 7, 3];
  for (const [label, size] of Object.entries({ M: m, N: n, K: k })) {
    await field(page, label).fill(String(size));
  }
  await page.getByText(`B ${k}×${n}`).waitFor();
  const [a, b, c] = await Promise.all([..."abc"].map((matrix) => numbersOf(page, matrix)));
  const expected = Array.from({ length: m * n }, (_, at) =>
    [0, 1, 2].reduce((sum, i) => sum + a[Math.floor(at / n) * k + i] * b[i * n + (at % n)], 0),
  );
  expect(c).toEqual(expected);

  await page
    .locator(".diagram .c .value")
    .nth(4 * n + 5)
    .hover({ force: true });
  await page.getByRole("heading", { name: "C[4, 5]" }).waitFor();
  const offsets = await page.locator(".readout li code").allTextContents();
  expect(offsets).toEqual(["12, 13, 14", "5, 12, 19", "33", "32–34, 39–41"]);
  expect(await page.locator(".verdict").innerText()).toContain("Verified");
  await expectUsable(page);
});

test("Explore runs each of its kernels, and refuses a size out of range", async () => {
  const page = await visit();
  await field(page, "N").fill("128");
  for (const tile of ["8×8", "16×32", "32×32", "64×64"]) {
    const label = await field(page, "Tile").getByText(tile).textContent();
    await field(page, "Tile").selectOption({ label: label as string });
    const verdict = () => page.locator(".verdict").textContent();
    await expect.poll(verdict).toMatch(new RegExp(`Verified.*tile=${tile.replace("×", "x")}`));
  }
  await field(page, "N").fill("129");
  expect(await page.getByRole("alert").innerText()).toBe("1 to 128");
  expect(await page.getByText("C 8×128").isVisible()).toBe(true);
});

test("a size field keeps what is typed, and asks for a whole number", async () => {
  const page = await visit();
  for (const typed of ["12.5", "3.0", "007", "1e1"]) {
    await field(page, "K").clear();
    await field(page, "K").pressSequentially(typed);
    expect(await field(page, "K").inputValue()).toBe(typed);
    expect(await page.getByRole("alert").allInnerTexts()).toEqual(
      typed === "12.5" ? ["Whole numbers"] : [],
    );
  }
  await page.getByText("A 8×10").waitFor();
});

test("arrow keys move the pick that the pointer is on, and a click holds it", async () => {
  const page = await visit();
  const output = (row: number, column: number) =>
    page.locator(".diagram .c .value").nth(10 * row + column);
  const pick = async () => (await page.locator(".readout h3").innerText()).split(" =")[0];
  await expect.poll(pick).toBe("C[2, 5]");
  await page.keyboard.press("ArrowRight");
  expect.soft(await pick()).toBe("C[2, 6]");

  await field(page, "K").focus();
  await output(1, 1).hover({ force: true });
  await page.keyboard.press("ArrowDown");
  expect.soft([await pick(), await field(page, "K").inputValue()]).toEqual(["C[2, 1]", "5"]);

  await output(3, 3).click({ force: true });
  await output(0, 0).hover({ force: true });
  expect.soft(await pick()).toBe("C[3, 3]");
  await output(3, 3).click({ force: true });
  await output(0, 1).hover({ force: true });
  expect(await pick()).toBe("C[0, 1]");
  await output(1, 2).click({ force: true });
  await page.keyboard.press("Escape");
  await output(0, 2).hover({ force: true });
  expect(await pick()).toBe("C[0, 2]");

  await field(page, "K").click({ position: { x: 10, y: 10 } });
  await page.keyboard.press("ArrowUp");
  expect([await pick(), await field(page, "K").inputValue()]).toEqual(["C[0, 2]", "6"]);
});

test("Explore keeps its product when the GPU is lost", async () => {
  const page = await visit("", { before: listDevices });
  await page.locator(".diagram").waitFor();
  await loseGpu(page);
  await button(page, "New numbers").click();
  await page.locator(".view:visible").getByRole("alert").waitFor();
  expect(await page.locator(".diagram").isVisible()).toBe(true);
});

test("the keyboard alone reaches an output, and another view", async () => {
  const page = await visit();
  const tabTo = async (selector: string) => {
    await page.locator(selector).waitFor();
    for (let presses = 0; presses < 20; presses++) {
      await page.keyboard.press("Tab");
      if (await page.locator(`${selector}:focus`).count()) return;
    }
    throw new Error(`Tab never reaches ${selector}`);
  };
  await tabTo(".diagram svg");
  for (const key of ["PageUp", "ArrowUp", "ArrowDown", "End", "ArrowLeft"]) {
    await page.keyboard.press(key);
  }
  await expect.poll(() => page.locator(".readout h3").innerText()).toMatch(/^C\[1, 8\]/);
  await tabTo("a[href='#tune']");
  await page.keyboard.press("Enter");
  await expect.poll(() => button(page, "Tune").isVisible()).toBe(true);
});

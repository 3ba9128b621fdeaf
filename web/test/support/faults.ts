// Scripts that run ahead of the page's own, and make its GPU misbehave.
import type { Page } from "playwright-core";

declare global {
  /** In the page: every device that it has requested. */
  var devices: GPUDevice[];
}

export function listDevices(): void {
  globalThis.devices = [];
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    const device = await requestDevice.call(this, descriptor);
    devices.push(device);
    return device;
  };
}

/** The visit must have begun with `listDevices`. */
export async function loseGpu(page: Page): Promise<void> {
  await page.evaluate(() => {
    for (const device of devices) device.destroy();
  });
  await page.getByRole("heading", { name: "The GPU was lost" }).waitFor();
}

/** From now on, products whose shaders have such a label leave their second row unwritten. */
export function spoilShaders(page: Page, label: RegExp): Promise<void> {
  return page.evaluate((pattern) => {
    const { createShaderModule } = GPUDevice.prototype;
    GPUDevice.prototype.createShaderModule = function ({ code, label = "" }) {
      const spoilt = code.replace(/fn finish\(.*\{/, "$& if (row == 1u) { return; }");
      return createShaderModule.call(this, { label, code: pattern.test(label) ? spoilt : code });
    };
  }, label);
}

// Rules for the WGSL sources that no run on a device is sure to enforce.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const folder = new URL("../../shaders/", import.meta.url);
const names = readdirSync(folder, { recursive: true, encoding: "utf8" });

// Dawn on Vulkan zeroes such a variable once for each call, and not for each turn of a loop.
test("a variable in a nested block has an initializer", () => {
  const sources = names.filter((name) => name.endsWith(".wgsl"));
  expect(sources.length).toBeGreaterThan(100);
  const offenders = sources.filter((name) =>
    /^ {4,}var \w+: [^=]*;$/m.test(readFileSync(new URL(name, folder), "utf8")),
  );
  expect(offenders).toEqual([]);
});

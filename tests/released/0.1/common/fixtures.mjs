import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const fixture = (name) => fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));
export const readFixture = (name) => readFileSync(fixture(name), "utf8");

import { readdirSync, readFileSync } from "node:fs";
import type { Case } from "../corpus/case.ts";

/** Each case's name gets its file's in front. */
export function readCorpus(folder: URL): Case[] {
  return readdirSync(folder)
    .filter((file) => file.endsWith(".json"))
    .sort()
    .flatMap((file) => {
      const cases: Case[] = JSON.parse(readFileSync(new URL(file, folder), "utf8"));
      return cases.map((item) => ({ ...item, name: `${file.split(".")[0]}: ${item.name}` }));
    });
}

// Holds TypeScript's names and fields to the core's lists of them, which are read from its source.
// tests/core/lists_test.cpp holds those lists to the C++ types.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { createPlanner } from "wgemm";
import { errorCodes } from "../src/error.ts";
import { dtypes, slots } from "../src/problem.ts";
import { families, packedFamilies, permittedFamilies, weightsFamilies } from "./corpus/case.ts";

const pathOf = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

function sourceOf(folder: string): string {
  const read = (file: string) => readFileSync(pathOf(`${folder}/${file}`), "utf8");
  return readdirSync(pathOf(folder)).map(read).join("\n");
}

const capturesIn = (text: string, pattern: RegExp) =>
  [...text.matchAll(pattern)].map(([, word]) => word);

/** `list` captures a type's name and the body of its list, and `item` each entry of that body. */
function listsIn(folder: string, list: RegExp, item: RegExp): Record<string, string[]> {
  const lists = [...sourceOf(folder).matchAll(list)];
  return Object.fromEntries(lists.map(([, type, body]) => [type, capturesIn(body, item)]));
}

const enums = listsIn("include/wgemm", /\bk(\w+)Names\{([^}]*)\}/g, /"(.+?)"/g);
const structs = listsIn("src/json", /forEachField\(Is<(\w+)>[^{]*\{([^}]*)\}/g, /FIELD\((\w+)\)/g);
const shared = listsIn(
  "src/json",
  /void forEach(Convolution)Field[^{]*\{([^}]*)\}/g,
  /FIELD\((\w+)\)/g,
);
for (const type of ["Conv1d", "Conv2d", "ConvTranspose"]) structs[type].push(...shared.Convolution);

test("the names that cross to WebAssembly as numbers are in the core's order", () => {
  expect(errorCodes).toEqual(enums.ErrorCode);
  expect(dtypes).toEqual(enums.DType);
  expect(slots).toEqual(enums.Slot);
});

/** Where a type is not simply the one of the same name, with the same names or fields. */
const irregular: Record<string, string> = {
  Access: `Shader["bindings"][number]`,
  Placement: "keyof Sizes",
  Matmul: `Exclude<keyof Matmul, "op">`,
  Conv1d: `Exclude<keyof Conv1d, "op">`,
  ConvTranspose: `Exclude<keyof ConvTranspose, "op">`,
  Conv2d: `Exclude<keyof Conv2d, "op">`,
  Attention: `Exclude<keyof Attention, "op">`,
  Plan: `Exclude<keyof Plan, "version">`,
  TuningTable: `Exclude<keyof TuningTable, "version">`,
  Verification: `Exclude<keyof Verification, "passed">`,
  TuneOptions: `Exclude<keyof TuneOptions, "onTrial" | "signal">`,
  SweepOptions: `Exclude<keyof SweepOptions, "onRung" | "signal">`,
};

test("each type has the core's names or fields, and no others", () => {
  expect(Object.keys({ ...enums, ...structs })).toEqual(
    expect.arrayContaining(Object.keys(irregular)),
  );
  const [ops] = capturesIn(sourceOf("src/json"), /kOpNames\{([^}]*)\}/g);
  const exports = capturesIn(sourceOf("src/wasm"), /^WGEMM_EXPORT\((\w+)\)/gm);
  const unions: [union: string, names: string[]][] = [
    [`AnyProblem["op"]`, capturesIn(ops, /"(.+?)"/g)],
    ["keyof Exports", [...exports, "memory", "_initialize", "malloc", "free"]],
  ];
  for (const [type, names] of Object.entries(enums)) unions.push([irregular[type] ?? type, names]);
  for (const [type, names] of Object.entries(structs))
    unions.push([irregular[type] ?? `keyof ${type}`, names]);

  // Types do not exist at run time, so the compiler checks a program that is made from the lists.
  const files = readdirSync(pathOf("js/src")).filter((file) => file.endsWith(".ts"));
  const imports = files.map((file) => {
    const source = readFileSync(pathOf(`js/src/${file}`), "utf8");
    const types = capturesIn(source, /^export (?:interface|type) (\w+)/gm);
    return `import type { ${types} } from "../../src/${file.replace(/ts$/, "js")}";`;
  });
  const checks = unions.map(
    ([union, names]) =>
      `({ ${names.map((name) => `"${name}": 0`)} }) satisfies Record<${union}, 0>;`,
  );
  const folder = pathOf("js/build/lists");
  const config = {
    extends: "../../tsconfig.json",
    compilerOptions: { rootDir: "../.." },
    include: ["."],
  };
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/tsconfig.json`, JSON.stringify(config));
  writeFileSync(`${folder}/lists.ts`, [...imports, ...checks].join("\n"));
  const tsc = spawnSync(pathOf("js/node_modules/.bin/tsc"), ["-p", folder], { encoding: "utf8" });
  expect(tsc.stdout + tsc.stderr).toBe("");
  expect(tsc.status).toBe(0);
});

test("the random cases know every family of kernels", async () => {
  const planner = await createPlanner({ op: "matmul", a: { shape: [8, 8] }, b: { shape: [8, 8] } });
  const known = planner.explain().map(({ kernel }) => kernel.split(":")[0]);
  expect(
    new Set([...families, ...weightsFamilies, ...permittedFamilies, ...packedFamilies]),
  ).toEqual(new Set(known));
});

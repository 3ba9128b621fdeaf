// devices, bench, sweep and tune. Of a time, all that counts is that there is one.
import assert from "node:assert/strict";
import { test } from "node:test";
import { checkIncludes, checkKernel } from "../common/expect.mjs";
import { readFixture } from "../common/fixtures.mjs";
import { json, read, wgemm, write } from "../common/program.mjs";

const [adapter] = json("devices");
const { implementation } = adapter.caps;
const device = `--adapter ${adapter.name.split(" ")[0]} --default-limits`;
const brief = "--seconds 0.001";
const resources = { threads: Number, sumsPerThread: Number, workgroupBytes: Number };

function typesOf(value) {
  if (typeof value !== "object") return value.constructor;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, typesOf(item)]));
}

test("devices", () => {
  checkIncludes(adapter, typesOf(JSON.parse(readFixture("devices.json"))[0]));
  assert.ok(wgemm("devices").stdout.includes(adapter.name));
});

test("bench", () => {
  const options = `--kernel naive --kernel auto --samples 0 --copies 2 --untuned ${device}`;
  const measured = {
    kernel: String,
    seconds: Number,
    timestamps: Boolean,
    flops: 128,
    bytes: 192,
    gigaflopsPerSecond: Number,
    gigabytesPerSecond: Number,
    resources,
    verification: {
      passed: true,
      checked: 16,
      failures: 0,
      inexact: Number,
      maxError: Number,
      maxErrorOverBound: Number,
      worstIndex: Number,
      worstValue: Number,
      worstReference: Number,
    },
  };
  const report = json(`bench matmul 4 ${brief} ${options}`);
  checkIncludes(report, {
    adapter: adapter.name,
    implementation,
    problem: { op: "matmul", a: { shape: [4, 4] } },
    results: [measured, measured],
  });
  checkKernel(report.results[0].kernel, "naive");
  assert.ok(report.results[0].seconds > 0);
  assert.match(wgemm(`bench conv2d 1x1x4x4 1x2x2 --kernel naive ${brief}`).stdout, /naive/);
});

test("bench reports a kernel that does not apply, and has status 1", () => {
  const report = json(`bench matmul 4 --kernel depthwise --kernel naive ${brief}`, { status: 1 });
  checkIncludes(report.results, [{ kernel: "depthwise", error: String }, { seconds: Number }]);
});

const sweep = `sweep --size 8 --rung naive ${brief} ${device} --tuning none.json`;

test("sweep", () => {
  const rung = {
    description: String,
    kernel: String,
    seconds: Number,
    gigaflopsPerSecond: Number,
    speedUp: Number,
    shareOfPeak: Number,
    shareOfBandwidth: Number,
    resources,
  };
  // A rung that the device cannot run is no failure.
  const report = json(`${sweep} --rung subgroup-matrix`);
  checkIncludes(report, {
    adapter: adapter.name,
    implementation,
    size: 8,
    cancelled: false,
    peaks: { flopsPerSecond: Number, matrixFlopsPerSecond: Number, bytesPerSecond: Number },
    rungs: [
      { ...rung, name: "naive", error: "", speedUp: 1 },
      { ...rung, name: "subgroup-matrix", seconds: 0 },
    ],
  });
  assert.notEqual(report.rungs[1].error, "");
  assert.match(wgemm(sweep).stdout, /naive/);
});

test("sweep --csv", () => {
  const [header, row, ...rest] = wgemm(`${sweep} --csv`).stdout.trimEnd().split("\n");
  const columns = [
    "name",
    "size",
    "seconds",
    "gigaflopsPerSecond",
    "speedUp",
    "shareOfPeak",
    "shareOfBandwidth",
    "sumsPerThread",
    "workgroupBytes",
    "kernel",
    "error",
  ];
  assert.deepEqual(header.split(",").slice(0, columns.length), columns);
  assert.match(row, /^naive,8(,\d[\d.e+-]*){7},"naive[^"]*",""(,|$)/);
  assert.deepEqual(rest, []);
});

test("sweep knows each rung's name", () => {
  const names = [
    "naive naive-32 naive-256 tiles-16x16 tiles-32x32 4x4 8x8 8x8-direct 8x8-subgroups",
    "naive-f16 8x8-f16 subgroup-matrix auto auto-f16",
  ];
  // To run them would take long. An unknown name has status 2, before the adapter is looked for.
  const rungs = names
    .join(" ")
    .split(" ")
    .map((name) => `--rung ${name}`);
  wgemm(`sweep ${rungs.join(" ")} --adapter no-such-adapter`, { status: 1 });
});

const entry = {
  adapter: String,
  implementation,
  features: String,
  kind: String,
  sizes: [1, 4, 4, 4],
  kernel: String,
  seconds: Number,
  defaultKernel: String,
  defaultSeconds: Number,
};

test("tune", () => {
  const report = json(`tune matmul 4 --family naive ${brief} ${device} --tuning mine.json`);
  checkIncludes(report, {
    table: "mine.json",
    results: [{ problem: { op: "matmul" }, entry, flops: 128, cancelled: false }],
  });
  checkIncludes(report.results[0].trials[0], { kernel: String, seconds: Number, error: "" });
  checkIncludes(JSON.parse(read("mine.json")), {
    version: Number,
    entries: [report.results[0].entry],
  });
});

test("tune file, into the cache", () => {
  write("list.txt", "# Two problems.\nmatmul 4 # The first.\n\nconv2d 1x1x4x4 1x2x2 --pad 1\n");
  wgemm(`tune file list.txt --family naive ${brief} ${device}`);
  checkIncludes(JSON.parse(read("wgemm/tuning.json")).entries, [entry, { kernel: String }]);
});

test("tune leaves a damaged table as it is, and has status 1", () => {
  write("damaged.json", "{");
  wgemm(`tune conv2d 1x1x4x4 1x2x2 ${brief} --tuning damaged.json`, { status: 1 });
  assert.equal(read("damaged.json").toString(), "{");
});

// A program that uploads more than its address space has room for, and prints the error's code.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { lavapipe, openContext } from "./dawn.ts";

const context = await openContext(lavapipe());
const k = 100_000_000;
const data = new Float32Array(k);
const mappedBytes = 4096 * Number.parseInt(readFileSync("/proc/self/statm", "utf8"), 10);
execFileSync("prlimit", [`--pid=${process.pid}`, `--as=${mappedBytes + data.byteLength * 1.5}`]);
const product = context.matmul({ data, shape: [1, k] }, { data, shape: [k, 1] });
console.log(await product.catch((error) => error.code));
context.device.destroy();

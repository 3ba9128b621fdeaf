// What the client's files share.
import assert from "node:assert/strict";
import { after } from "node:test";
import { create } from "webgpu";
import {
  type Context,
  type ContextOptions,
  createContext,
  type ErrorCode,
  type HostTensor,
  type RequestDeviceOptions,
  requestDevice,
  type Shape,
  WgemmError,
} from "wgemm";

export const gpu = create([]);
const request: RequestDeviceOptions = { gpu, powerPreference: "high-performance" };
export const { device, adapter } = await requestDevice(request);
after(() => device.destroy());

const options: ContextOptions = { adapter };
export const context: Context = await createContext(device, options);

export function f32(shape: Shape, ...values: number[]): HostTensor<Float32Array> {
  return { data: new Float32Array(values), shape };
}

export function same(actual: Iterable<number>, expected: number[]): void {
  // The sum turns a negative zero into zero.
  assert.deepEqual(
    Array.from(actual, (value) => value + 0),
    expected,
  );
}

export function failure(code: ErrorCode) {
  return (error: unknown) => error instanceof WgemmError && error.code === code;
}

// The 16-bit floats, as bits. Whole models pass through here, so each format has loops of its own.
// Their constants are literals, since a bundler makes variables of named ones, which doubles the time.
import { describe, refuse } from "./error.js";

const single = new Float32Array(1);
const singleBits = new Int32Array(single.buffer);

/**
 * The bits of an f32 that is rounded to odd. Unlike the nearest f32, that rounds on to a narrower
 * format just as the value itself would.
 */
function roundToOdd(value: number): number {
  single[0] = value;
  const nearest = single[0];
  const towardZero = (singleBits[0] as number) - Number(Math.abs(nearest) > Math.abs(value));
  return towardZero | Number(nearest !== value);
}

/** For the f32 values that give no normal f16. */
function narrowRareToF16(bits: number): number {
  const sign = (bits >>> 16) & 0x8000;
  const magnitude = bits & 0x7fffffff;
  if (magnitude > 0x7f800000) return 0x7e00;
  if (magnitude >= 0x47800000) return sign | 0x7c00;
  singleBits[0] = magnitude;
  // Doubles from 2^52 up have no fraction, so this sum rounds to a whole number, ties to even.
  return sign | ((single[0] as number) * 2 ** 24 + 2 ** 52 - 2 ** 52);
}

function decodeF16(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  if (exponent === 31) return fraction ? Number.NaN : sign * Infinity;
  return sign * (exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25));
}

/** V8 compiles a function that is called often better than a loop that is entered once. */
function inBlocks<
  From extends Int32Array | Uint16Array,
  To extends Int32Array | Uint16Array | Float32Array,
>(from: From, to: To, convert: (from: From, to: To) => void): To {
  const block = 4096;
  for (let at = 0; at < from.length; at += block) {
    convert(from.subarray(at, at + block) as From, to.subarray(at, at + block) as To);
  }
  return to;
}

function narrowToF16(from: Int32Array, to: Uint16Array): void {
  for (let i = 0, count = from.length; i < count; i++) {
    const bits = from[i] as number;
    // This counts from 2^-14, and f16's normal values end 30 exponents on.
    const above = (bits & 0x7fffffff) - 0x38800000;
    // A carry out of the 13 bits that are rounded off raises the exponent, at the top to infinity's.
    const rounded = (above + 0x800fff + ((above >> 13) & 1)) >> 13;
    to[i] = above >>> 0 < 30 << 23 ? ((bits >> 16) & 0x8000) | rounded : narrowRareToF16(bits);
  }
}

function narrowToBf16(from: Int32Array, to: Uint16Array): void {
  for (let i = 0, count = from.length; i < count; i++) {
    const bits = from[i] as number;
    const upper = bits >> 16;
    // Rounding would turn some NaNs into infinities or zeros.
    to[i] = (bits & 0x7fffffff) > 0x7f800000 ? upper | 0x40 : (bits + 0x7fff + (upper & 1)) >> 16;
  }
}

const singleNarrowed = new Uint16Array(1);

function narrowOne(value: number, narrow: typeof narrowToF16): number {
  singleBits[0] = roundToOdd(value);
  narrow(singleBits, singleNarrowed);
  return singleNarrowed[0] as number;
}

/** Every f16, by its bits. It is made at the first use. */
let f16Values: Float32Array | undefined;

function widenF16(from: Uint16Array, to: Float32Array): void {
  f16Values ??= new Float32Array(1 << 16).map((_, bits) => decodeF16(bits));
  const table = f16Values;
  for (let i = 0, count = from.length; i < count; i++) to[i] = table[from[i] as number] as number;
}

function widenBf16(from: Uint16Array, to: Int32Array): void {
  for (let i = 0, count = from.length; i < count; i++) to[i] = (from[i] as number) << 16;
}

function checkList(field: string, values: ArrayLike<unknown>): void {
  if (typeof values !== "object" || typeof values?.length !== "number") {
    refuse(field, values, "a number or an array of numbers");
  }
}

/** What stands for one number, such as "1.5", is that number. A nested row is not. */
function numberAt(field: string, values: ArrayLike<unknown>, index: number): number {
  const value = values[index];
  if (typeof value === "number") return value;
  const number = Number(value);
  return Number.isNaN(number) ? refuse(`${field}[${index}]`, value, "a number") : number;
}

function checkedBits(field: string, bits: number): number {
  // An Int16Array holds the same bits as negative numbers.
  const isBits = Number.isInteger(bits) && bits >= -0x8000 && bits <= 0xffff;
  return isBits ? bits & 0xffff : refuse(field, bits, "16 bits, as a whole number");
}

function f32BitsOf(values: ArrayLike<number>): Int32Array {
  checkList("values", values);
  if (describe(values) === "Float32Array") {
    const { buffer, byteOffset, length } = values as Float32Array;
    return new Int32Array(buffer, byteOffset, length);
  }
  const bits = new Int32Array(values.length);
  for (let i = 0; i < bits.length; i++) bits[i] = roundToOdd(numberAt("values", values, i));
  return bits;
}

function checkedArrayOfBits(bits: Uint16Array): Uint16Array {
  checkList("bits", bits);
  const arrayClass = describe(bits);
  if (arrayClass === "Uint16Array") return bits;
  if (/8(Clamped)?Array$/.test(arrayClass)) refuse("bits", bits, "a Uint16Array, not its bytes");
  return new Uint16Array(bits.length).map((_, i) =>
    checkedBits(`bits[${i}]`, numberAt("bits", bits, i)),
  );
}

/** The bits of the nearest f16, with ties to even. Overflows to infinity. */
export function toF16(value: number): number;
export function toF16(values: ArrayLike<number>): Uint16Array<ArrayBuffer>;
export function toF16(values: number | ArrayLike<number>): number | Uint16Array {
  if (typeof values === "number") return narrowOne(values, narrowToF16);
  const wide = f32BitsOf(values);
  return inBlocks(wide, new Uint16Array(wide.length), narrowToF16);
}

/** The value that f16 bits stand for. */
export function fromF16(bits: number): number;
export function fromF16(bits: Uint16Array): Float32Array<ArrayBuffer>;
export function fromF16(bits: number | Uint16Array): number | Float32Array {
  if (typeof bits === "number") return decodeF16(checkedBits("bits", bits));
  // A result is a Float16Array wherever its input was one, and then holds values, not bits.
  if (describe(bits) === "Float16Array") return new Float32Array(bits);
  const narrow = checkedArrayOfBits(bits);
  return inBlocks(narrow, new Float32Array(narrow.length), widenF16);
}

/** The bits of the nearest bfloat16, with ties to even. It has f32's range and 8 bits of precision. */
export function toBf16(value: number): number;
export function toBf16(values: ArrayLike<number>): Uint16Array<ArrayBuffer>;
export function toBf16(values: number | ArrayLike<number>): number | Uint16Array {
  if (typeof values === "number") return narrowOne(values, narrowToBf16);
  const wide = f32BitsOf(values);
  return inBlocks(wide, new Uint16Array(wide.length), narrowToBf16);
}

/** The value that bfloat16 bits stand for. */
export function fromBf16(bits: number): number;
export function fromBf16(bits: Uint16Array): Float32Array<ArrayBuffer>;
export function fromBf16(bits: number | Uint16Array): number | Float32Array {
  if (typeof bits === "number") {
    singleBits[0] = checkedBits("bits", bits) << 16;
    return single[0] as number;
  }
  if (describe(bits) === "Float16Array") refuse("bits", bits, "a Uint16Array");
  const narrow = checkedArrayOfBits(bits);
  return new Float32Array(inBlocks(narrow, new Int32Array(narrow.length), widenBf16).buffer);
}

// The 16-bit floats, as bits. Whole models pass through here, so each format has loops of its own.
import { describe, refuse } from "./error.js";

const SIGN = 0x8000;
const INFINITY = 0x7c00;
const QUIET_NAN = 0x7e00;
const FRACTION_BITS = 10;
const MIN_EXPONENT = -14;

// The bits of some f32 values.
const F32_INFINITY = 0x7f800000;
const F32_OF_2_TO_16 = 0x47800000;
const F32_OF_MIN_NORMAL = 0x38800000;
/** Of f32's fraction over f16's, and of its exponent's bias. */
const EXTRA_BITS = 13;
const EXTRA_BIAS = (127 - 15) << 23;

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

function narrowToF16(bits: number): number {
  const sign = (bits >>> 16) & SIGN;
  const magnitude = bits & 0x7fffffff;
  if (magnitude >= F32_OF_2_TO_16) return magnitude > F32_INFINITY ? QUIET_NAN : sign | INFINITY;
  if (magnitude >= F32_OF_MIN_NORMAL) {
    // A carry out of the fraction raises the exponent, at the top to infinity's.
    const odd = (magnitude >> EXTRA_BITS) & 1;
    return sign | ((magnitude - EXTRA_BIAS + 0xfff + odd) >> EXTRA_BITS);
  }
  singleBits[0] = magnitude;
  // Doubles from 2^52 up have no fraction, so this sum rounds to a whole number, ties to even.
  return sign | ((single[0] as number) * 2 ** 24 + 2 ** 52 - 2 ** 52);
}

function narrowToBf16(bits: number): number {
  const upper = bits >>> 16;
  // Rounding would turn some NaNs into infinities or zeros.
  if ((bits & 0x7fffffff) > F32_INFINITY) return upper | 0x40;
  return ((bits + 0x7fff + (upper & 1)) | 0) >>> 16;
}

function decodeF16(bits: number): number {
  const sign = bits & SIGN ? -1 : 1;
  const field = (bits & ~SIGN) >> FRACTION_BITS;
  const fraction = bits & ((1 << FRACTION_BITS) - 1);
  if ((bits & INFINITY) === INFINITY) return fraction ? Number.NaN : sign * Infinity;
  if (field === 0) return sign * fraction * 2 ** (MIN_EXPONENT - FRACTION_BITS);
  return sign * (fraction + (1 << FRACTION_BITS)) * 2 ** (field - 1 + MIN_EXPONENT - FRACTION_BITS);
}

/** Every f16, by its bits. It is made at the first use. */
let f16Values: Float32Array | undefined;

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
  if (typeof values === "number") return narrowToF16(roundToOdd(values));
  const wide = f32BitsOf(values);
  const narrow = new Uint16Array(wide.length);
  for (let i = 0; i < wide.length; i++) narrow[i] = narrowToF16(wide[i] as number);
  return narrow;
}

/** The value that f16 bits stand for. */
export function fromF16(bits: number): number;
export function fromF16(bits: Uint16Array): Float32Array<ArrayBuffer>;
export function fromF16(bits: number | Uint16Array): number | Float32Array {
  if (typeof bits === "number") return decodeF16(checkedBits("bits", bits));
  // A result is a Float16Array wherever its input was one, and then holds values, not bits.
  if (describe(bits) === "Float16Array") return new Float32Array(bits);
  const narrow = checkedArrayOfBits(bits);
  f16Values ??= new Float32Array(1 << 16).map((_, i) => decodeF16(i));
  const table = f16Values;
  const values = new Float32Array(narrow.length);
  for (let i = 0; i < narrow.length; i++) values[i] = table[narrow[i] as number] as number;
  return values;
}

/** The bits of the nearest bfloat16, with ties to even. It has f32's range and 8 bits of precision. */
export function toBf16(value: number): number;
export function toBf16(values: ArrayLike<number>): Uint16Array<ArrayBuffer>;
export function toBf16(values: number | ArrayLike<number>): number | Uint16Array {
  if (typeof values === "number") return narrowToBf16(roundToOdd(values));
  const wide = f32BitsOf(values);
  const narrow = new Uint16Array(wide.length);
  for (let i = 0; i < wide.length; i++) narrow[i] = narrowToBf16(wide[i] as number);
  return narrow;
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
  const wide = new Int32Array(narrow.length);
  for (let i = 0; i < narrow.length; i++) wide[i] = (narrow[i] as number) << 16;
  return new Float32Array(wide.buffer);
}

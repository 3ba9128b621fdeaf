// f16 where `Float16Array` is missing.
import { describe, refuse } from "./error.js";

const SIGN = 0x8000;
const INFINITY = 0x7c00;
const QUIET_NAN = 0x7e00;
const FRACTION_BITS = 10;
const MIN_EXPONENT = -14;

const double = new DataView(new ArrayBuffer(8));

function encode(value: number): number {
  if (Number.isNaN(value)) return QUIET_NAN;
  double.setFloat64(0, value);
  const top = double.getUint16(0);
  const sign = top & SIGN;
  const exponent = Math.max(((top & ~SIGN) >> 4) - 1023, MIN_EXPONENT);
  if (exponent > 15) return sign | INFINITY;
  // Doubles from 2^52 up have no fraction, so this sum rounds to a whole number, ties to even.
  const units = Math.abs(value) * 2 ** (FRACTION_BITS - exponent) + 2 ** 52 - 2 ** 52;
  // The leading one of `units`, and any carry out of it, add to the exponent's field.
  return sign | (((exponent - MIN_EXPONENT) << FRACTION_BITS) + units);
}

function decode(bits: number): number {
  const sign = bits & SIGN ? -1 : 1;
  const field = (bits & ~SIGN) >> FRACTION_BITS;
  const fraction = bits & ((1 << FRACTION_BITS) - 1);
  if ((bits & INFINITY) === INFINITY) return fraction ? Number.NaN : sign * Infinity;
  if (field === 0) return sign * fraction * 2 ** (MIN_EXPONENT - FRACTION_BITS);
  return sign * (fraction + (1 << FRACTION_BITS)) * 2 ** (field - 1 + MIN_EXPONENT - FRACTION_BITS);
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

/** The bits of the nearest f16, with ties to even. Overflows to infinity. */
export function toF16(value: number): number;
export function toF16(values: ArrayLike<number>): Uint16Array<ArrayBuffer>;
export function toF16(values: number | ArrayLike<number>): number | Uint16Array {
  if (typeof values === "number") return encode(values);
  checkList("values", values);
  return new Uint16Array(values.length).map((_, i) => encode(numberAt("values", values, i)));
}

/** The value that f16 bits stand for. */
export function fromF16(bits: number): number;
export function fromF16(bits: Uint16Array): Float32Array<ArrayBuffer>;
export function fromF16(bits: number | Uint16Array): number | Float32Array {
  if (typeof bits === "number") return decode(checkedBits("bits", bits));
  checkList("bits", bits);
  const arrayClass = describe(bits);
  // A result is a Float16Array wherever its input was one, and then holds values, not bits.
  if (arrayClass === "Float16Array") return Float32Array.from(bits);
  if (/8(Clamped)?Array$/.test(arrayClass)) refuse("bits", bits, "a Uint16Array, not its bytes");
  const values = new Float32Array(bits.length);
  if (arrayClass === "Uint16Array") return values.map((_, i) => decode(bits[i] as number));
  return values.map((_, i) => decode(checkedBits(`bits[${i}]`, numberAt("bits", bits, i))));
}

// To f16 as IEEE 754 has it, on every device. `pack2x16float` alone may truncate or flush
// subnormals, and if either value overflows it may spoil both. So it only ever gets values that
// are already zeros or normal f16 numbers.
fn round_to_halves(values: vec4f) -> vec2u {
  // The bits of 2^-14, f16's least normal number, and of 65520, which rounds past its largest.
  const LEAST_NORMAL = 0x38800000u;
  const OVERFLOW = 0x477ff000u;

  let bits = bitcast<vec4u>(values);
  let magnitude = bits & vec4u(0x7fffffffu);
  let nearest = (bits + 0xfffu + ((bits >> vec4u(13u)) & vec4u(1u))) & vec4u(0xffffe000u);
  // Zero wraps round to the largest integer.
  let subnormal = magnitude - 1u < vec4u(LEAST_NORMAL - 1u);
  let finite = magnitude < vec4u(OVERFLOW);
  if (all(finite) && !any(subnormal)) {
    return to_halves(bitcast<vec4f>(nearest));
  }

  // The bits of a subnormal f16 count units of 2^-24, and `round` breaks ties to even.
  let units = vec4u(round(bitcast<vec4f>(min(magnitude, vec4u(LEAST_NORMAL))) * 0x1p24f));
  let normal = ((nearest & vec4u(0x7fffffffu)) >> vec4u(13u)) - ((127u - 15u) << 10u);
  let special = select(vec4u(0x7c00u), vec4u(0x7e00u), is_nan(values));
  let halves = select(select(special, normal, finite), units, magnitude < vec4u(LEAST_NORMAL)) |
               ((bits >> vec4u(16u)) & vec4u(0x8000u));
  return halves.xz | (halves.yw << vec2u(16u));
}

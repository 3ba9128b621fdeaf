// Rounds to f16 as IEEE 754 does, on every device. `pack2x16float` alone may truncate or flush
// subnormals, and if either value overflows it may spoil both. So it only ever gets values that are
// already zeros or normal f16 numbers. Unpacking its answer would be no check: NVIDIA's compiler
// folds the pair away.
fn round_to_halves(values: vec4f) -> vec2u {
  // The bits of 2^-14, f16's least normal number, and of 65520, which rounds past its largest.
  const LEAST_NORMAL = 0x38800000u;
  const OVERFLOW = 0x477ff000u;

  let bits = bitcast<vec4u>(values);
  let magnitude = bits & vec4u(0x7fffffffu);
  // Zero wraps round to the largest integer.
  let below = magnitude - 1u;
  let least = min(min(below.x, below.y), min(below.z, below.w));
  let most = max(max(magnitude.x, magnitude.y), max(magnitude.z, magnitude.w));
  if (most < OVERFLOW && least >= LEAST_NORMAL - 1u) {
    let nearest = (bits + 0xfffu + ((bits >> vec4u(13u)) & vec4u(1u))) & vec4u(0xffffe000u);
    return to_halves(bitcast<vec4f>(nearest));
  }

  // Counts units of f16's last place, which is 2^(exponent - 10). `round` breaks ties to even.
  let size = min(magnitude, vec4u(OVERFLOW));
  let exponent = max(size & vec4u(0x7f800000u), vec4u(LEAST_NORMAL));
  let per_unit = bitcast<vec4f>(((2u * 127u + 10u) << 23u) - exponent);
  let units = vec4u(round(bitcast<vec4f>(size) * per_unit));
  let number = ((exponent - LEAST_NORMAL) >> vec4u(13u)) + units;
  let signs = (bits >> vec4u(16u)) & vec4u(0x8000u);
  let halves = select(number, vec4u(0x7e00u), is_nan(values)) | signs;
  return halves.xz | (halves.yw << vec2u(16u));
}

fn out_write(index: u32, count: u32, values: vec4f) {
  out_store(index, count, round_to_halves(values).xyxy);
}

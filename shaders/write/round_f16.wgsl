// To f16 as IEEE 754 has it, on every device. `pack2x16float` alone may truncate, and if either
// value overflows it may spoil both.
fn round_to_halves(values: vec4f) -> vec2u {
  let bits = bitcast<vec4u>(values);
  let magnitude = bits & vec4u(0x7fffffffu);
  let nearest = (bits + 0xfffu + ((bits >> vec4u(13u)) & vec4u(1u))) & vec4u(0xffffe000u);
  // 65520 is the least magnitude that rounds past f16's largest.
  let finite = magnitude < vec4u(0x477ff000u);
  if (all(finite)) {
    return to_halves(bitcast<vec4f>(nearest));
  }

  let special = ((bits >> vec4u(16u)) & vec4u(0x8000u)) |
                select(vec4u(0x7c00u), vec4u(0x7e00u), magnitude > vec4u(0x7f800000u));
  let patches = select(special, vec4u(), finite);
  return to_halves(bitcast<vec4f>(select(vec4u(), nearest, finite))) | patches.xz |
         (patches.yw << vec2u(16u));
}

// MXFP4: an exponent with a bias of 127, and 32 nibbles that are each a sign and one of 0, 0.5, 1,
// 1.5, 2, 3, 4 and 6. The levels are twice those, and the step is halved.

const CODE_BITS = 4u;
const CODE_ZERO = 0u;
const LARGEST_LEVEL = 12.0;

struct Fields {
  exponent: Field,
  nibbles: X_Span,
}

fn read_fields(block: u32, first: u32) -> Fields {
  return Fields(field_at(block), x_span(block + 1u + first % 16u));
}

fn codes_of(fields: Fields, first: u32, i: u32) -> Codes {
  return nibbles_of(fields.nibbles, first, i);
}

fn scaling_of(fields: Fields, first: u32, group: u32) -> vec2f {
  let exponent = bits_of(fields.exponent) & 255u;
  return vec2f(bitcast<f32>(select((exponent - 1u) << 23u, 0x200000u << exponent, exponent < 2u)), 0.0);
}

// Gives each level plus 16, in its byte.
fn raised_levels(codes: Codes) -> u32 {
  let bits = codes.bytes >> codes.shift;
  // 5, 6 and 7 gain their excess over 4, and 7 gains two more.
  let excess = bits & (((bits >> 2u) & EACH_BYTE) * 3u);
  let magnitude = (bits & (7u * EACH_BYTE)) + excess + (excess & (excess << 1u));
  // 16 less a magnitude is its complement in four bits, plus one.
  let negative = ((bits >> 3u) & EACH_BYTE) * 15u;
  return (magnitude ^ negative) + (16u * EACH_BYTE - negative);
}

fn levels_of(codes: Codes, mask: u32) -> vec4f {
  if (!UNPACKS_SUBNORMALS) {
    return floats_of(Codes(raised_levels(codes), 0u), 2u * mask + 1u, 16u);
  }
  // A nibble is a small float, so its bits can be moved into an f16's. There 0.5 is subnormal.
  let bits = vec2u(codes.bytes >> codes.shift);
  let halves = ((bits << vec2u(9u, 1u)) & vec2u(0x0e000e00u)) | ((bits << vec2u(12u, 4u)) & vec2u(0x80008000u));
  return from_halves(halves).xzyw * 0x1p15f;
}

fn level_bytes_of(codes: Codes) -> u32 {
  return signed_bytes(raised_levels(codes), 16u);
}

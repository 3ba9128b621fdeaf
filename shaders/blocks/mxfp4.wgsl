// MXFP4: an exponent with a bias of 127, and 32 nibbles that are each a sign and one of 0, 0.5, 1,
// 1.5, 2, 3, 4 and 6. The codes are twice those, and the step is halved.

const CODE_BITS = 5u;
const CODE_ZERO = 16u;

struct Fields {
  exponent: Field,
  nibbles: X_Span,
}

fn read_fields(block: u32, first: u32) -> Fields {
  return Fields(field_at(block), x_span(block + 1u + first % 16u));
}

fn codes_of(fields: Fields, first: u32, i: u32) -> Codes {
  let nibbles = nibbles_of(fields.nibbles, first, i);
  let bits = nibbles.bytes >> nibbles.shift;
  // 5, 6 and 7 gain their excess over 4, and 7 gains two more.
  let excess = bits & (((bits >> 2u) & EACH_BYTE) * 3u);
  let magnitude = (bits & (7u * EACH_BYTE)) + excess + (excess & (excess << 1u));
  // 16 less a magnitude is its complement in four bits, plus one.
  let negative = ((bits >> 3u) & EACH_BYTE) * 15u;
  return Codes((magnitude ^ negative) + (16u * EACH_BYTE - negative), 0u);
}

fn scaling_of(fields: Fields, first: u32, group: u32) -> vec2f {
  let exponent = bits_of(fields.exponent) & 255u;
  return vec2f(bitcast<f32>(select((exponent - 1u) << 23u, 0x200000u << exponent, exponent < 2u)), 0.0);
}

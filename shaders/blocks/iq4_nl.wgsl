// IQ4_NL: an f16 step, and 32 nibbles that each pick one of these levels:
// -127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89 and 113.

const CODE_BITS = 4u;
const CODE_ZERO = 8u;
const LARGEST_LEVEL = 127.0;

struct Fields {
  step: Field,
  nibbles: X_Span,
}

fn read_fields(block: u32, first: u32) -> Fields {
  return Fields(field_at(block), x_span(block + 2u + first % 16u));
}

fn codes_of(fields: Fields, first: u32, i: u32) -> Codes {
  return nibbles_of(fields.nibbles, first, i);
}

fn scaling_of(fields: Fields, first: u32, group: u32) -> vec2f {
  return vec2f(scale_of(bits_of(fields.step)), 0.0);
}

// A table that threads index each in their own way would leave the registers. This polynomial passes
// within 0.44 of every level, so it rounds to them exactly.
fn levels_of(codes: Codes, mask: u32) -> vec4f {
  let c = floats_of(codes, mask, CODE_ZERO);
  return round((((0.001586 * c + 0.08184) * c - 0.0168) * c + 11.44) * c + 1.433);
}

fn level_bytes_of(codes: Codes) -> u32 {
  return pack4x8snorm(levels_of(codes, CODE_MASK) / 127.0);
}

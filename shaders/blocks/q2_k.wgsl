// Q2_K: 256 weights in groups of 16. A block is a byte for each group, whose nibbles count its step
// and its minimum; two stripes of 32 bytes, each with 128 codes; and the f16 units of those counts.

const CODE_BITS = 2u;
const CODE_ZERO = 0u;

struct Fields {
  counts: Field,
  codes: X_Span,
  units: u32,
}

fn read_fields(block: u32, first: u32) -> Fields {
  return Fields(field_at(block + first / 16u), x_span(block + 16u + first / 128u * 32u + first % 32u),
                x_word(block / 4u + 20u));
}

fn codes_of(fields: Fields, first: u32, i: u32) -> Codes {
  return Codes(x_span_word(fields.codes, i), first / 32u % 4u * 2u);
}

fn scaling_of(fields: Fields, first: u32, group: u32) -> vec2f {
  let counts = (vec2u(bits_of(fields.counts)) >> (vec2u(0u, 4u) + 8u * group)) & vec2u(15u);
  return vec2f(counts) * vec2f(scale_of(fields.units), scale_of(fields.units >> 16u));
}

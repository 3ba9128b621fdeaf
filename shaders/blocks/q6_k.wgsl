// Q6_K: 256 weights in groups of 16. A block is two stripes of 64 bytes with the low nibbles of 128
// codes each; two of 32 bytes with their two high bits; a signed byte for each group, which counts
// its step; and the f16 unit of those counts.

const CODE_BITS = 6u;
const CODE_ZERO = 32u;

struct Fields {
  low: X_Span,
  high: X_Span,
  count: Field,
  unit: Field,
}

fn read_fields(block: u32, first: u32) -> Fields {
  return Fields(x_span(block + first / 128u * 64u + first % 64u),
                x_span(block + 128u + first / 128u * 32u + first % 32u),
                field_at(block + 192u + first / 16u), field_at(block + 208u));
}

fn codes_of(fields: Fields, first: u32, i: u32) -> Codes {
  let low = isolated(Codes(x_span_word(fields.low, i), first / 64u % 2u * 4u), 4u);
  let high = isolated(Codes(x_span_word(fields.high, i), first / 32u % 4u * 2u), 2u);
  return Codes(low + 16u * high, 0u);
}

fn scaling_of(fields: Fields, first: u32, group: u32) -> vec2f {
  let count = bitcast<i32>(bits_of(fields.count) << (24u - 8u * group)) >> 24u;
  return vec2f(f32(count) * scale_of(bits_of(fields.unit)), 0.0);
}

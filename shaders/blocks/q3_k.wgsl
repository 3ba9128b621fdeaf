// Q3_K: 256 weights in groups of 16. A block is 32 bytes of third bits; the low bits, striped as in
// Q2_K; 8 bytes with the low nibbles of each group's count of steps, and 4 with their two high bits;
// and the f16 unit of those counts, which start at -32.

const CODE_BITS = 3u;
const CODE_ZERO = 4u;

struct Fields {
  high: X_Span,
  low: X_Span,
  count_low: Field,
  count_high: Field,
  unit: Field,
}

fn read_fields(block: u32, first: u32) -> Fields {
  let group = first / 16u;
  return Fields(x_span(block + first % 32u), x_span(block + 32u + first / 128u * 32u + first % 32u),
                field_at(block + 96u + group % 8u), field_at(block + 104u + group % 4u),
                field_at(block + 108u));
}

fn codes_of(fields: Fields, first: u32, i: u32) -> Codes {
  let low = isolated(Codes(x_span_word(fields.low, i), first / 32u % 4u * 2u), 2u);
  let high = isolated(Codes(x_span_word(fields.high, i), first / 32u), 1u);
  return Codes(low + 4u * high, 0u);
}

fn scaling_of(fields: Fields, first: u32, group: u32) -> vec2f {
  let low = (bits_of(fields.count_low) >> (first / 128u * 4u + 8u * group)) & 15u;
  let high = (bits_of(fields.count_high) >> (first / 64u * 2u + 8u * group)) & 3u;
  return vec2f((f32(low + 16u * high) - 32.0) * scale_of(bits_of(fields.unit)), 0.0);
}

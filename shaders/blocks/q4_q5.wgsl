// Q4_0, Q4_1, Q5_0 and Q5_1: 32 weights. A block is an f16 step; in Q4_1 and Q5_1 an f16 that is
// added; in Q5_0 and Q5_1 32 fifth bits; and 16 bytes of nibbles.

const HEADER_BYTES = select(2u, 4u, X_HAS_MINIMUMS);
const CODE_BITS = select(4u, 5u, BLOCK_BYTES > HEADER_BYTES + 16u);
const CODE_ZERO = select(1u << (CODE_BITS - 1u), 0u, X_HAS_MINIMUMS);

struct Fields {
  header: Field,
  fifth_bits: X_Span,
  nibbles: X_Span,
}

fn read_fields(block: u32, first: u32) -> Fields {
  var fields: Fields;
  fields.header = field_at(block);
  if (CODE_BITS == 5u && X_HAS_MINIMUMS) {
    fields.fifth_bits.vectors[0].x = x_word(block / 4u + 1u);
  } else if (CODE_BITS == 5u) {
    fields.fifth_bits = x_span(block + HEADER_BYTES);
  }
  fields.nibbles = x_span(block + BLOCK_BYTES - 16u + first % 16u);
  return fields;
}

fn codes_of(fields: Fields, first: u32, i: u32) -> Codes {
  let nibbles = nibbles_of(fields.nibbles, first, i);
  if (CODE_BITS == 4u) {
    return nibbles;
  }
  // The product has a copy of the four bits every seven, so one lands on bit 4 of each byte.
  let four = (x_span_word(fields.fifth_bits, 0u) >> (first + 4u * i)) & 15u;
  return Codes(isolated(nibbles, 4u) | ((four * 0x02040810u) & (16u * EACH_BYTE)), 0u);
}

fn scaling_of(fields: Fields, first: u32, group: u32) -> vec2f {
  if (X_HAS_MINIMUMS) {
    return vec2f(scale_of(fields.header.word), -scale_of(fields.header.word >> 16u));
  }
  return vec2f(scale_of(bits_of(fields.header)), 0.0);
}

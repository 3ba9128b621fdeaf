// Q4_K and Q5_K: 256 weights in groups of 32. A block is two f16 units; 12 bytes that count each
// group's step and minimum in those units, in 6 bits each; in Q5_K 32 bytes of fifth bits; and four
// stripes of 32 bytes, whose low nibbles are one group and whose high nibbles the next.

const CODE_BITS = select(4u, 5u, BLOCK_BYTES > 144u);
const CODE_ZERO = 0u;

struct Fields {
  header: vec4u,
  fifth_bits: X_Span,
  nibbles: X_Span,
}

fn read_fields(block: u32, first: u32) -> Fields {
  var fields: Fields;
  fields.header = x_four_words(block / 4u);
  if (CODE_BITS == 5u) {
    fields.fifth_bits = x_span(block + 16u + first % 32u);
  }
  fields.nibbles = x_span(block + BLOCK_BYTES - 128u + first / 64u * 32u + first % 32u);
  return fields;
}

fn codes_of(fields: Fields, first: u32, i: u32) -> Codes {
  let is_high = select(first / 32u % 2u, i / 8u, X_RUN == 64u);
  let nibbles = Codes(x_span_word(fields.nibbles, i % 8u), 4u * is_high);
  if (CODE_BITS == 4u) {
    return nibbles;
  }
  let fifth = isolated(Codes(x_span_word(fields.fifth_bits, i % 8u), first / 32u + i / 8u), 1u);
  return Codes(isolated(nibbles, 4u) + 16u * fifth, 0u);
}

// The first four groups' counts are the low 6 bits of 8 bytes. The others have their two high bits
// above those, and their nibbles in the last 4 bytes.
fn scaling_of(fields: Fields, first: u32, group: u32) -> vec2f {
  let byte = vec2u((first / 32u % 4u + group) * 8u);
  let is_later = first / 128u;
  let low = select(fields.header.yz, fields.header.ww, is_later == 1u) >> (byte + is_later * vec2u(0u, 4u));
  let high = fields.header.yz >> (byte + is_later * 2u);
  let counts = (low & vec2u(15u)) | (high & vec2u(48u));
  return vec2f(counts) * vec2f(scale_of(fields.header.x), scale_of(fields.header.x >> 16u));
}

// Q8_0: an f16 step, and 32 signed bytes.

const CODE_BITS = 8u;
const CODE_ZERO = 128u;

struct Fields {
  step: Field,
  codes: X_Span,
}

fn read_fields(block: u32, first: u32) -> Fields {
  return Fields(field_at(block), x_span(block + 2u + first));
}

fn codes_of(fields: Fields, first: u32, i: u32) -> Codes {
  return Codes(x_span_word(fields.codes, i) ^ (128u * EACH_BYTE), 0u);
}

fn scaling_of(fields: Fields, first: u32, group: u32) -> vec2f {
  return vec2f(scale_of(bits_of(fields.step)), 0.0);
}

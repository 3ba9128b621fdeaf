// Reads a run's bytes, up to 32, that start on a multiple of X_ALIGNMENT, which may be less than a
// word. The compiler drops the reads of words that are never used.

const X_SPAN_VECTORS = min((X_RUN + 15u) / 16u, 2u);

struct X_Span {
  // Bytes that start within a word reach into one more, which the last vector holds.
  vectors: array<vec4u, X_SPAN_VECTORS + 1u>,
  shift: u32,
}

fn x_span(at: u32) -> X_Span {
  var span: X_Span;
  // @unroll
  for (var i = 0u; i < X_SPAN_VECTORS; i++) {
    span.vectors[i] = x_four_words(at / 4u + 4u * i);
  }
  if (X_ALIGNMENT < 4u) {
    span.vectors[X_SPAN_VECTORS].x = x_word(at / 4u + 4u * X_SPAN_VECTORS);
    span.shift = at % 4u * 8u;
  }
  return span;
}

// Gives bytes 4i to 4i + 3.
fn x_span_word(span: X_Span, i: u32) -> u32 {
  let word = span.vectors[i / 4u][i % 4u];
  if (X_ALIGNMENT == 4u) {
    return word;
  }
  let next = span.vectors[(i + 1u) / 4u][(i + 1u) % 4u];
  if (X_ALIGNMENT == 2u) {
    return select(word, (word >> 16u) | (next << 16u), span.shift != 0u);
  }
  // A shift by 32 would be one by 0.
  return (word >> span.shift) | ((next << 8u) << (24u - span.shift));
}

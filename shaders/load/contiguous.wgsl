// A loader fetches runs. A run is the X_RUN neighbouring elements that one thread loads together,
// along k if X_ALONG_K and else along m or n. Every loader has these functions:
//
//   x_cursor(place, outer)   precomputes the addressing for a position along m or n
//   x_fetch(cursor, k)       starts the reads of a run, and does nothing that would wait for them
//   x_quad(run, i)           gives elements 4i to 4i + 3, as f32
//   x_halves(run, i)         gives elements 8i to 8i + 7, as f16 bits
//   x_element(cursor, k)     reads one element, without a run
//
// This loader is for runs that are contiguous in memory, and reads 16 bytes at a time.

const X_VECTORS = X_RUN * X_BITS / 128u;

alias X_Cursor = X_Line;

struct X_Run {
  // A run of 16-bit floats that starts in the middle of a word reaches into one more word, which the last
  // vector holds.
  vectors: array<vec4u, X_VECTORS + 1u>,
  address: Address,
}

fn x_cursor(place: Place, outer: u32) -> X_Cursor {
  return x_line(place, outer);
}

fn x_fetch(cursor: X_Cursor, k: u32) -> X_Run {
  var run: X_Run;
  run.address = x_address(cursor, k);
  let word = run.address.index / X_PER_WORD;
  // @unroll
  for (var i = 0u; i < X_VECTORS; i++) {
    run.vectors[i] = x_four_words(word + 4u * i);
  }
  if (!X_STARTS_ON_WORDS) {
    run.vectors[X_VECTORS].x = x_word(word + 4u * X_VECTORS);
  }
  return run;
}

fn x_vector(run: X_Run, i: u32) -> vec4u {
  var words = run.vectors[i];
  if (!X_STARTS_ON_WORDS) {
    let next = vec4u(words.yzw, run.vectors[i + 1u].x);
    words = select(words, (words >> vec4u(16u)) | (next << vec4u(16u)), run.address.index % 2u == 1u);
  }
  return select(vec4u(), words, run.address.inside);
}

fn x_quad(run: X_Run, i: u32) -> vec4f {
  let inside = vec4(run.address.inside);
  if (X_BITS == 32u) {
    return x_input(bitcast<vec4f>(x_vector(run, i)), inside);
  }
  let words = x_vector(run, i / 2u);
  return x_input(x_widen(select(words.xy, words.zw, i % 2u == 1u)), inside);
}

fn x_halves(run: X_Run, i: u32) -> vec4u {
  if (X_BITS == 16u && !X_IS_BF16 && !X_ACTIVATED) {
    return x_vector(run, i);
  }
  return vec4u(to_halves(x_quad(run, 2u * i)), to_halves(x_quad(run, 2u * i + 1u)));
}

fn x_element(cursor: X_Cursor, k: u32) -> f32 {
  let address = x_address(cursor, k);
  let value = select(0.0, x_value(address.index), address.inside);
  return x_input(vec4f(value), vec4(address.inside)).x;
}

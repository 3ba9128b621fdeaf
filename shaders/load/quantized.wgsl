// The loader for 2-, 4- and 8-bit codes, with a scale and a zero point for each BLOCK of k. A run lies
// within one block. load/contiguous describes the functions.

const X_SCALED = true;
const X_ADDS_MINIMUMS = false;
const X_RUN_GROUPS = 1u;
// Packed zero points of under 8 bits leave differences that fit a signed byte. Others do not.
const X_HAS_MINIMUMS = HAS_ZERO_POINTS && ZEROS_BITS >= 8u;
const CODE_MASK = (1u << X_BITS) - 1u;
const X_WORDS = X_RUN / X_PER_WORD;

struct X_Cursor {
  codes: u32,
  scales: u32,
  zeros: u32,
}

struct X_Run {
  words: vec4u,
  scale_word: u32,
  zero_word: u32,
  scale_index: u32,
  zero_index: u32,
  mask: u32,
}

fn x_cursor(place: Place, outer: u32) -> X_Cursor {
  return X_Cursor(x_index(place, outer, outer), scales_index(place, outer, outer),
                  zeros_index(place, outer, outer));
}

fn x_fetch(cursor: X_Cursor, k: u32) -> X_Run {
  var run: X_Run;
  let word = (cursor.codes + k) / X_PER_WORD;
  if (X_WORDS == 4u) {
    run.words = x_four_words(word);
  } else if (X_WORDS == 2u) {
    run.words = x_two_words(word).xyxy;
  } else {
    run.words.x = x_word(word);
  }
  run.mask = hidden(CODE_MASK, k);
  run.scale_index = cursor.scales + k / BLOCK;
  run.scale_word = scales_word(run.scale_index / SCALES_PER_WORD);
  run.zero_index = cursor.zeros + k / BLOCK;
  run.zero_word = zeros_word(run.zero_index / ZEROS_PER_WORD);
  return run;
}

fn x_scale(run: X_Run) -> f32 {
  return scales_decode(run.scale_word, run.scale_index % SCALES_PER_WORD);
}

// A core may accumulate these, and then apply the step of `x_scaling` once for each group of the run.
// Only if X_ADDS_MINIMUMS must it also take off the minimum.
fn x_unscaled_quad(run: X_Run, i: u32) -> vec4f {
  let zero = zeros_decode(run.zero_word, run.zero_index % ZEROS_PER_WORD);
  let word = run.words[4u * i / X_PER_WORD];
  let positions = (vec4u(0u, 1u, 2u, 3u) + 4u * i) % X_PER_WORD * X_BITS;
  if (ZEROS_BITS >= 16u) {
    return vec4f((vec4u(word) >> positions) & vec4u(CODE_MASK)) - zero;
  }
  return code_values(vec4u(word) >> (positions / 16u * 16u), positions % 16u, run.mask, zero);
}

fn x_quad(run: X_Run, i: u32) -> vec4f {
  return x_unscaled_quad(run, i) * x_scale(run);
}

// Whether some code of the run's block would dequantize to more than f16 holds.
fn x_exceeds_f16(run: X_Run, group: u32) -> bool {
  let zero = zeros_decode(run.zero_word, run.zero_index % ZEROS_PER_WORD);
  let last_code = f32((1u << X_BITS) - 1u);
  return max(abs(zero), abs(last_code - zero)) * abs(x_scale(run)) > 65504.0;
}

// A block that exceeds f16 becomes NaN, which tells matrix/redo_large_weights to recompute its
// outputs in f32.
fn x_halves(run: X_Run, i: u32) -> vec4u {
  let scale = bitcast<f32>(select(bitcast<u32>(x_scale(run)), 0x7fc00000u, x_exceeds_f16(run, 0u)));
  return vec4u(to_halves(x_unscaled_quad(run, 2u * i) * scale),
               to_halves(x_unscaled_quad(run, 2u * i + 1u) * scale));
}

// The zero point that `x_bytes` subtracts.
fn x_byte_zero(run: X_Run) -> f32 {
  let zero = zeros_decode(run.zero_word, run.zero_index % ZEROS_PER_WORD);
  return select(zero, f32(1u << (X_BITS - 1u)), X_HAS_MINIMUMS);
}

// These two are as in load/blocks.
fn x_scaling(run: X_Run, group: u32) -> vec2f {
  let zero = zeros_decode(run.zero_word, run.zero_index % ZEROS_PER_WORD);
  return vec2f(1.0, zero - x_byte_zero(run)) * x_scale(run);
}

fn x_bytes(run: X_Run, i: u32) -> u32 {
  // Two steps spread the four codes over the bytes: pairs to halves, and then each pair.
  const PAIR = (1u << (2u * X_BITS)) - 1u;
  let codes = run.words[4u * i / X_PER_WORD] >> (4u * i % X_PER_WORD * X_BITS);
  let pairs = (codes & PAIR) | ((codes << (16u - 2u * X_BITS)) & (PAIR << 16u));
  const LOW = ((1u << X_BITS) - 1u) * 0x00010001u;
  let bytes = (pairs & LOW) | ((pairs << (8u - X_BITS)) & (LOW << 8u));
  return (bytes + (128u - u32(x_byte_zero(run))) * EACH_BYTE) ^ (128u * EACH_BYTE);
}

fn x_element(cursor: X_Cursor, k: u32) -> f32 {
  let zero_index = cursor.zeros + k / BLOCK;
  let zero = zeros_decode(zeros_word(zero_index / ZEROS_PER_WORD), zero_index % ZEROS_PER_WORD);
  return (x_value(cursor.codes + k) - zero) * scales_value(cursor.scales + k / BLOCK);
}

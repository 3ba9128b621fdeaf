// The loader for GGUF's blocks. load/contiguous describes the functions. A weight is
// step * level - minimum, and each SCALE_GROUP weights share a step and a minimum.
//
// A format's fragment in blocks/ provides CODE_BITS, CODE_ZERO, the type Fields, and these, where
// `first` is the run's position in its block:
//
//   read_fields(block, first)          starts the reads, from the block's address in bytes
//   codes_of(fields, first, i)         gives codes 4i to 4i + 3 of the run
//   scaling_of(fields, first, group)   gives the step and the minimum of one of the run's groups
//
// load/even_levels turns codes into levels, unless the format's fragment does.

const X_SCALED = true;
const X_ADDS_MINIMUMS = X_HAS_MINIMUMS;
const X_RUN_GROUPS = (X_RUN + SCALE_GROUP - 1u) / SCALE_GROUP;
const CODE_MASK = (1u << CODE_BITS) - 1u;
// SUBNORMAL_LEVELS reads the codes as subnormal f16s, which takes fewer instructions. The step makes
// up for their size, exactly.
const STEP_FACTOR = select(1.0f, 0x1p24f, SUBNORMAL_LEVELS);

// Four codes, one in each byte, `shift` bits above the byte's lowest. Other bits may be anything.
struct Codes {
  bytes: u32,
  shift: u32,
}

// Bytes that lie within one word, as they were fetched.
struct Field {
  word: u32,
  at: u32,
}

fn field_at(at: u32) -> Field {
  return Field(x_word(at / 4u), at);
}

fn bits_of(field: Field) -> u32 {
  return field.word >> (field.at % 4u * 8u);
}

// Gives the low half of `bits` as an f16. Real scales are often subnormal, and `unpack2x16float` may
// flush those to zero.
fn scale_of(bits: u32) -> f32 {
  let subnormal = bitcast<u32>(f32(bits & 0x3ffu) * 0x1p-24f) | ((bits & 0x8000u) << 16u);
  return select(unpack2x16float(bits).x, bitcast<f32>(subnormal), !UNPACKS_SUBNORMALS && (bits & 0x7c00u) == 0u);
}

// The codes of a block of 32, whose 16 bytes hold the first half in their low nibbles. The span
// starts `first % 16` bytes into them.
fn nibbles_of(span: X_Span, first: u32, i: u32) -> Codes {
  return Codes(x_span_word(span, i % 4u), (first / 16u + i / 4u) * 4u);
}

// Takes `count` bits of each code, alone in their bytes.
fn isolated(codes: Codes, count: u32) -> u32 {
  return (codes.bytes >> codes.shift) & (((1u << count) - 1u) * EACH_BYTE);
}

// Gives the codes' bits that `mask` keeps, less `zero`.
fn floats_of(codes: Codes, mask: u32, zero: u32) -> vec4f {
  return code_values(vec4u(codes.bytes) >> vec4u(0u, 0u, 16u, 16u), vec4u(0u, 8u, 0u, 8u) + codes.shift,
                     mask, f32(zero));
}

// Takes `zero` off each of four bytes. The differences must fit signed ones.
fn signed_bytes(bytes: u32, zero: u32) -> u32 {
  return (bytes + (128u - zero) * EACH_BYTE) ^ (128u * EACH_BYTE);
}

alias X_Cursor = u32;

struct X_Run {
  fields: Fields,
  first: u32,
  mask: u32,
}

fn x_cursor(place: Place, outer: u32) -> X_Cursor {
  return x_index(place, outer, outer);
}

fn x_fetch(cursor: X_Cursor, k: u32) -> X_Run {
  let first = k / X_RUN % RUNS_PER_BLOCK * X_RUN;
  return X_Run(read_fields(cursor + k / BLOCK * BLOCK_BYTES, first), first, hidden(CODE_MASK, k));
}

// Gives the step and the minimum of one of the run's groups.
fn x_scaling(run: X_Run, group: u32) -> vec2f {
  return scaling_of(run.fields, run.first, group) * vec2f(STEP_FACTOR, 1.0);
}

// Gives levels 4i to 4i + 3 as signed bytes.
fn x_bytes(run: X_Run, i: u32) -> u32 {
  return level_bytes_of(codes_of(run.fields, run.first, i));
}

// Gives the same as floats.
fn x_unscaled_quad(run: X_Run, i: u32) -> vec4f {
  return levels_of(codes_of(run.fields, run.first, i), run.mask);
}

fn x_weights(run: X_Run, i: u32, scaling: vec2f) -> vec4f {
  if (X_HAS_MINIMUMS) {
    return fma(x_unscaled_quad(run, i), scaling.xxxx, -scaling.yyyy);
  }
  return x_unscaled_quad(run, i) * scaling.x;
}

fn x_quad(run: X_Run, i: u32) -> vec4f {
  return x_weights(run, i, x_scaling(run, 4u * i / SCALE_GROUP));
}

// Whether some code of a group would dequantize to more than f16 holds, or one of its own to less.
fn x_exceeds_f16(run: X_Run, group: u32) -> bool {
  let scaling = abs(x_scaling(run, group));
  var nonzero = 0u;
  if (SCALES_BY_EXPONENT) {
    // @unroll
    for (var i = 0u; i < X_RUN / 4u; i++) {
      nonzero |= x_bytes(run, i);
    }
  }
  return (LARGEST_LEVEL * scaling.x + scaling.y > 65504.0) | ((nonzero != 0u) & (scaling.x < 0x1p-24f));
}

// As in load/quantized, a group that exceeds f16 becomes NaN.
fn x_halves(run: X_Run, i: u32) -> vec4u {
  let group = 8u * i / SCALE_GROUP;
  var scaling = x_scaling(run, group);
  scaling.x = bitcast<f32>(select(bitcast<u32>(scaling.x), 0x7fc00000u, x_exceeds_f16(run, group)));
  return vec4u(to_halves(x_weights(run, 2u * i, scaling)),
               to_halves(x_weights(run, 2u * i + 1u, scaling)));
}

fn x_element(cursor: X_Cursor, k: u32) -> f32 {
  let run = x_fetch(cursor, k);
  return x_quad(run, k % X_RUN / 4u)[k % 4u];
}

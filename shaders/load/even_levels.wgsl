// The levels of load/blocks, where a level is its code less CODE_ZERO.

const LARGEST_LEVEL = f32(max(CODE_ZERO, CODE_MASK - CODE_ZERO)) / STEP_FACTOR;

fn levels_of(codes: Codes, mask: u32) -> vec4f {
  if (SUBNORMAL_LEVELS) {
    let halves = vec2u(codes.bytes) >> (codes.shift + vec2u(0u, 8u));
    return from_halves(halves & vec2u(CODE_MASK * 0x10001u)).xzyw;
  }
  return floats_of(codes, mask, CODE_ZERO);
}

fn level_bytes_of(codes: Codes) -> u32 {
  return signed_bytes(isolated(codes, CODE_BITS), CODE_ZERO);
}

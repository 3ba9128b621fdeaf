// The levels of load/blocks, where a level is its code less CODE_ZERO.

const LARGEST_LEVEL = f32(max(CODE_ZERO, CODE_MASK - CODE_ZERO));

fn levels_of(codes: Codes, mask: u32) -> vec4f {
  return floats_of(codes, mask, CODE_ZERO);
}

fn level_bytes_of(codes: Codes) -> u32 {
  return signed_bytes(isolated(codes, CODE_BITS), CODE_ZERO);
}

// IQ4_NL: an f16 step, and 32 nibbles that each pick one of 16 levels.

const CODE_BITS = 8u;
const CODE_ZERO = 128u;
const LEVELS = array(-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113);

struct Fields {
  step: Field,
  nibbles: X_Span,
}

fn read_fields(block: u32, first: u32) -> Fields {
  return Fields(field_at(block), x_span(block + 2u + first % 16u));
}

// An array that threads index each in their own way would leave the registers. So four nibbles are
// looked up at once, by a tree of choices in which each of their bits halves the levels.
fn codes_of(fields: Fields, first: u32, i: u32) -> Codes {
  let nibbles = nibbles_of(fields.nibbles, first, i);
  var tree: array<u32, 31>;
  // @unroll
  for (var leaf = 0u; leaf < 16u; leaf++) {
    tree[leaf] = u32(LEVELS[leaf] + 128) * EACH_BYTE;
  }
  // @unroll
  for (var node = 0u; node < 15u; node++) {
    let bit = 3u - firstLeadingBit(15u - node);
    let is_set = isolated(Codes(nibbles.bytes, nibbles.shift + bit), 1u) * 255u;
    tree[16u + node] = (tree[2u * node] & ~is_set) | (tree[2u * node + 1u] & is_set);
  }
  return Codes(tree[30], 0u);
}

fn scaling_of(fields: Fields, first: u32, group: u32) -> vec2f {
  return vec2f(scale_of(bits_of(fields.step)), 0.0);
}

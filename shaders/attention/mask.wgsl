// Applies the mask to the logits of four neighbouring keys. `key` is a multiple of 4.

fn mask_quad(index: u32) -> vec4f {
  if (MASK_WHOLE_QUADS && MASK_BITS == 32u) {
    return bitcast<vec4f>(mask_four_words(index));
  }
  if (MASK_WHOLE_QUADS && MASK_BITS == 16u) {
    return mask_widen(mask_two_words(index / 2u));
  }
  if (MASK_WHOLE_QUADS) {
    return unpack4x8unorm(mask_word(index / 4u));
  }
  let step = mask_stride_k();
  return vec4f(mask_value(index), mask_value(index + step), mask_value(index + 2u * step),
               mask_value(index + 3u * step));
}

fn masked(place: Place, row: u32, key: u32, logits: vec4f) -> vec4f {
  let mask = mask_quad(mask_index(place, row, 0u) + key * mask_stride_k());
  if (MASK_BITS == 8u) {
    return select(visible(logits), vec4f(HIDDEN), mask == vec4f());
  }
  const MINUS_INFINITY = 0xff800000u;
  return select(visible(logits + mask), vec4f(HIDDEN), bitcast<vec4u>(mask) == vec4u(MINUS_INFINITY));
}

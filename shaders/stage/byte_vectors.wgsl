// stage/float_vectors for signed bytes. A matrix starts on a vector, so if its lines have only 8
// bytes, the other half of each vector stays zero.

const X_LINE_VECTORS = TILE_K / INPUTS_PER_VECTOR;

fn x_masked_vector(run: X_Run, i: u32, existing: i32) -> vec4u {
  if (INPUTS_PER_VECTOR == 16u) {
    return x_sixteen(run, i, existing);
  }
  let words = x_sixteen(run, i / 2u, existing);
  return vec4u(select(words.xy, words.zw, i % 2u == 1u), 0u, 0u);
}

fn x_tile_vector(line: u32, i: u32) -> vec4u {
  return vectors[X_TILE_START + line % X_TILE * X_PITCH + i % X_LINE_VECTORS];
}

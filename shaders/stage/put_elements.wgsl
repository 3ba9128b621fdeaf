// Fills a tile of stage/as_stored in the memory of matrix/legacy.

fn x_put(thread: u32, turn: u32, runs: array<X_Run, 1>, existing: i32) {
  let share = x_share(thread, turn);
  let first = (X_TILE_START + share.x * X_PITCH) * INPUTS_PER_VECTOR + share.y;
  // @unroll
  for (var i = 0u; i < X_RUN_VECTORS; i++) {
    let bits = x_masked_vector(runs[0], i, existing);
    // @unroll
    for (var j = 0u; j < INPUTS_PER_VECTOR; j++) {
      let word = bits[j * 4u / INPUTS_PER_VECTOR];
      inputs[first + i * INPUTS_PER_VECTOR + j] =
          Input(select(unpack2x16float(word)[j % 2u], bitcast<f32>(word), INPUTS_PER_VECTOR == 4u));
    }
  }
}

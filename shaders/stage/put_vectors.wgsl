// Fills a tile of stage/as_stored in the memory of matrix/current.

fn x_put(thread: u32, turn: u32, runs: array<X_Run, 1>, existing: i32) {
  let first = thread / X_RUNS_PER_LINE % X_LINES_PER_TURN * X_PITCH +
              thread % X_RUNS_PER_LINE * X_RUN_VECTORS + x_buffer % BUFFERS * X_TILE_VECTORS;
  let passed = X_TILE_START + turn % X_TURNS * X_LINES_PER_TURN * X_PITCH;
  // @unroll
  for (var i = 0u; i < X_RUN_VECTORS; i++) {
    vectors[first + (passed + i)] = x_masked_vector(runs[0], i, existing);
  }
}

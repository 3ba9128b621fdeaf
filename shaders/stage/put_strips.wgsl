// Fills a tile of stage/as_stored in the memory of matrix/aligned. The tile is cut across its
// lines into strips, each one matrix wide and unpadded, so every matrix is one block of memory.

const X_STRIP_PITCH = select(X_MATRIX, MATRIX_K, X_ALONG_K) / INPUTS_PER_VECTOR;
const X_STRIP_VECTORS = X_LINES * X_STRIP_PITCH;

// These are the strides from one matrix to the next, along m or n and along k.
const X_STRIP_OUTER_STEP = select(X_STRIP_VECTORS, X_MATRIX * X_STRIP_PITCH, X_ALONG_K);
const X_STRIP_K_STEP = select(MATRIX_K * X_STRIP_PITCH, X_STRIP_VECTORS, X_ALONG_K);

fn x_put(thread: u32, turn: u32, runs: array<X_Run, 1>, existing: i32) {
  let line = thread / X_RUNS_PER_LINE % X_LINES_PER_TURN + turn % X_TURNS * X_LINES_PER_TURN;
  // @unroll
  for (var i = 0u; i < X_RUN_VECTORS; i++) {
    let along = thread % X_RUNS_PER_LINE * X_RUN_VECTORS + i;
    let in_strip = line * X_STRIP_PITCH + along % X_STRIP_PITCH;
    vectors[X_TILE_START + along / X_STRIP_PITCH * X_STRIP_VECTORS + in_strip] =
        x_masked_vector(runs[0], i, existing);
  }
}

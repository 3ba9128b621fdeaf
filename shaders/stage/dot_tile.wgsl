// A tile of signed bytes for dot products: a row for each 16 steps of k, with a vector for each line.
// A thread's four neighbouring lines lie in the four quarters of a row, so that neighbouring threads
// read neighbouring vectors. One vector of padding after each avoids bank conflicts as it is filled.

const X_LINE_VECTORS = TILE_K / 16u;
const X_QUARTER = X_TILE / 4u + 1u;
const X_PITCH = 4u * X_QUARTER;

var<workgroup> x_tile: array<vec4u, X_LINE_VECTORS * X_PITCH>;

fn x_slot(line: u32) -> u32 {
  return line % 4u * X_QUARTER + line / 4u % (X_TILE / 4u);
}

fn x_tile_vector(line: u32, i: u32) -> vec4u {
  return x_tile[i % X_LINE_VECTORS * X_PITCH + line % 4u * X_QUARTER + line / 4u % (X_TILE / 4u)];
}

fn x_put_bytes(thread: u32, turn: u32, run: X_Run, existing: i32) {
  let share = x_share(thread, turn);
  // @unroll
  for (var i = 0u; i < X_RUN / 16u; i++) {
    x_tile[(share.y / 16u + i) * X_PITCH + x_slot(share.x)] = x_sixteen(run, i, existing);
  }
}

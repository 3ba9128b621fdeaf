// Fills a tile of stage/dot_tile, and beside it a tile with the scaling of each GROUP steps of k.

var<workgroup> x_scalings: array<vec2f, TILE_K / GROUP * X_PITCH>;

fn x_put(thread: u32, turn: u32, runs: array<X_Run, 1>, existing: i32) {
  x_put_bytes(thread, turn, runs[0], existing);
  let share = x_share(thread, turn);
  // @unroll
  for (var i = 0u; i < X_RUN / GROUP; i++) {
    x_scalings[(share.y / GROUP + i) * X_PITCH + x_slot(share.x)] =
        select(vec2f(), x_scaling(runs[0], i), existing > i32(i * GROUP));
  }
}

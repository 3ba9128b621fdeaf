// Fills a tile of stage/dot_tile.

fn x_put(thread: u32, turn: u32, runs: array<X_Run, 1>, existing: i32) {
  x_put_bytes(thread, turn, runs[0], existing);
}

// Each thread computes one output, and reads its operands straight from storage.

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  if (is_spare(workgroup.x, TILE_M, TILE_N)) {
    return;
  }
  let tile = tile_at(workgroup.x, TILE_M, TILE_N);
  let row = tile.row + thread / TILE_N;
  let column = tile.column + thread % TILE_N;
  if (row >= size_m() || column >= size_n()) {
    return;
  }

  let a = a_cursor(tile.place, row);
  let b = b_cursor(tile.place, column);
  var sum = Sum();
  for (var k = tile.place.k_begin; k < tile.place.k_end; k++) {
    sum = fma(Sum(a_element(a, k)), Sum(b_element(b, k)), sum);
  }
  finish(tile.place, row, column, vec4f(f32(sum)));
}

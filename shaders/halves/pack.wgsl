// Splits constant weights for multiply/matrix_packed. They lie as address/blocked says, but each block
// of high halves is followed by that of the low ones. A workgroup takes 16 columns, and a thread four
// steps of k at a time.

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  let tile = tile_at(workgroup.x, 1u, 16u);
  let line = thread % 16u;
  let cursor = b_cursor(tile.place, tile.column + line);
  let scale = scale_for(b_largest(tile.place, tile.column + line));
  let first = out_index(tile.place, 0u, tile.column) + (line % 4u * 4u + line / 4u) * 8u;
  for (var k = thread / 16u * 4u; k < size_k(); k += THREADS / 4u) {
    let halves = split(b_quad(b_fetch(cursor, k), 0u) * scale);
    let words = vec4u(halves.high, halves.low);
    // @unroll
    for (var i = 0u; i < 4u; i++) {
      out_store(first + k / 16u * 256u + i / 2u * 128u + k % 16u / 2u + i % 2u, 1u, vec4u(words[i]));
    }
  }
}

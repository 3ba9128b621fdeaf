// The entry point of a product on multiply/thread_block.

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  if (is_spare(workgroup.x, A_TILE, B_TILE)) {
    return;
  }
  let tile = tile_at(workgroup.x, A_TILE, B_TILE);
  let share = share_of(thread);
  var sums: Block;
  sum_over_k(tile, thread, share, &sums);

  // @unroll
  for (var i = 0u; i < BLOCK_M; i++) {
    let row = tile.row + (i / A_GROUP * THREADS_M + share.x) * A_GROUP + i % A_GROUP;
    // @unroll
    for (var j = 0u; j < GROUPS_N; j++) {
      let quad = vec4(sums[i][j * B_GROUP], sums[i][j * B_GROUP + 1u % B_GROUP],
                      sums[i][j * B_GROUP + 2u % B_GROUP], sums[i][j * B_GROUP + 3u % B_GROUP]);
      finish(tile.place, row, tile.column + (j * THREADS_N + share.y) * B_GROUP, vec4<Total>(quad));
    }
  }
}

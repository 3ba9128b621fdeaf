// Each thread keeps A_BLOCK x B_BLOCK accumulators, and reads its operands straight from storage.
// Four neighbouring threads form a 2 x 2 square. With subgroup shuffles, each shares its loads of a
// with the thread in its row, and its loads of b with the thread in its column.

const THREADS_N = B_TILE / B_BLOCK;
const THREADS = A_TILE / A_BLOCK * THREADS_N;

var<private> sums: array<array<vec4f, B_BLOCK / 4u>, A_BLOCK>;

fn multiply_steps(k: u32, existing: i32, trades: bool) {
  a_fill(k, existing, select(0u, 1u, trades));
  b_fill(k, existing, select(0u, 2u, trades));
  // @unroll
  for (var step = 0u; step < DEPTH; step++) {
    // @unroll
    for (var j = 0u; j < B_BLOCK / 4u; j++) {
      let b = vec4f(b_held(4u * j, step), b_held(4u * j + 1u, step), b_held(4u * j + 2u, step),
                    b_held(4u * j + 3u, step));
      // @unroll
      for (var i = 0u; i < A_BLOCK; i++) {
        sums[i][j] = fma(vec4f(a_held(i, step)), b, sums[i][j]);
      }
    }
  }
}

// Threads in the same aligned group of `width` can `exchange` values.
fn run_workgroup(workgroup: u32, thread: u32, width: u32) {
  if (is_spare(workgroup, A_TILE, B_TILE)) {
    return;
  }
  let tile = tile_at(workgroup, A_TILE, B_TILE);
  let in_square = vec2u(thread / 2u % 2u, thread % 2u);
  let row = tile.row + (thread / (2u * THREADS_N) * 2u + in_square.x) * A_BLOCK;
  let column = tile.column + (thread / 4u % (THREADS_N / 2u) * 2u + in_square.y) * B_BLOCK;
  a_begin(tile.place, row, in_square.y);
  b_begin(tile.place, column, in_square.x);

  let depth = tile.place.k_end - tile.place.k_begin;
  for (var round = 0u; round < depth / DEPTH; round++) {
    multiply_steps(tile.place.k_begin + round * DEPTH, i32(DEPTH), width >= 4u);
  }
  if (K_RAGGED && depth % DEPTH != 0u) {
    multiply_steps(tile.place.k_end - depth % DEPTH, i32(depth % DEPTH), width >= 4u);
  }

  // @unroll
  for (var i = 0u; i < A_BLOCK; i++) {
    // @unroll
    for (var j = 0u; j < B_BLOCK / 4u; j++) {
      finish(tile.place, row + a_in_block(i, in_square.y), column + b_in_block(4u * j, in_square.x),
             sums[i][j]);
    }
  }
}

// The multiply core for tensor cores. A workgroup computes A_TILE x B_TILE outputs, and each of its
// subgroups keeps MATRICES_M x MATRICES_N accumulator matrices.
//
// Matrices are only ever loaded from and stored to workgroup memory. The loader and the epilogue
// handle the edges, so no matrix is out of range, and every loader and epilogue works unchanged.
// Offsets come from `subgroup_id`. They are uniform within a subgroup, but WGSL's uniformity
// analysis cannot prove that.

alias Left = subgroup_matrix_left<Input, MATRIX_K, A_MATRIX>;
alias Right = subgroup_matrix_right<Input, B_MATRIX, MATRIX_K>;
alias Sums = subgroup_matrix_result<Sum, B_MATRIX, A_MATRIX>;

const MATRICES_M = A_TILE / (SUBGROUPS_M * A_MATRIX);
const MATRICES_N = B_TILE / (SUBGROUPS_N * B_MATRIX);
const STEPS = TILE_K / MATRIX_K;
// With few rows, SUBGROUPS_K subgroups share each matrix of outputs, and each takes a part of a
// tile's steps. They count as further rows of subgroups, and the epilogue adds up their sums.
const SUBGROUP_ROWS = SUBGROUPS_K * SUBGROUPS_M;
const OWN_STEPS = STEPS / SUBGROUPS_K;
const A_TILE_START = 0u;
const B_TILE_START = A_TILE_VECTORS;
const TILE_VECTORS = A_TILE_VECTORS + B_TILE_VECTORS;

// The epilogue passes the accumulators through workgroup memory, one row of matrices from each
// subgroup at a time. Each such pass is a round.
const ROUND_ROWS = SUBGROUP_ROWS * A_MATRIX;
const FINISHED_ROWS = SUBGROUPS_M * A_MATRIX;
const ROUND_PITCH = B_TILE + 8u;
const ROUND_QUADS = FINISHED_ROWS * B_TILE / 4u;

// The subgroup's row and column among the workgroup's subgroups. If the device chose a smaller
// subgroup size than was planned for, the extra subgroups only help to move data.
struct Share {
  row: u32,
  column: u32,
  multiplies: bool,
  thread: u32,
}

alias Block = array<array<Sums, MATRICES_N>, MATRICES_M>;

fn multiply_tiles(share: Share, sums: ptr<function, Block>) {
  sum_lines(share.thread);
  if (share.multiplies) {
    // @unroll if UNROLL_K
    for (var step = 0u; step < OWN_STEPS; step++) {
      multiply_step(share, share.row / SUBGROUPS_M % SUBGROUPS_K * OWN_STEPS + step, sums);
    }
  }
}

fn finish_round(tile: Tile, first_row: u32, thread: u32) {
  for (var turn = 0u; turn < (ROUND_QUADS + THREADS - 1u) / THREADS; turn++) {
    let quad = turn * THREADS + thread;
    let row = quad / (B_TILE / 4u);
    let column = quad % (B_TILE / 4u) * 4u;
    if (ROUND_QUADS % THREADS == 0u || quad < ROUND_QUADS) {
      var sums = sum_quad(row * ROUND_PITCH + column);
      // @unroll
      for (var part = 0u; part < SUBGROUPS_K - 1u; part++) {
        sums += sum_quad(((part + 1u) * FINISHED_ROWS + row) * ROUND_PITCH + column);
      }
      finish(tile.place, first_row + row, tile.column + column,
             redo_sums(tile.place, first_row + row, tile.column + column, sums));
    }
  }
}

fn run_workgroup(workgroup: u32, thread: u32, subgroup: u32) {
  let share = Share(subgroup / SUBGROUPS_N, subgroup % SUBGROUPS_N,
                    SUBGROUP_SIZE_KNOWN || subgroup < SUBGROUP_ROWS * SUBGROUPS_N, thread);
  if (is_spare(workgroup, A_TILE, B_TILE)) {
    return;
  }
  let tile = tile_at(workgroup, A_TILE, B_TILE);
  a_begin_scaling(tile.place, tile.row, thread);
  b_begin_scaling(tile.place, tile.column, thread);
  var sums: Block;
  sum_over_k(tile, thread, share, &sums);

  // @unroll
  for (var i = 0u; i < MATRICES_M; i++) {
    if (share.multiplies) {
      // @unroll
      for (var j = 0u; j < MATRICES_N; j++) {
        store_sums(share, j, sums[i][j]);
      }
    }
    workgroupBarrier();
    finish_round(tile, tile.row + i * FINISHED_ROWS, thread);
    workgroupBarrier();
  }
}

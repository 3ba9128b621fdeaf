// The multiply core for blocked weights, which are the operand x. It computes the transposed product:
// the weights are the left matrices, loaded straight from storage, and a's tile in workgroup memory
// gives the right ones. Each subgroup takes all A_TILE rows of its own columns.
//
// SUBGROUPS_K subgroups may share those columns, and each then takes a part of a tile's steps. With
// two PLANES, both operands have high and low halves, as in halves/step.

alias Left = subgroup_matrix_left<f16, MATRIX_K, B_MATRIX>;
alias Right = subgroup_matrix_right<f16, A_MATRIX, MATRIX_K>;
alias Sums = subgroup_matrix_result<f32, A_MATRIX, B_MATRIX>;

const MATRICES_M = A_TILE / A_MATRIX;
const MATRICES_N = B_TILE / (SUBGROUPS_N * B_MATRIX);
const STEPS = TILE_K / MATRIX_K;
const OWN_STEPS = STEPS / SUBGROUPS_K;
const A_TILE_START = 0u;

// The epilogue passes the accumulators through workgroup memory, A_MATRIX rows in each round. There
// each column is a line, and a gap after each 16 lines keeps their readers in different banks.
const ROUND_PITCH = A_MATRIX / 4u + 1u;
const ROUND_VECTORS = B_TILE * ROUND_PITCH + B_TILE / 4u;

var<workgroup> vectors: array<vec4u, max(BUFFERS * A_TILE_VECTORS, SUBGROUPS_K * ROUND_VECTORS)>;
var<private> lines: array<X_Line, MATRICES_N>;

// The subgroup's part of k, and the `x_position` of its first column in the tile. If the device chose
// a smaller subgroup size than was planned for, the extra subgroups only help to move data.
struct Share {
  part: u32,
  position: u32,
  multiplies: bool,
}

alias Block = array<array<Sums, MATRICES_N>, MATRICES_M>;
alias Weights = array<array<Left, MATRICES_N>, PLANES * OWN_STEPS>;

// Loads all that the subgroup needs of the tile that begins at `k`. The clamp lets Dawn prove each
// matrix in range, and moves only those that lie past the last column or the last tile.
fn load_weights(share: Share, k: u32, weights: ptr<function, Weights>) {
  const LAST = WEIGHT_VECTORS - (2u * B_MATRIX - 2u + MATRIX_K / 8u);
  // @unroll
  for (var i = 0u; i < PLANES * OWN_STEPS; i++) {
    let along = k + (share.part * OWN_STEPS + i / PLANES) * MATRIX_K;
    // @unroll
    for (var j = 0u; j < MATRICES_N; j++) {
      let offset = (lines[j] + (along / 16u * PLANES + i % PLANES) * 256u + along % 16u) / 8u;
      (*weights)[i][j] = subgroupMatrixLoad<Left, row_major>(&x_data, min(offset, LAST), 2u);
    }
  }
}

fn load_right(share: Share, buffer: u32, i: u32, step: u32) -> Right {
  const REACH = (PLANES - 1u) * STEPS + OWN_STEPS;
  let offset = buffer % BUFFERS * A_TILE_VECTORS + share.part % SUBGROUPS_K * OWN_STEPS * A_K_STEP +
               (i % MATRICES_M * A_OUTER_STEP + step % REACH * A_K_STEP);
  if (A_ALONG_K) {
    return subgroupMatrixLoad<Right, col_major>(&vectors, offset, A_PITCH);
  }
  return subgroupMatrixLoad<Right, row_major>(&vectors, offset, A_PITCH);
}

fn multiply_tile(share: Share, buffer: u32, weights: ptr<function, Weights>, sums: ptr<function, Block>) {
  // @unroll
  for (var step = 0u; step < OWN_STEPS; step++) {
    // @unroll
    for (var i = 0u; i < MATRICES_M * PLANES; i++) {
      let right = load_right(share, buffer, i / PLANES, step + i % PLANES * STEPS);
      // @unroll
      for (var j = 0u; j < PLANES * MATRICES_N; j++) {
        // The product of the two low halves is left out.
        if (i % PLANES == 0u || j < MATRICES_N) {
          let left = (*weights)[step * PLANES + j / MATRICES_N][j % MATRICES_N];
          let sum = &(*sums)[i / PLANES][j % MATRICES_N];
          *sum = subgroupMatrixMultiplyAccumulate(left, right, *sum);
        }
      }
    }
  }
}

// Each step ends with all the reads for the next, as in prefetch/across_steps. With two BUFFERS, a
// tile is staged while other subgroups still multiply the one before, which saves a barrier.
fn sum_over_k(tile: Tile, thread: u32, share: Share, sums: ptr<function, Block>) {
  let begin = tile.place.k_begin / TILE_K * TILE_K;
  var weights: Weights;
  load_weights(share, begin, &weights);
  a_begin(tile.place, tile.row, thread);
  a_prefetch(thread, begin);
  a_stage(thread, false, TILE_K);
  a_prefetch(thread, begin + TILE_K);
  for (var step = 0u; step < (tile.place.k_end - begin) / TILE_K; step++) {
    let next = begin + (step + 1u) * TILE_K;
    workgroupBarrier();
    if (share.multiplies) {
      multiply_tile(share, step, &weights, sums);
    }
    if (BUFFERS == 1u) {
      workgroupBarrier();
    }
    a_buffer = step + 1u;
    a_stage(thread, false, TILE_K);
    a_prefetch(thread, next + TILE_K);
    load_weights(share, next, &weights);
  }
  workgroupBarrier();
}

fn store_sums(share: Share, j: u32, matrix: Sums) {
  let position = (share.position / B_MATRIX + j) % (B_TILE / B_MATRIX) * B_MATRIX;
  let offset = share.part % SUBGROUPS_K * ROUND_VECTORS + position * ROUND_PITCH + position / 16u * 4u;
  subgroupMatrixStore<row_major>(&vectors, offset, matrix, ROUND_PITCH);
}

// A thread reads four rows of four columns, and finishes them row by row.
fn finish_round(tile: Tile, first_row: u32, thread: u32) {
  for (var square = thread; square < B_TILE * A_MATRIX / 16u; square += THREADS) {
    let first_column = square % (B_TILE / 4u) * 4u;
    let quad = square / (B_TILE / 4u);
    var sums = mat4x4f();
    // @unroll
    for (var i = 0u; i < 4u * SUBGROUPS_K; i++) {
      let position = x_position(first_column + i % 4u);
      sums[i % 4u] += bitcast<vec4f>(
          vectors[i / 4u * ROUND_VECTORS + position * ROUND_PITCH + position / 16u * 4u + quad]);
    }
    for (var i = 0u; i < 4u; i++) {
      let row = first_row + 4u * quad + i;
      let column = tile.column + first_column;
      finish(tile.place, row, column, redo_sums(tile.place, row, column, transpose(sums)[i]));
    }
  }
}

fn run_workgroup(workgroup: u32, thread: u32, subgroup: u32) {
  let share = Share(subgroup / SUBGROUPS_N % SUBGROUPS_K, subgroup % SUBGROUPS_N * MATRICES_N * B_MATRIX,
                    SUBGROUP_SIZE_KNOWN || subgroup < SUBGROUPS_K * SUBGROUPS_N);
  if (is_spare(workgroup, A_TILE, B_TILE)) {
    return;
  }
  let tile = tile_at(workgroup, A_TILE, B_TILE);
  a_begin_scaling(tile.place, tile.row, thread);
  // @unroll
  for (var j = 0u; j < MATRICES_N; j++) {
    lines[j] = x_line_at(tile.place, tile.column + share.position + j * B_MATRIX) / 16u * 16u;
  }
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
    finish_round(tile, tile.row + i * A_MATRIX, thread);
    workgroupBarrier();
  }
}

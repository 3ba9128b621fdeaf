// Attention on subgroup matrices. Each subgroup keeps its queries and its sums in matrices.
//
// A matrix's elements cannot be reached, so the scores go through workgroup memory, where LANES
// threads turn each row into f16 weights. For the same reason the sums cannot be rescaled in place.
// So a row keeps its top until its weights near the end of f16's range. That is rare, and then the
// sums take a detour through the scores' memory.

const MATRICES_M = TILE_ROWS / (SUBGROUPS * MATRIX_M);
const MATRICES_N = TILE_COLUMNS / MATRIX_N;
const SCORE_MATRICES = TILE_KEYS / MATRIX_N;
const KEY_STEPS = TILE_KEYS / MATRIX_K;
const LANES = THREADS / TILE_ROWS;
// The vectors of 8 weights that a thread makes in each step.
const OWN_VECTORS = WEIGHT_LINE / LANES;
// The queries enter, and the sums leave, TILE_KEYS columns at a time. Each such pass is a round.
const QUERY_ROUNDS = (HEAD_STEPS + KEY_STEPS - 1u) / KEY_STEPS;
const SUM_ROUNDS = (MATRICES_N + SCORE_MATRICES - 1u) / SCORE_MATRICES;
const LARGEST_WEIGHT = 32768.0;

// The first key of the last step in which some weight was too large.
var<workgroup> overflowed: atomic<u32>;
// A row of one lane has nothing to exchange.
var<workgroup> exchanged: array<f32, select(1u, THREADS, LANES > 1u)>;

alias Queries = array<array<Left, HEAD_STEPS>, MATRICES_M>;
alias Block = array<array<Sums, MATRICES_N>, MATRICES_M>;

// What a thread works on. If the device chose a smaller subgroup size than was planned for, the
// extra subgroups do not multiply.
struct Share {
  subgroup: u32,
  multiplies: bool,
  line: u32,
  first_vector: u32,
  // The line's row of the problem. Lines past the end repeat the last row, which keeps their
  // weights in range.
  row: u32,
  seen: Keys,
}

fn store_sums(down: u32, across: u32, matrix: Sums) {
  let offset = down % (TILE_ROWS / MATRIX_M) * SCORE_DOWN + across % SCORE_MATRICES * SCORE_ACROSS;
  subgroupMatrixStore<row_major>(&score_tile, offset, matrix, SCORE_PITCH);
}

fn matrix_row(share: Share, i: u32) -> u32 {
  return share.subgroup % SUBGROUPS * MATRICES_M + i;
}

// Gives a row's largest value, or else its sum, over the threads that share the row. The caller
// places a barrier before the next exchange.
fn across_lanes(thread: u32, own: f32, takes_largest: bool) -> f32 {
  if (LANES == 1u) {
    return own;
  }
  exchanged[thread] = own;
  workgroupBarrier();
  var all = select(0.0, LEAST, takes_largest);
  for (var lane = 0u; lane < LANES; lane++) {
    all = folded(all, exchanged[lane * TILE_ROWS + thread % TILE_ROWS], takes_largest);
  }
  return all;
}

fn load_queries(place: Place, share: Share, queries: ptr<function, Queries>) {
  let cursor = a_cursor(place, share.row);
  var runs: array<A_Run, QUERY_ROUNDS * OWN_VECTORS>;
  // @unroll
  for (var i = 0u; i < QUERY_ROUNDS * OWN_VECTORS; i++) {
    runs[i] = a_fetch(cursor, i / OWN_VECTORS * TILE_KEYS + (share.first_vector + i % OWN_VECTORS) * 8u);
  }
  // @unroll if UNROLL_ROUNDS
  for (var round = 0u; round < QUERY_ROUNDS; round++) {
    // @unroll
    for (var i = 0u; i < QUERY_ROUNDS * OWN_VECTORS; i++) {
      if (i / OWN_VECTORS == round) {
        let vector = share.first_vector + i % OWN_VECTORS;
        let existing = i32(HEAD_SIZE) - i32(i / OWN_VECTORS * TILE_KEYS + vector * 8u);
        weight_set(share.line, vector, keep_first_halves(a_halves(runs[i], 0u), existing));
      }
    }
    workgroupBarrier();
    // @unroll
    for (var step = 0u; step < HEAD_STEPS; step++) {
      if (share.multiplies && step / KEY_STEPS == round) {
        // @unroll
        for (var i = 0u; i < MATRICES_M; i++) {
          (*queries)[i][step] = weight_load(matrix_row(share, i), step % KEY_STEPS);
        }
      }
    }
    workgroupBarrier();
  }
}

fn multiply_scores(share: Share, queries: ptr<function, Queries>) {
  // @unroll if UNROLL_KEYS
  for (var j = 0u; j < SCORE_MATRICES; j++) {
    var scores = array<Sums, MATRICES_M>();
    // @unroll
    for (var step = 0u; step < HEAD_STEPS; step++) {
      let keys = b_load(j, step);
      // @unroll
      for (var i = 0u; i < MATRICES_M; i++) {
        scores[i] = subgroupMatrixMultiplyAccumulate((*queries)[i][step], keys, scores[i]);
      }
    }
    // @unroll
    for (var i = 0u; i < MATRICES_M; i++) {
      store_sums(matrix_row(share, i), j, scores[i]);
    }
  }
}

fn multiply_values(share: Share, sums: ptr<function, Block>) {
  // @unroll if UNROLL_KEYS
  for (var step = 0u; step < KEY_STEPS; step++) {
    var weights = array<Left, MATRICES_M>();
    // @unroll
    for (var i = 0u; i < MATRICES_M; i++) {
      weights[i] = weight_load(matrix_row(share, i), step);
    }
    // @unroll
    for (var j = 0u; j < MATRICES_N; j++) {
      let values = v_load(step, j);
      // @unroll
      for (var i = 0u; i < MATRICES_M; i++) {
        (*sums)[i][j] = subgroupMatrixMultiplyAccumulate(weights[i], values, (*sums)[i][j]);
      }
    }
  }
}

alias OwnQuads = array<vec4f, 2u * OWN_VECTORS>;

fn own_quad(share: Share, i: u32) -> vec4f {
  return bitcast<vec4f>(score_get(share.line, 2u * share.first_vector + i));
}

fn own_logits(place: Place, share: Share, first: u32) -> OwnQuads {
  let key = first + share.first_vector * 8u;
  var logits: OwnQuads;
  // @unroll
  for (var i = 0u; i < 2u * OWN_VECTORS; i++) {
    logits[i] = logits_of(place, share.row, key + 4u * i, own_quad(share, i));
  }
  if (crosses(share.seen, key, 8u * OWN_VECTORS)) {
    // @unroll
    for (var i = 0u; i < 2u * OWN_VECTORS; i++) {
      logits[i] = within(share.seen, key + 4u * i, logits[i]);
    }
  }
  return logits;
}

// Returns the total of the weights.
fn put_weights(share: Share, logits: OwnQuads, top: f32) -> f32 {
  var totals: vec4f;
  // @unroll
  for (var i = 0u; i < OWN_VECTORS; i++) {
    let low = weights_of(logits[2u * i], top);
    let high = weights_of(logits[2u * i + 1u], top);
    totals = select(totals + low, low, i == 0u) + high;
    weight_set(share.line, share.first_vector + i,
               vec4u(bitcast<vec2u>(vec4h(low)), bitcast<vec2u>(vec4h(high))));
  }
  return total_of(totals);
}

// Puts one round of the sums in the scores' memory.
fn store_round(share: Share, round: u32, sums: ptr<function, Block>) {
  // @unroll
  for (var j = 0u; j < MATRICES_N; j++) {
    if (share.multiplies && j / SCORE_MATRICES == round) {
      // @unroll
      for (var i = 0u; i < MATRICES_M; i++) {
        store_sums(matrix_row(share, i), j % SCORE_MATRICES, (*sums)[i][j]);
      }
    }
  }
  workgroupBarrier();
}

fn rescale(share: Share, decay: f32, sums: ptr<function, Block>) {
  // @unroll if UNROLL_ROUNDS
  for (var round = 0u; round < SUM_ROUNDS; round++) {
    store_round(share, round, sums);
    // @unroll
    for (var i = 0u; i < 2u * OWN_VECTORS; i++) {
      score_set(share.line, 2u * share.first_vector + i, bitcast<vec4u>(own_quad(share, i) * decay));
    }
    workgroupBarrier();
    // @unroll
    for (var j = 0u; j < MATRICES_N; j++) {
      if (share.multiplies && j / SCORE_MATRICES == round) {
        // @unroll
        for (var i = 0u; i < MATRICES_M; i++) {
          (*sums)[i][j] = score_load(matrix_row(share, i), j % SCORE_MATRICES);
        }
      }
    }
    workgroupBarrier();
  }
}

// Neighbouring threads take neighbouring quads of a row here, so that their stores are contiguous.
// They find the row's top and total in the weights' memory.
fn finish_rows(tile: Tile, share: Share, thread: u32, softmax: vec2f, sums: ptr<function, Block>) {
  if (share.first_vector == 0u) {
    weight_set(share.line, 0u, bitcast<vec4u>(softmax.xyxy));
  }
  // @unroll if UNROLL_ROUNDS
  for (var round = 0u; round < SUM_ROUNDS; round++) {
    store_round(share, round, sums);
    for (var i = 0u; i < 2u * OWN_VECTORS; i++) {
      let line = (i * THREADS + thread) / SCORE_LINE;
      let quad = (i * THREADS + thread) % SCORE_LINE;
      let column = round * TILE_KEYS + 4u * quad;
      if (column < TILE_COLUMNS) {
        let of_row = bitcast<vec4f>(weight_get(line, 0u));
        finish(tile.place, tile.row + line, tile.column + column,
               Part(of_row.x, of_row.y, bitcast<vec4f>(score_get(line, quad))));
      }
    }
    workgroupBarrier();
  }
}

// Multiplies the keys from `first` on, which are staged. Then it stages their values and the next
// keys.
fn step_logits(tile: Tile, share: Share, keys: Keys, first: u32, thread: u32,
               queries: ptr<function, Queries>) -> OwnQuads {
  if (share.multiplies) {
    multiply_scores(share, queries);
  }
  workgroupBarrier();
  b_stage(thread);
  v_stage(thread);
  b_prefetch(tile.place, keys, first + 2u * TILE_KEYS, 0u, thread);
  v_prefetch(tile.place, keys, first + TILE_KEYS, tile.column, thread);
  return own_logits(tile.place, share, first);
}

fn raised_top(thread: u32, top: f32, logits: OwnQuads) -> f32 {
  var raised = top;
  // @unroll
  for (var i = 0u; i < 2u * OWN_VECTORS; i++) {
    raised = max(raised, largest_of(logits[i]));
  }
  return across_lanes(thread, raised, true);
}

fn run_workgroup(workgroup: u32, thread: u32, subgroup: u32) {
  let tile = query_tile_at(workgroup, TILE_ROWS, TILE_COLUMNS);
  let place = tile.place;
  let keys = keys_of_tile(tile, TILE_ROWS, TILE_KEYS);
  let row = min(tile.row + thread % TILE_ROWS, size_m() - 1u);
  let share = Share(subgroup, SUBGROUP_SIZE_KNOWN || subgroup < SUBGROUPS, thread % TILE_ROWS,
                    thread / TILE_ROWS % LANES * OWN_VECTORS, row, keys_of_row(place, row));
  var queries: Queries;
  var sums: Block;
  var top = LEAST;
  var total = 0.0;

  b_prefetch(place, keys, keys.begin, 0u, thread);
  load_queries(place, share, &queries);
  b_stage(thread);
  b_prefetch(place, keys, keys.begin + TILE_KEYS, 0u, thread);
  v_prefetch(place, keys, keys.begin, tile.column, thread);
  workgroupBarrier();

  var first = keys.begin;
  var logits = step_logits(tile, share, keys, first, thread, &queries);
  // The outer loop raises the tops, and the inner one runs until it must again. As a branch in one
  // loop, the detour would make a driver copy the sums in every step.
  for (var turn = 0u; turn < ENDLESS; turn++) {
    if (first >= keys.end) {
      break;
    }
    let raised = raised_top(thread, top, logits);
    let decay = decay_of(top, raised);
    top = raised;
    total = total * decay + put_weights(share, logits, top);
    workgroupBarrier();
    if (first != keys.begin) {
      rescale(share, decay, &sums);
    }
    // With its one exit, a driver interleaves the values of one step with the keys of the next. That
    // is worth the scores of a step past the end. The uniform load is the barrier after the weights.
    for (var step = 0u; step < ENDLESS; step++) {
      if (share.multiplies) {
        multiply_values(share, &sums);
      }
      first += TILE_KEYS;
      logits = step_logits(tile, share, keys, first, thread, &queries);
      let added = put_weights(share, logits, top);
      if (added > LARGEST_WEIGHT) {
        atomicStore(&overflowed, first);
      }
      if ((workgroupUniformLoad(&overflowed) == first) | (first >= keys.end)) {
        break;
      }
      total += added;
    }
  }
  workgroupBarrier();
  finish_rows(tile, share, thread, vec2f(top, across_lanes(thread, total, false)), &sums);
}

// Attention on multiply/tiled_block. For each B_TILE keys, the product's own main loop gives the
// scores. Their weights then take the place of a in workgroup memory, and V that of b, TILE_K keys
// at a time. A thread has the same rows in both products, so it can rescale its own sums.

const V_TILE = B_TILE;
const EXCHANGE_TURNS = (THREADS_N + TILE_K - 1u) / TILE_K;
const EXCHANGE_LINES = THREADS_N / EXCHANGE_TURNS;

// One number for each of a thread's rows.
alias Column = array<f32, BLOCK_M>;
// Only constants may index a block: given a function that takes the indices, NVIDIA's compiler does
// not finish.
alias Quads = array<array<vec4f, GROUPS_N>, BLOCK_M>;

fn row_of(tile: Tile, share: Share, i: u32) -> u32 {
  return tile.row + (i / A_GROUP * THREADS_M + share.x) * A_GROUP + i % A_GROUP;
}

fn column_of(share: Share, j: u32) -> u32 {
  return (j * THREADS_N + share.y) * 4u;
}

fn quads_of(block: ptr<function, Block>) -> Quads {
  var quads: Quads;
  // @unroll
  for (var row = 0u; row < BLOCK_M; row++) {
    // @unroll
    for (var j = 0u; j < GROUPS_N; j++) {
      quads[row][j] = vec4f((*block)[row][4u * j], (*block)[row][4u * j + 1u],
                            (*block)[row][4u * j + 2u], (*block)[row][4u * j + 3u]);
    }
  }
  return quads;
}

// Writes one line of a's tile.
fn put_column(share: Share, line: u32, values: Column) {
  // @unroll
  for (var i = 0u; i < GROUPS_M; i++) {
    var group = A_Group();
    // @unroll
    for (var c = 0u; c < A_GROUP; c++) {
      group[c] = values[i * A_GROUP + c];
    }
    a_tile[line % TILE_K * A_PITCH + i * THREADS_M + share.x % THREADS_M] = group;
  }
}

// Gives each row's largest value, or else its sum, over the threads that share the row. They take
// turns with a's tile if they outnumber its lines.
fn across_threads(share: Share, own: Column, takes_largest: bool) -> Column {
  var all: Column;
  // @unroll
  for (var i = 0u; i < BLOCK_M; i++) {
    all[i] = select(0.0, LEAST, takes_largest);
  }
  // @unroll
  for (var turn = 0u; turn < EXCHANGE_TURNS; turn++) {
    if (EXCHANGE_TURNS == 1u || share.y / EXCHANGE_LINES == turn) {
      put_column(share, share.y % EXCHANGE_LINES, own);
    }
    workgroupBarrier();
    // @unroll if UNROLL_K
    for (var other = 0u; other < EXCHANGE_LINES; other++) {
      // @unroll
      for (var i = 0u; i < GROUPS_M; i++) {
        let group = a_tile[other % TILE_K * A_PITCH + i * THREADS_M + share.x % THREADS_M];
        // @unroll
        for (var c = 0u; c < A_GROUP; c++) {
          all[i * A_GROUP + c] = folded(all[i * A_GROUP + c], group[c], takes_largest);
        }
      }
    }
    workgroupBarrier();
  }
  return all;
}

fn make_logits(tile: Tile, share: Share, first: u32, block: ptr<function, Quads>) {
  // @unroll
  for (var row = 0u; row < BLOCK_M; row++) {
    // @unroll
    for (var j = 0u; j < GROUPS_N; j++) {
      (*block)[row][j] =
          logits_of(tile.place, row_of(tile, share, row), first + column_of(share, j), (*block)[row][j]);
    }
  }
  let seen_by_all = Keys(keys_of_row(tile.place, tile.row + A_TILE - 1u).begin,
                         keys_of_row(tile.place, tile.row).end);
  if (crosses(seen_by_all, first, B_TILE)) {
    // @unroll
    for (var row = 0u; row < BLOCK_M; row++) {
      let seen = keys_of_row(tile.place, row_of(tile, share, row));
      // @unroll
      for (var j = 0u; j < GROUPS_N; j++) {
        (*block)[row][j] = within(seen, first + column_of(share, j), (*block)[row][j]);
      }
    }
  }
}

var<private> tops: Column;
// Of the thread's own keys.
var<private> totals: Column;

// Turns logits into weights, and lets the sums decay where a top has risen.
fn make_weights(share: Share, block: ptr<function, Quads>, sums: ptr<function, Block>) {
  var own = tops;
  // @unroll
  for (var i = 0u; i < BLOCK_M * GROUPS_N; i++) {
    own[i / GROUPS_N] = max(own[i / GROUPS_N], largest_of((*block)[i / GROUPS_N][i % GROUPS_N]));
  }
  let raised = across_threads(share, own, true);
  // @unroll
  for (var row = 0u; row < BLOCK_M; row++) {
    let decay = decay_of(tops[row], raised[row]);
    totals[row] *= decay;
    // @unroll
    for (var j = 0u; j < GROUPS_N; j++) {
      (*block)[row][j] = weights_of((*block)[row][j], raised[row]);
      totals[row] += total_of((*block)[row][j]);
    }
    // @unroll
    for (var j = 0u; j < BLOCK_N; j++) {
      (*sums)[row][j] *= decay;
    }
  }
  tops = raised;
}

// Stages the weights of the tile's keys from `first` on, if this thread has any of them.
fn put_weights(share: Share, first: u32, block: ptr<function, Quads>) {
  // @unroll
  for (var j = 0u; j < GROUPS_N; j++) {
    let key = column_of(share, j);
    if (key / TILE_K * TILE_K == first) {
      // @unroll
      for (var c = 0u; c < 4u; c++) {
        var weights = Column();
        // @unroll
        for (var row = 0u; row < BLOCK_M; row++) {
          weights[row] = (*block)[row][j][c];
        }
        put_column(share, key + c, weights);
      }
    }
  }
}

// stage/operand calls this.
fn v_put(thread: u32, turn: u32, runs: array<V_Run, 1>, existing: i32) {
  let line = thread / V_RUNS_PER_LINE % V_LINES_PER_TURN + turn % V_TURNS * V_LINES_PER_TURN;
  // @unroll
  for (var i = 0u; i < V_RUN / 4u; i++) {
    let quad = select(vec4f(), v_quad(runs[0], i), existing > 0);
    b_tile[line % TILE_K * B_PITCH + thread % V_RUNS_PER_LINE * (V_RUN / 4u) + i] =
        B_Group(quad.x, quad.y, quad.z, quad.w);
  }
}

// On GPUs with few registers, this makes the thread's number seem to change with `step`, so that
// nothing that follows from it is hoisted out of a loop. See prefetch/rolled.
fn afresh(thread: u32, step: u32) -> u32 {
  return thread + select(0u, step, SPARES_REGISTERS && first_workgroup() == 0xffffffffu);
}

fn prefetch_values(tile: Tile, key: u32, thread: u32) {
  v_begin(tile.place, tile.column, thread);
  v_prefetch(thread, key);
}

// `count` keys from `first` on have their weights in `block`.
fn add_values(tile: Tile, first: u32, count: u32, index: u32, block: ptr<function, Quads>,
              sums: ptr<function, Block>) {
  for (var step = 0u; step < ENDLESS; step++) {
    let key = step * TILE_K;
    if (key >= count) {
      break;
    }
    let thread = afresh(index, first + key);
    if (SPARES_REGISTERS) {
      prefetch_values(tile, first + key, thread);
    }
    put_weights(share_of(thread), key, block);
    v_stage(thread, true, count - key);
    if (!SPARES_REGISTERS && key + TILE_K < count) {
      v_prefetch(thread, first + key + TILE_K);
    }
    workgroupBarrier();
    if (SPARES_REGISTERS) {
      multiply_rolled(share_of(thread), thread - index, sums);
    } else {
      multiply_tiles(share_of(thread), sums);
    }
    workgroupBarrier();
  }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) index: u32) {
  let tile = query_tile_at(workgroup.x, A_TILE, B_TILE);
  let keys = keys_of_tile(tile, A_TILE, B_TILE);
  let along_head = Place(tile.place.batch, 0u, 0u, HEAD_SIZE);
  var sums: Block;
  // @unroll
  for (var row = 0u; row < BLOCK_M; row++) {
    tops[row] = LEAST;
  }

  for (var step = 0u; step < ENDLESS; step++) {
    let first = keys.begin + step * B_TILE;
    if (first >= keys.end) {
      break;
    }
    var scores = Block();
    let scorer = afresh(index, first);
    sum_over_k(Tile(along_head, tile.row, first), scorer, share_of(scorer), &scores);
    var block = quads_of(&scores);

    let thread = afresh(index, first + 1u);
    if (!SPARES_REGISTERS) {
      prefetch_values(tile, first, thread);
    }
    make_logits(tile, share_of(thread), first, &block);
    make_weights(share_of(thread), &block, &sums);
    add_values(tile, first, min(keys.end - first, B_TILE), index, &block, &sums);
  }

  let share = share_of(index);
  let row_totals = across_threads(share, totals, false);
  let quads = quads_of(&sums);
  // @unroll
  for (var row = 0u; row < BLOCK_M; row++) {
    // @unroll
    for (var j = 0u; j < GROUPS_N; j++) {
      finish(tile.place, row_of(tile, share, row), tile.column + column_of(share, j),
             Part(tops[row], row_totals[row], quads[row][j]));
    }
  }
}

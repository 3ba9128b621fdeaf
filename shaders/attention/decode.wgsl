// Attention for ROWS queries or heads. Threads form teams of LANES, which lie along a head. In each
// step a team takes TEAM_KEYS keys, and its lanes add up their dot products through workgroup
// memory. Each team keeps a softmax of its own, and the teams are joined at the end.

const PARTS = THREADS / LANES;
const STEP = PARTS * TEAM_KEYS;
const KEY_QUADS = TEAM_KEYS / 4u;
const TEAM_QUADS = ROWS * KEY_QUADS;
const ROW_QUADS = LANES * V_QUADS;
// The padding avoids bank conflicts where each thread adds up one quad's lanes.
const LANE_PITCH = LANES + 1u;

var<workgroup> quads: array<vec4f, PARTS * max(TEAM_QUADS * LANE_PITCH, ROW_QUADS)>;
var<workgroup> team_logits: array<vec4f, PARTS * TEAM_QUADS>;

var<private> queries: array<array<vec4f, B_QUADS>, ROWS>;
var<private> sums: array<array<vec4f, V_QUADS>, ROWS>;
var<private> tops: array<f32, ROWS>;
var<private> totals: array<f32, ROWS>;

// Zeroes what the lanes have read past the end of a head.
fn in_head(quad: vec4f, lane: u32, i: u32) -> vec4f {
  if (HEAD_SIZE == 4u * LANES * B_QUADS) {
    return quad;
  }
  return keep_first(quad, i32(HEAD_SIZE) - i32(b_column(lane, i)));
}

fn load_queries(tile: Tile, lane: u32) {
  // @unroll
  for (var row = 0u; row < ROWS; row++) {
    let cursor = a_cursor(tile.place, tile.row + row);
    // @unroll
    for (var i = 0u; i < B_QUADS; i++) {
      let run = a_fetch(cursor, b_column(lane, i) / A_RUN * A_RUN);
      queries[row][i] = in_head(a_quad(run, i % (A_RUN / 4u)), lane, i);
    }
    tops[row] = LEAST;
  }
}

fn put_dot_products(thread: u32) {
  var dots: array<array<vec4f, KEY_QUADS>, ROWS>;
  // @unroll
  for (var key = 0u; key < TEAM_KEYS; key++) {
    // @unroll
    for (var i = 0u; i < B_QUADS; i++) {
      let quad = in_head(b_quad(b_runs[key][4u * i / B_RUN], i % (B_RUN / 4u)), thread % LANES, i);
      // @unroll
      for (var row = 0u; row < ROWS; row++) {
        let q = queries[row][i];
        let before = dots[row][key / 4u][key % 4u];
        dots[row][key / 4u][key % 4u] =
            fma(q.w, quad.w, fma(q.z, quad.z, fma(q.y, quad.y, fma(q.x, quad.x, before))));
      }
    }
  }
  // @unroll
  for (var i = 0u; i < TEAM_QUADS; i++) {
    quads[thread % THREADS / LANES * TEAM_QUADS * LANE_PITCH + thread % LANES + i * LANE_PITCH] =
        dots[i / KEY_QUADS][i % KEY_QUADS];
  }
}

// Each of the first threads makes the logits of one row for four keys.
fn put_logits(place: Place, row: u32, seen: Keys, first: u32, thread: u32) {
  let cell = thread % (PARTS * TEAM_QUADS);
  var scores: vec4f;
  // @unroll
  for (var lane = 0u; lane < LANES; lane++) {
    scores += quads[cell * LANE_PITCH + lane];
  }
  let key = first + cell / TEAM_QUADS * TEAM_KEYS + cell % KEY_QUADS * 4u;
  team_logits[cell] = within(seen, key, logits_of(place, row, key, scores));
}

fn add_values(thread: u32) {
  var weights: array<array<vec4f, KEY_QUADS>, ROWS>;
  // @unroll
  for (var row = 0u; row < ROWS; row++) {
    var top = tops[row];
    // @unroll
    for (var i = 0u; i < KEY_QUADS; i++) {
      weights[row][i] = team_logits[thread % THREADS / LANES * TEAM_QUADS + (row * KEY_QUADS + i)];
      top = max(top, largest_of(weights[row][i]));
    }
    let decay = decay_of(tops[row], top);
    tops[row] = top;
    totals[row] *= decay;
    // @unroll
    for (var i = 0u; i < KEY_QUADS; i++) {
      weights[row][i] = weights_of(weights[row][i], top);
      totals[row] += total_of(weights[row][i]);
    }
    // @unroll
    for (var i = 0u; i < V_QUADS; i++) {
      sums[row][i] *= decay;
    }
  }
  // @unroll
  for (var key = 0u; key < TEAM_KEYS; key++) {
    // @unroll
    for (var i = 0u; i < V_QUADS; i++) {
      let quad = v_quad(v_runs[key][4u * i / V_RUN], i % (V_RUN / 4u));
      // @unroll
      for (var row = 0u; row < ROWS; row++) {
        sums[row][i] = fma(vec4f(weights[row][key / 4u][key % 4u]), quad, sums[row][i]);
      }
    }
  }
}

fn join_teams(tile: Tile, thread: u32) {
  let team = thread / LANES;
  // @unroll
  for (var row = 0u; row < ROWS; row++) {
    // @unroll
    for (var i = 0u; i < V_QUADS; i++) {
      quads[team * ROW_QUADS + v_column(thread % LANES, i) / 4u] = sums[row][i];
    }
    if (thread % LANES == 0u) {
      softmaxes[row * PARTS + team] = vec2f(tops[row], totals[row]);
    }
    workgroupBarrier();
    for (var quad = thread; quad < ROW_QUADS; quad += THREADS) {
      finish(tile.place, tile.row + row, 4u * quad, all_parts(row, quad));
    }
    workgroupBarrier();
  }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  let tile = query_tile_at(workgroup.x, ROWS, 4u * ROW_QUADS);
  let keys = keys_of_tile(tile, ROWS, STEP);
  let lane = thread % LANES;
  let own = thread / LANES * TEAM_KEYS;
  let logit_row = tile.row + thread % TEAM_QUADS / KEY_QUADS;
  let seen = keys_of_row(tile.place, logit_row);

  if (PREFETCH) {
    b_prefetch(tile.place, keys, keys.begin + own, lane);
    v_prefetch(tile.place, keys, keys.begin + own, lane);
  }
  load_queries(tile, lane);
  for (var first = keys.begin; first < keys.end; first += STEP) {
    if (!PREFETCH) {
      b_prefetch(tile.place, keys, first + own, lane);
    }
    put_dot_products(thread);
    if (PREFETCH) {
      b_prefetch(tile.place, keys, first + STEP + own, lane);
    } else {
      v_prefetch(tile.place, keys, first + own, lane);
    }
    workgroupBarrier();
    if (thread < PARTS * TEAM_QUADS) {
      put_logits(tile.place, logit_row, seen, first, thread);
    }
    workgroupBarrier();
    add_values(thread);
    if (PREFETCH) {
      v_prefetch(tile.place, keys, first + STEP + own, lane);
    }
  }
  join_teams(tile, thread);
}

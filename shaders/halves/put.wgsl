// Takes the place of stage/put_vectors: it scales a run of eight, and stores its two halves.

var<private> x_scales: array<array<vec4f, 2>, X_TURNS>;

fn x_begin_scaling(place: Place, first: u32, invocation: u32) {
  // @unroll
  for (var i = 0u; i < X_TURNS * 8u; i++) {
    let share = x_share(x_mover(invocation), i / 8u);
    let outer = first + select(share.y + i % 8u, share.x, X_ALONG_K);
    x_scales[i / 8u][i % 8u / 4u][i % 4u] = scale_for(x_largest(place, outer));
  }
}

fn x_put(thread: u32, turn: u32, runs: array<X_Run, 1>, existing: i32) {
  let front = split(keep_first(x_quad(runs[0], 0u), existing) * x_scales[turn][0]);
  let back = split(keep_first(x_quad(runs[0], 1u), existing - 4) * x_scales[turn][1]);
  let first = thread / X_RUNS_PER_LINE % X_LINES_PER_TURN * X_PITCH + thread % X_RUNS_PER_LINE +
              x_buffer % BUFFERS * X_TILE_VECTORS;
  let passed = X_TILE_START + turn % X_TURNS * X_LINES_PER_TURN * X_PITCH;
  vectors[first + passed] = vec4u(front.high, back.high);
  vectors[first + (passed + STEPS * X_K_STEP)] = vec4u(front.low, back.low);
}

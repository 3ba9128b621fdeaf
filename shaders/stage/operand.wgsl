// Moves one operand's tile from storage, through registers, to the multiply core's `x_put`.
// The tile is X_LINES lines of X_LINE elements, which run the way that the loader's runs do. In
// each turn, a thread takes one run from each of X_STACK neighbouring lines.

const X_LINES = select(TILE_K, X_TILE, X_ALONG_K);
const X_LINE = select(X_TILE, TILE_K, X_ALONG_K);
const X_RUNS_PER_LINE = X_LINE / X_RUN;
const X_STACKS_PER_TURN = THREADS / X_RUNS_PER_LINE;
const X_LINES_PER_TURN = X_STACKS_PER_TURN * X_STACK;
const X_TURNS = (X_LINES + X_LINES_PER_TURN - 1u) / X_LINES_PER_TURN;

var<private> x_cursors: array<array<X_Cursor, X_STACK>, X_TURNS>;
var<private> x_runs: array<array<X_Run, X_STACK>, X_TURNS>;

// Renumbers the threads, so that each eight neighbours store their vectors to different banks. Long
// runs are taken from X_INTERLEAVE lines. Short lines, and those of blocks, are taken in pieces of
// X_SPREAD runs that are as many lines apart.
fn x_mover(thread: u32) -> u32 {
  if (X_SPREAD > 1u) {
    const TOGETHER = 8u / X_SPREAD;
    let among = thread / X_SPREAD % 8u;
    let line = thread / (8u * X_RUNS_PER_LINE) * 8u + among % TOGETHER * X_SPREAD + among / TOGETHER;
    return line * X_RUNS_PER_LINE + thread / 8u % X_RUNS_PER_LINE / X_SPREAD * X_SPREAD + thread % X_SPREAD;
  }
  if (X_INTERLEAVE == 1u) {
    return thread;
  }
  const ABREAST = 8u / X_INTERLEAVE;
  let within = thread % (X_INTERLEAVE * X_RUNS_PER_LINE);
  return thread - within + within % 8u / ABREAST * X_RUNS_PER_LINE + within / 8u * ABREAST + within % ABREAST;
}

// The thread's first line in one turn, and its position along that line.
fn x_share(thread: u32, turn: u32) -> vec2u {
  return vec2u(thread / X_RUNS_PER_LINE * X_STACK + turn * X_LINES_PER_TURN,
               thread % X_RUNS_PER_LINE * X_RUN);
}

fn x_has_share(thread: u32, turn: u32) -> bool {
  return (THREADS % X_RUNS_PER_LINE == 0u || thread < X_STACKS_PER_TURN * X_RUNS_PER_LINE) &&
         (X_LINES % X_LINES_PER_TURN == 0u || x_share(thread, turn).x < X_LINES);
}

fn x_begin(place: Place, first: u32, invocation: u32) {
  let thread = x_mover(invocation);
  // @unroll
  for (var i = 0u; i < X_TURNS * X_STACK; i++) {
    let share = x_share(thread, i / X_STACK);
    x_cursors[i / X_STACK][i % X_STACK] =
        x_cursor(place, first + select(share.y, share.x + i % X_STACK, X_ALONG_K));
  }
}

fn x_prefetch(invocation: u32, k: u32) {
  let thread = x_mover(invocation);
  // @unroll
  for (var i = 0u; i < X_TURNS * X_STACK; i++) {
    let share = x_share(thread, i / X_STACK);
    if (x_has_share(thread, i / X_STACK)) {
      x_runs[i / X_STACK][i % X_STACK] =
          x_fetch(x_cursors[i / X_STACK][i % X_STACK], k + select(share.x, share.y, X_ALONG_K));
    }
  }
}

// If `ragged`, only the tile's first `depth` steps of k exist, and the rest become zeros.
fn x_stage(invocation: u32, ragged: bool, depth: u32) {
  let thread = x_mover(invocation);
  // @unroll
  for (var turn = 0u; turn < X_TURNS; turn++) {
    let share = x_share(thread, turn);
    let existing = select(select(0, i32(X_RUN), share.x < depth), i32(depth) - i32(share.y), X_ALONG_K);
    if (x_has_share(thread, turn)) {
      x_put(thread, turn, x_runs[turn], select(i32(X_RUN), existing, ragged));
    }
  }
}

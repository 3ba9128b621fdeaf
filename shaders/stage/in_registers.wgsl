// Holds one thread's X_BLOCK rows of a, or columns of b, over DEPTH steps of k. With two PARTS, a
// thread fetches one half, and gets the other by a shuffle from the thread that needs the same
// block.

const X_PART = X_BLOCK / PARTS;
const X_CURSORS = select(X_PART / X_RUN, X_PART, X_ALONG_K);
const X_PART_RUNS = X_PART * DEPTH / X_RUN;
const X_PART_QUADS = X_PART * DEPTH / 4u;

// Elements are in the order of the loader's runs. The thread's own part comes first.
var<private> x_quads: array<array<vec4f, X_PART_QUADS>, PARTS>;
var<private> x_cursors: array<array<X_Cursor, X_CURSORS>, PARTS>;

// Where the `i`th row or column of a thread lies in its block, if its own part is number `own`.
fn x_in_block(i: u32, own: u32) -> u32 {
  return (i / X_PART + own) % PARTS * X_PART + i % X_PART;
}

fn x_begin(place: Place, first: u32, own: u32) {
  // @unroll
  for (var i = 0u; i < PARTS * X_CURSORS; i++) {
    x_cursors[i / X_CURSORS][i % X_CURSORS] =
        x_cursor(place, first + x_in_block(i * select(X_RUN, 1u, X_ALONG_K), own));
  }
}

// Steps of k from `existing` on become zeros.
fn x_fetch_part(part: u32, k: u32, existing: i32) {
  // @unroll
  for (var i = 0u; i < X_PART_RUNS; i++) {
    let step = select(i / X_CURSORS, i * X_RUN % DEPTH, X_ALONG_K);
    let cursor = select(i % X_CURSORS, i * X_RUN / DEPTH, X_ALONG_K);
    let run = x_fetch(x_cursors[part][cursor], k + step);
    // @unroll
    for (var j = 0u; j < X_RUN / 4u; j++) {
      let kept = select(select(0, 4, i32(step) < existing), existing - i32(step + 4u * j), X_ALONG_K);
      x_quads[part][i * X_RUN / 4u + j] = keep_first(x_quad(run, j), kept);
    }
  }
}

// `partner` is the XOR mask of the lane to shuffle with, or 0 if there are no shuffles.
fn x_fill(k: u32, existing: i32, partner: u32) {
  x_fetch_part(0u, k, existing);
  if (PARTS == 1u) {
    return;
  }
  if (partner == 0u) {
    x_fetch_part(PARTS - 1u, k, existing);
    return;
  }
  // @unroll
  for (var i = 0u; i < X_PART_QUADS; i++) {
    x_quads[PARTS - 1u][i] = exchange(x_quads[0][i], partner);
  }
}

fn x_held(i: u32, step: u32) -> f32 {
  let element = select(step * X_PART + i % X_PART, i % X_PART * DEPTH + step, X_ALONG_K);
  return x_quads[i / X_PART][element / 4u][element % 4u];
}

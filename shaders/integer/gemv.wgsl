// Multiplies a few rows of bytes by all of b, which is read once, straight from storage. A thread
// keeps ROWS x 4 sums for its part of k, and LANES_K neighbouring threads share those outputs.

const THREADS = LANES_K * LANES_N;

var<workgroup> partial_sums: array<vec4i, ROWS * THREADS>;

// What a thread has summed: the products, the bytes of each row and each column, and its steps of k.
var<private> sums: array<vec4i, ROWS>;
var<private> row_sums: array<i32, ROWS>;
var<private> column_sums: vec4i;
var<private> count: u32;

fn multiply_step(place: Place, row: u32, column: u32, k: u32) {
  let existing = select(16, i32(min(place.k_end - k, 16u)), K_RAGGED);
  count += u32(existing);
  var b: array<vec4u, 4>;
  // @unroll
  for (var j = 0u; j < 4u; j++) {
    b[j] = b_sixteen(b_fetch(b_cursor(place, column + j), k), 0u, existing);
    if (NEEDS_COLUMN_SUMS) {
      column_sums[j] = dot16(b[j], vec4u(EACH_BYTE), column_sums[j]);
    }
  }
  // @unroll
  for (var i = 0u; i < ROWS; i++) {
    let a = a_sixteen(a_fetch(a_cursor(place, row + i), k), 0u, existing);
    sums[i] = vec4i(dot16(a, b[0], sums[i].x), dot16(a, b[1], sums[i].y), dot16(a, b[2], sums[i].z),
                    dot16(a, b[3], sums[i].w));
    if (NEEDS_ROW_SUMS) {
      row_sums[i] = dot16(a, vec4u(EACH_BYTE), row_sums[i]);
    }
  }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  if (is_spare(workgroup.x, ROWS, 4u * LANES_N)) {
    return;
  }
  let tile = tile_at(workgroup.x, ROWS, 4u * LANES_N);
  let place = tile.place;
  let column = tile.column + thread / LANES_K * 4u;
  for (var k = place.k_begin + thread % LANES_K * 16u; k < place.k_end; k += LANES_K * 16u) {
    multiply_step(place, tile.row, column, k);
  }
  // @unroll
  for (var i = 0u; i < ROWS; i++) {
    partial_sums[i * THREADS + thread] =
        without_zero_points(place, tile.row + i, column, sums[i], row_sums[i], column_sums, count);
  }
  workgroupBarrier();

  for (var quad = thread; quad < ROWS * LANES_N; quad += THREADS) {
    var total = vec4i();
    for (var lane = 0u; lane < LANES_K; lane++) {
      // Each quad starts at another lane, which avoids bank conflicts.
      total += partial_sums[quad * LANES_K + (lane + quad) % LANES_K];
    }
    finish(place, tile.row + quad / LANES_N, tile.column + quad % LANES_N * 4u, total);
  }
}

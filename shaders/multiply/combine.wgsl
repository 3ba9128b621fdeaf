// The split-K reduction. It adds up a along k, in a fixed order, and applies the epilogue. With a
// single slice it is a copy, which is how weights are packed.

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  let number = (first_workgroup() + workgroup.x) * THREADS + thread;
  let quads = ceil_div(size_n(), 4u);
  if (number / (size_m() * quads) >= place_count()) {
    return;
  }
  let place = place_at(number / (size_m() * quads));
  let row = number / quads % size_m();
  let column = number % quads * 4u;

  let first = a_index(place, row, column);
  var sums = a_quad_at(first);
  // The loop reads four slices at a time, so that the reads do not wait for each other.
  for (var k = 1u; k < size_k(); k += 4u) {
    // @unroll
    for (var i = 0u; i < 4u; i++) {
      let slice = a_quad_at(first + min(k + i, size_k() - 1u) * a_stride_k());
      sums = select(sums, sums + slice, k + i < size_k());
    }
  }
  finish(place, row, column, sums);
}

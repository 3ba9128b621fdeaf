// Rounds a to signed bytes, with a step for each 32 values along k. A thread makes one block, which
// is three vectors: the 32 codes; and the step, and the sums of the two halves' rounded values.

fn packed_codes(codes: vec4f) -> u32 {
  return dot(bitcast<vec4u>(vec4i(codes)) & vec4u(255u), vec4u(1u, 1u << 8u, 1u << 16u, 1u << 24u));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  // Each block of a row is a slice of k.
  let number = (first_workgroup() + workgroup.x) * THREADS + thread;
  if (number >= place_count() * size_m()) {
    return;
  }
  let row = number / slices() % size_m();
  let place = place_at(number / (slices() * size_m()) * slices() + number % slices());
  let run = a_fetch(a_cursor(place, row), place.k_begin);

  // The largest is found among the bits, where a NaN outranks all and so reaches the step.
  var values: array<vec4f, 8>;
  var most = vec4u();
  // @unroll
  for (var i = 0u; i < 8u; i++) {
    values[i] = keep_first(a_quad(run, i), i32(place.k_end - place.k_begin) - i32(4u * i));
    most = max(most, bitcast<vec4u>(values[i]) & vec4u(0x7fffffffu));
  }
  let largest = max(max(most.x, most.y), max(most.z, most.w));
  // Below 2^-119 the step would be subnormal.
  const LEAST = (127u - 119u) << 23u;
  let step = bitcast<f32>(select(largest, 0u, largest < LEAST)) * (1.0 / 127.0);
  let per_step = select(1.0 / step, 0.0, largest < LEAST);

  var words: array<vec4u, 2>;
  var halves: array<vec4f, 2>;
  // @unroll
  for (var i = 0u; i < 8u; i++) {
    let codes = round(values[i] * per_step);
    words[i / 4u][i % 4u] = packed_codes(codes);
    halves[i / 4u] += codes;
  }
  let index = out_index(place, row, 0u) + place.slice * out_stride_k();
  out_store(index, 4u, words[0]);
  out_store(index + 4u, 4u, words[1]);
  out_write(index + 8u, 4u, step * vec4f(1.0, dot(halves[0], vec4f(1.0)), dot(halves[1], vec4f(1.0)), 0.0));
}

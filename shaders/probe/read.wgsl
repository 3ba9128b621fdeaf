// Measures bandwidth, by reading a buffer of zeros 16 bytes at a time. Workgroups past its end
// start again at its beginning.

@group(0) @binding(0) var<storage, read_write> data: array<vec4u>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  let first = workgroup.x * THREADS * CHAINS % arrayLength(&data) + thread;
  var bits = vec4u();
  // @unroll
  for (var i = 0u; i < CHAINS; i++) {
    bits |= data[first + i * THREADS];
  }
  // This is never true, but it keeps the compiler from removing the reads as dead code.
  if (any(bits != vec4u())) {
    data[first] = bits;
  }
}

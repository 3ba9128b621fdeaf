// Measures occupancy, by chasing pointers through workgroup memory. Each read waits for the one
// before, so the workgroups that share a compute unit hardly slow each other down.

@group(0) @binding(0) var<storage, read_write> data: u32;
@group(0) @binding(1) var<uniform> rounds: u32;
var<workgroup> links: array<u32, WORDS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
  // The compiler knows neither the index nor the value, so it must keep the whole array.
  links[(thread + data) % WORDS] = thread;
  workgroupBarrier();
  var at = thread;
  let count = rounds;
  for (var round = 0u; round < count; round++) {
    // @unroll
    for (var i = 0u; i < 16u; i++) {
      at = links[at];
    }
  }
  // This is never true, but it keeps the compiler from removing the chain as dead code.
  if (at != thread) {
    data = 1u;
  }
}

// Follows a chain of indices through workgroup memory. Each read waits for the one before, so the
// workgroups that share a compute unit hardly slow each other down.

@group(0) @binding(0) var<storage, read_write> data: u32;
@group(0) @binding(1) var<uniform> rounds: u32;
var<workgroup> links: array<u32, WORDS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
  // Neither the place nor the value is known to the compiler, so it must keep the whole array.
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
  // Never true, but the chain must be followed to know that.
  if (at != thread) {
    data = 1u;
  }
}

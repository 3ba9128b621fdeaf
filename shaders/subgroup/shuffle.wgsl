diagnostic(off, subgroup_uniformity);
// The entry point of a core that shuffles values within subgroups, whatever their size.

fn exchange(value: vec4f, distance: u32) -> vec4f {
  return subgroupShuffleXor(value, distance);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) index: u32,
        @builtin(subgroup_id) subgroup: u32, @builtin(num_subgroups) subgroups: u32,
        @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) size: u32) {
  // WGSL does not say which invocations form a subgroup, so threads are numbered by subgroup. That
  // needs the subgroups to be full; if they are not, nothing is shuffled.
  let full = subgroups * size == THREADS;
  run_workgroup(workgroup.x, select(index, subgroup * size + lane, full) % THREADS,
                select(1u, size, full));
}

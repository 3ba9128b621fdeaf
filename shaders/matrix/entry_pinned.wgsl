// For a device with a range of subgroup sizes, and `subgroup-size-control` to choose one.
@compute @workgroup_size(THREADS) @subgroup_size(SUBGROUP_SIZE)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32,
        @builtin(subgroup_id) subgroup: u32) {
  run_workgroup(workgroup.x, thread, subgroup);
}

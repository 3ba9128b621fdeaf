// Stands in for subgroup/shuffle where subgroups are not used. The width is 1, so `exchange` is
// never called.

fn exchange(value: vec4f, distance: u32) -> vec4f {
  return value;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) index: u32) {
  run_workgroup(workgroup.x, index % THREADS, 1u);
}

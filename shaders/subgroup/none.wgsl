// In place of subgroup/shuffle: each thread is alone, so `exchange` is never reached.

fn exchange(value: vec4f, distance: u32) -> vec4f {
  return value;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) index: u32) {
  run_workgroup(workgroup.x, index % THREADS, 1u);
}

// Gives bytes 16i to 16i + 15 of a run, in which all but the run's first `existing` are zero.
fn x_sixteen(run: X_Run, i: u32, existing: i32) -> vec4u {
  let words = vec4u(x_bytes(run, 4u * i), x_bytes(run, 4u * i + 1u), x_bytes(run, 4u * i + 2u),
                    x_bytes(run, 4u * i + 3u));
  return keep_first_bytes(words, existing - i32(16u * i));
}

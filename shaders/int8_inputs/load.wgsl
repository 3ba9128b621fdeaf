// The loader for the blocks that int8_inputs/quantize makes, with the functions of load/bytes.

alias X_Cursor = u32;
alias X_Run = array<vec4u, 3>;

fn x_cursor(place: Place, outer: u32) -> X_Cursor {
  return x_index(place, outer, outer);
}

fn x_fetch(cursor: X_Cursor, k: u32) -> X_Run {
  let word = cursor + k / 32u * x_stride_k();
  return X_Run(x_four_words(word), x_four_words(word + 4u), x_four_words(word + 8u));
}

fn x_bytes(run: X_Run, i: u32) -> u32 {
  return run[i / 4u][i % 4u];
}

// Gives the step, and the sum of the run's values in one GROUP.
fn x_scaling(run: X_Run, group: u32) -> vec2f {
  let numbers = bitcast<vec4f>(run[2]);
  return vec2f(numbers.x, select(numbers[1u + group], numbers.y + numbers.z, GROUP == 32u));
}

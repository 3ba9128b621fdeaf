// Gives the loaders of floats a scale of 1, so that a core can treat them like load/quantized.

const X_SCALED = false;
const X_ADDS_MINIMUMS = false;
const X_RUN_GROUPS = 1u;

fn x_scaling(run: X_Run, group: u32) -> vec2f {
  return vec2f(1.0, 0.0);
}

fn x_unscaled_quad(run: X_Run, i: u32) -> vec4f {
  return x_quad(run, i);
}

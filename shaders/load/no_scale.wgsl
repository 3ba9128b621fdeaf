// Gives the loaders of floats a scale of 1, so that a core can treat them like load/quantized.

const X_SCALED = false;

fn x_scale(run: X_Run) -> f32 {
  return 1.0;
}

fn x_unscaled_quad(run: X_Run, i: u32) -> vec4f {
  return x_quad(run, i);
}

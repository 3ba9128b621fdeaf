// `out_write` turns values into the output's format, and stores them. f32 stays as it is.

fn out_write(index: u32, count: u32, values: vec4f) {
  out_store(index, count, bitcast<vec4u>(values));
}

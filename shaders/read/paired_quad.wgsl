// read/quad for an operand with the columns of common/paired_origin. A quad begins with a pair.

fn x_quad_at(index: u32) -> vec4f {
  let next = index + x_stride_n();
  return vec4f(x_value(index), x_value(index + x_stride_pair()), x_value(next),
               x_value(next + x_stride_pair()));
}

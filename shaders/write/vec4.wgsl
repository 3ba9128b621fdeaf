// Each write/ fragment stores the first `count` of four neighbours along n.
// Here they are f32, contiguous and aligned, and there are always four.

fn out_write(index: u32, count: u32, values: vec4f) {
  out_data[index / 4u] = bitcast<vec4u>(values);
}

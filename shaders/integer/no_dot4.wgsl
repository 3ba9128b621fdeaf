// integer/dot4 for a WGSL that lacks the extension packed_4x8_integer_dot_product.

fn byte_of_each(words: vec4u, byte: u32) -> vec4i {
  return bitcast<vec4i>(words << vec4u(24u - 8u * byte)) >> vec4u(24u);
}

fn dot16(a: vec4u, b: vec4u, sum: i32) -> i32 {
  var total = sum;
  // @unroll
  for (var byte = 0u; byte < 4u; byte++) {
    total += dot(byte_of_each(a, byte), byte_of_each(b, byte));
  }
  return total;
}

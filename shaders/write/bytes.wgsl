// Writes a copy of bytes. Its rows are padded to whole words, so no word has two writers.

fn out_write(index: u32, count: u32, values: vec4f) {
  let bytes = bitcast<vec4u>(vec4i(values)) & vec4u(255u);
  if (out_stride_n() == 1u) {
    out_data[index / 4u] = dot(bytes, vec4u(1u, 1u << 8u, 1u << 16u, 1u << 24u));
    return;
  }
  // Then each row is a single byte.
  for (var i = 0u; i < min(count, 4u); i++) {
    out_data[(index + i * out_stride_n()) / 4u] = bytes[i];
  }
}

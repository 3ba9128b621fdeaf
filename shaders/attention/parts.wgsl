// Joins the PARTS that threads hold of one row, through workgroup memory. The kernel declares
// `quads`, in which each part has ROW_QUADS sums.

// The top and the total of each part of each row.
var<workgroup> softmaxes: array<vec2f, ROWS * PARTS>;

// `first` is where the first part's sums lie in `quads`.
fn all_parts(row: u32, first: u32) -> Part {
  var top = LEAST;
  for (var i = 0u; i < PARTS; i++) {
    top = max(top, softmaxes[row % ROWS * PARTS + i].x);
  }
  var all = Part(top, 0.0, vec4f());
  for (var i = 0u; i < PARTS; i++) {
    let softmax = softmaxes[row % ROWS * PARTS + i];
    let decay = decay_of(softmax.x, top);
    all.total += softmax.y * decay;
    all.sums += quads[first + i * ROW_QUADS] * decay;
  }
  return all;
}

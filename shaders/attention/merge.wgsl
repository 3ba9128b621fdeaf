// Merges the slices that attention/finish has stored, in a fixed order. PARTS threads share the
// slices of each quad of outputs.

var<workgroup> quads: array<vec4f, THREADS>;

fn slice_at(place: Place, row: u32, column: u32, slice: u32) -> Part {
  let first = sums_index(place, row, 0u) + min(slice, size_k() - 1u) * sums_stride_k();
  let softmax = sums_quad_at(first + ceil_div(size_n(), 4u) * 4u);
  let sums = sums_quad_at(first + column);
  let exists = slice < size_k();
  return Part(select(LEAST, softmax.x, exists), select(0.0, softmax.y, exists),
              select(vec4f(), sums, exists));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  let tile = tile_at(workgroup.x, ROWS, 4u * ROW_QUADS);
  let row = thread / (PARTS * ROW_QUADS);
  let own = thread / ROW_QUADS % PARTS;
  let column = tile.column + thread % ROW_QUADS * 4u;

  var part = Part(LEAST, 0.0, vec4f());
  // The loop reads four slices at a time, so that the reads do not wait for each other.
  for (var slice = own; slice < size_k(); slice += 4u * PARTS) {
    var four = array<Part, 4>();
    // @unroll
    for (var i = 0u; i < 4u; i++) {
      four[i] = slice_at(tile.place, tile.row + row, column, slice + i * PARTS);
    }
    part = joined(part, joined(joined(four[0], four[1]), joined(four[2], four[3])));
  }
  quads[thread] = part.sums;
  if (thread % ROW_QUADS == 0u) {
    softmaxes[thread / ROW_QUADS] = vec2f(part.top, part.total);
  }
  workgroupBarrier();
  if (own == 0u) {
    finish(tile.place, tile.row + row, column, all_parts(row, thread));
  }
}

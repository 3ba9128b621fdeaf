// A tile in workgroup memory, of X_LINES lines of X_LINE vectors of 16 bytes. Padding avoids bank
// conflicts. For Direct3D 12 the tile lies IN_STRIPS instead, as stage/put_strips describes.
//
// Each function computes its own index, for the reason that stage/loop gives.

const X_PITCH = select(X_LINE + X_PADDING, X_MATRIX_LINE, IN_STRIPS);
// The strides from one matrix to the next.
const X_DOWN = X_MATRIX_LINES * X_PITCH;
const X_ACROSS = select(X_MATRIX_LINE, X_LINES * X_PITCH, IN_STRIPS);
const X_STRIP = select(X_LINE, X_MATRIX_LINE, IN_STRIPS);

var<workgroup> x_tile: array<vec4u, X_LINES * select(X_PITCH, X_LINE, IN_STRIPS)>;

fn x_get(line: u32, i: u32) -> vec4u {
  return x_tile[line % X_LINES * X_PITCH + i % X_LINE / X_STRIP * X_ACROSS + i % X_STRIP];
}

fn x_set(line: u32, i: u32, bits: vec4u) {
  x_tile[line % X_LINES * X_PITCH + i % X_LINE / X_STRIP * X_ACROSS + i % X_STRIP] = bits;
}

fn x_load(down: u32, across: u32) -> X_Matrix {
  let offset = down % (X_LINES / X_MATRIX_LINES) * X_DOWN + across % (X_LINE / X_MATRIX_LINE) * X_ACROSS;
  if (X_TRANSPOSED) {
    return subgroupMatrixLoad<X_Matrix, col_major>(&x_tile, offset, X_PITCH);
  }
  return subgroupMatrixLoad<X_Matrix, row_major>(&x_tile, offset, X_PITCH);
}

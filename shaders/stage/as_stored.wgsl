// The subgroup-matrix core's tile of one operand. It keeps the orientation that it has in storage,
// since matrix loads transpose for free. Offsets count vectors of 16 bytes.

// With two PLANES, the elements' low halves follow their high ones as further steps along k.
// One vector of padding on each line avoids bank conflicts when a matrix is loaded.
const X_PITCH = select(1u, PLANES, X_ALONG_K) * X_LINE / INPUTS_PER_VECTOR + 1u;
const X_TILE_VECTORS = select(PLANES, 1u, X_ALONG_K) * X_LINES * X_PITCH;
const X_RUN_VECTORS = X_RUN / INPUTS_PER_VECTOR;

// These are the strides from one matrix to the next, along m or n and along k.
const X_OUTER_STEP = select(X_MATRIX / INPUTS_PER_VECTOR, X_MATRIX * X_PITCH, X_ALONG_K);
const X_K_STEP = select(MATRIX_K * X_PITCH, MATRIX_K / INPUTS_PER_VECTOR, X_ALONG_K);

// Of BUFFERS tiles that follow each other, this one is filled next.
var<private> x_buffer: u32;

// A workgroup computes A_TILE x B_TILE outputs from tiles in workgroup memory, and each thread
// keeps BLOCK_M x BLOCK_N accumulators in registers.
//
// A thread's rows and columns come in groups that are spread over the tile, so that neighbouring
// threads read neighbouring groups and meet no bank conflicts.

const THREADS_M = A_TILE / BLOCK_M;
const THREADS_N = B_TILE / BLOCK_N;
const GROUPS_M = BLOCK_M / A_GROUP;
const GROUPS_N = BLOCK_N / B_GROUP;

// The thread's row and column among the workgroup's threads.
alias Share = vec2u;
alias Block = array<array<Sum, BLOCK_N>, BLOCK_M>;

// Threads fill strips of STRIP columns, so that a subgroup covers a squarish patch and reads few
// distinct groups of either operand.
fn share_of(thread: u32) -> Share {
  return Share(thread / STRIP % THREADS_M, thread / (STRIP * THREADS_M) * STRIP + thread % STRIP);
}

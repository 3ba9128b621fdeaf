// The matrices of attention/subgroup_matrix, and its four tiles as attention/matrix_tile takes them.

alias Left = subgroup_matrix_left<f16, MATRIX_K, MATRIX_M>;
alias Right = subgroup_matrix_right<f16, MATRIX_N, MATRIX_K>;
alias Sums = subgroup_matrix_result<f32, MATRIX_N, MATRIX_M>;

const HEAD_STEPS = (HEAD_SIZE + MATRIX_K - 1u) / MATRIX_K;

// A line of f32 for each query.
alias SCORE_Matrix = Sums;
const SCORE_TRANSPOSED = false;
const SCORE_LINES = TILE_ROWS;
const SCORE_LINE = TILE_KEYS / 4u;
const SCORE_MATRIX_LINES = MATRIX_M;
const SCORE_MATRIX_LINE = MATRIX_N / 4u;

// A line of f16 for each query.
alias WEIGHT_Matrix = Left;
const WEIGHT_TRANSPOSED = false;
const WEIGHT_LINES = TILE_ROWS;
const WEIGHT_LINE = TILE_KEYS / 8u;
const WEIGHT_MATRIX_LINES = MATRIX_M;
const WEIGHT_MATRIX_LINE = MATRIX_K / 8u;

// K has a line for each key. What lies past B_SIZE enters the scores, so it must be zero.
alias B_Matrix = Right;
const B_TRANSPOSED = true;
const B_LINES = TILE_KEYS;
const B_LINE = HEAD_STEPS * MATRIX_K / 8u;
const B_MATRIX_LINES = MATRIX_N;
const B_MATRIX_LINE = MATRIX_K / 8u;
const B_PADDING = 1u;
const B_SIZE = HEAD_SIZE;

// So has V, whose columns past the end are computed and dropped.
alias V_Matrix = Right;
const V_TRANSPOSED = false;
const V_LINES = TILE_KEYS;
const V_LINE = TILE_COLUMNS / 8u;
const V_MATRIX_LINES = MATRIX_K;
const V_MATRIX_LINE = MATRIX_N / 8u;
const V_PADDING = 1u;
const V_SIZE = TILE_COLUMNS;

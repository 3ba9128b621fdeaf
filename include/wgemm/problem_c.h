// The problems of the C API. Include wgemm_c.h, which explains the conventions. Each struct mirrors
// the C++ one of the same name, and problem.h describes its fields in full.
#ifndef WGEMM_PROBLEM_C_H_
#define WGEMM_PROBLEM_C_H_

#include <stddef.h>
#include <stdint.h>

/// 0 is false, and any other value is true.
typedef uint32_t WGEMMBool;

typedef enum WGEMMDType {
  WGEMMDType_Undefined = 0,
  WGEMMDType_F32 = 1,
  WGEMMDType_F16 = 2,
  WGEMMDType_U8 = 3,
  WGEMMDType_I32 = 4,
  WGEMMDType_BF16 = 5,
  WGEMMDType_I8 = 6,
  WGEMMDType_Force32 = 0x7FFFFFFF
} WGEMMDType;

#define WGEMM_MAX_RANK 32

/// A list of sizes, strides or pads. It never grows.
typedef struct WGEMMShape {
  size_t count;
  int64_t values[WGEMM_MAX_RANK];
} WGEMMShape;
#define WGEMM_SHAPE_INIT {0, {0}}

typedef enum WGEMMDimKind {
  WGEMMDimKind_Undefined = 0,
  WGEMMDimKind_Fixed = 1,       ///< It is compiled into the shaders.
  WGEMMDimKind_UpTo = 2,        ///< It is given at bind, or at resize.
  WGEMMDimKind_LengthUpTo = 3,  ///< The GPU reads it from the operand `WGEMMSlot_Length`.
  WGEMMDimKind_Force32 = 0x7FFFFFFF
} WGEMMDimKind;

/// A size or a stride of a problem. It never grows.
typedef struct WGEMMDim {
  WGEMMDimKind kind;
  int64_t max;
  int64_t multipleOf;  ///< Every value that a varying size takes is a multiple of this.
} WGEMMDim;
#define WGEMM_FIXED(size) {WGEMMDimKind_Fixed, (size), 1}
#define WGEMM_UP_TO(max) {WGEMMDimKind_UpTo, (max), 1}
#define WGEMM_LENGTH_UP_TO(max) {WGEMMDimKind_LengthUpTo, (max), 1}

/// It never grows.
typedef struct WGEMMDims {
  size_t count;
  WGEMMDim values[WGEMM_MAX_RANK];
} WGEMMDims;
#define WGEMM_DIMS_INIT   \
  {                       \
    0, { WGEMM_FIXED(0) } \
  }

#ifndef __cplusplus
// Lists that count their own items, as in WGEMM_SHAPE(2, 3).
#define WGEMM_LIST_(List, Item, ...) \
  ((List){sizeof((Item[]){__VA_ARGS__}) / sizeof(Item), {__VA_ARGS__}})
#define WGEMM_SHAPE(...) WGEMM_LIST_(WGEMMShape, int64_t, __VA_ARGS__)
#define WGEMM_DIMS(...) WGEMM_LIST_(WGEMMDims, WGEMMDim, __VA_ARGS__)
#endif

/// How an input lies in its buffer.
typedef struct WGEMMTensor {
  size_t structSize;
  WGEMMDType dtype;
  WGEMMBool sharesOutputBuffer;
  WGEMMDims shape;
  WGEMMDims strides;  ///< In elements. Empty means dense and row-major.
  int64_t alignment;  ///< Every byte offset that is bound is a multiple of this.
} WGEMMTensor;
#define WGEMM_TENSOR_INIT \
  {sizeof(WGEMMTensor), WGEMMDType_F32, 0, WGEMM_DIMS_INIT, WGEMM_DIMS_INIT, 256}

/// How the result lies in its buffer. Its shape follows from the inputs.
typedef struct WGEMMOutput {
  size_t structSize;
  WGEMMDType dtype;  ///< By default that of a, or of q.
  WGEMMDims strides;
  int64_t alignment;
} WGEMMOutput;
#define WGEMM_OUTPUT_INIT {sizeof(WGEMMOutput), WGEMMDType_Undefined, WGEMM_DIMS_INIT, 256}

typedef enum WGEMMActivation {
  WGEMMActivation_Undefined = 0,
  WGEMMActivation_None = 1,
  WGEMMActivation_Relu = 2,
  WGEMMActivation_LeakyRelu = 3,
  WGEMMActivation_Clip = 4,
  WGEMMActivation_Sigmoid = 5,
  WGEMMActivation_Tanh = 6,
  WGEMMActivation_Gelu = 7,
  WGEMMActivation_GeluTanh = 8,
  WGEMMActivation_Silu = 9,
  WGEMMActivation_HardSwish = 10,
  WGEMMActivation_Elu = 11,
  WGEMMActivation_Prelu = 12,
  WGEMMActivation_Force32 = 0x7FFFFFFF
} WGEMMActivation;

/// out = activation(alpha * channelScale * product + bias + beta * addend) * multiplier + residual
typedef struct WGEMMEpilogue {
  size_t structSize;
  float alpha;
  float beta;
  WGEMMActivation activation;
  float slope;
  float clipMin;
  float clipMax;
  WGEMMActivation inputActivation;
  const float* inputSlope;  ///< By default it is `slope`.
  const WGEMMTensor* bias;
  const WGEMMTensor* addend;
  const WGEMMTensor* channelScale;
  const WGEMMTensor* slopes;
  const WGEMMTensor* multiplier;
  const WGEMMTensor* residual;
} WGEMMEpilogue;
#define WGEMM_EPILOGUE_INIT \
  {sizeof(WGEMMEpilogue),   \
   1,                       \
   1,                       \
   WGEMMActivation_None,    \
   0.01f,                   \
   0,                       \
   6,                       \
   WGEMMActivation_None,    \
   NULL,                    \
   NULL,                    \
   NULL,                    \
   NULL,                    \
   NULL,                    \
   NULL,                    \
   NULL}

/// The accuracy that the caller gives up for speed, as a union of these flags.
typedef uint64_t WGEMMPrecision;
enum {
  WGEMMPrecision_F16Inputs = 1,
  WGEMMPrecision_F16Sums = 2,
  WGEMMPrecision_Int8Inputs = 4,
  WGEMMPrecision_SplitF32 = 8,
  WGEMMPrecision_Winograd = 16
};

typedef enum WGEMMOperation {
  WGEMMOperation_Undefined = 0,
  WGEMMOperation_Matmul = 1,
  WGEMMOperation_Conv2d = 2,
  WGEMMOperation_Attention = 3,
  WGEMMOperation_Conv1d = 4,
  WGEMMOperation_ConvTranspose = 5,
  WGEMMOperation_Force32 = 0x7FFFFFFF
} WGEMMOperation;

/// The first member of every problem, by whose address a problem is passed. It never grows.
typedef struct WGEMMProblem {
  size_t structSize;  ///< Of the whole problem.
  WGEMMOperation operation;
} WGEMMProblem;

/// Weights in the layout of ONNX Runtime's MatMulNBits.
typedef struct WGEMMQuantization {
  size_t structSize;
  int64_t bits;
  int64_t blockSize;  ///< With 0, it is inferred from the shapes.
  const WGEMMTensor* scales;
  const WGEMMTensor* zeroPoints;
} WGEMMQuantization;
#define WGEMM_QUANTIZATION_INIT {sizeof(WGEMMQuantization), 4, 0, NULL, NULL}

/// GGUF's quantized types. The values are wgemm's own, and not those in a GGUF file.
typedef enum WGEMMBlockFormat {
  WGEMMBlockFormat_Undefined = 0,
  WGEMMBlockFormat_Q4_0 = 1,
  WGEMMBlockFormat_Q4_1 = 2,
  WGEMMBlockFormat_Q5_0 = 3,
  WGEMMBlockFormat_Q5_1 = 4,
  WGEMMBlockFormat_Q8_0 = 5,
  WGEMMBlockFormat_Q2_K = 6,
  WGEMMBlockFormat_Q3_K = 7,
  WGEMMBlockFormat_Q4_K = 8,
  WGEMMBlockFormat_Q5_K = 9,
  WGEMMBlockFormat_Q6_K = 10,
  WGEMMBlockFormat_IQ4_NL = 11,
  WGEMMBlockFormat_MXFP4 = 12,
  WGEMMBlockFormat_Force32 = 0x7FFFFFFF
} WGEMMBlockFormat;

typedef enum WGEMMGating {
  WGEMMGating_Undefined = 0,
  WGEMMGating_None = 1,
  WGEMMGating_Halves = 2,
  WGEMMGating_Interleaved = 3,
  WGEMMGating_Force32 = 0x7FFFFFFF
} WGEMMGating;

/// The operands of ONNX's MatMulInteger, for an a and a b of i8 or u8.
typedef struct WGEMMIntegerQuantization {
  size_t structSize;
  const WGEMMTensor* aZeroPoint;
  const WGEMMTensor* bZeroPoint;
  const WGEMMTensor* aScale;
  const WGEMMTensor* bScale;
} WGEMMIntegerQuantization;
#define WGEMM_INTEGER_QUANTIZATION_INIT {sizeof(WGEMMIntegerQuantization), NULL, NULL, NULL, NULL}

/// NumPy's matmul, with the transposes and the epilogue of ONNX's Gemm.
typedef struct WGEMMMatmul {
  WGEMMProblem problem;
  const WGEMMTensor* a;
  const WGEMMTensor* b;
  WGEMMBool transA;
  WGEMMBool transB;
  WGEMMBool constantB;  ///< b goes through `wgemmOpPack` once.
  WGEMMBlockFormat blockFormat;
  WGEMMGating gated;
  const WGEMMQuantization* quantization;
  const WGEMMIntegerQuantization* integer;
  int64_t rowsPerBuffer;
  const WGEMMEpilogue* epilogue;
  const WGEMMOutput* out;
  WGEMMPrecision precision;
} WGEMMMatmul;
#define WGEMM_MATMUL_INIT                        \
  {{sizeof(WGEMMMatmul), WGEMMOperation_Matmul}, \
   NULL,                                         \
   NULL,                                         \
   0,                                            \
   0,                                            \
   0,                                            \
   WGEMMBlockFormat_Undefined,                   \
   WGEMMGating_None,                             \
   NULL,                                         \
   NULL,                                         \
   0,                                            \
   NULL,                                         \
   NULL,                                         \
   0}

typedef enum WGEMMLayout {
  WGEMMLayout_Undefined = 0,
  WGEMMLayout_NCHW = 1,
  WGEMMLayout_NHWC = 2,
  WGEMMLayout_Force32 = 0x7FFFFFFF
} WGEMMLayout;

typedef enum WGEMMFilterLayout {
  WGEMMFilterLayout_Undefined = 0,
  WGEMMFilterLayout_OIHW = 1,
  WGEMMFilterLayout_OHWI = 2,
  WGEMMFilterLayout_HWIO = 3,
  WGEMMFilterLayout_IOHW = 4,
  WGEMMFilterLayout_IHWO = 5,
  WGEMMFilterLayout_HWOI = 6,
  WGEMMFilterLayout_Force32 = 0x7FFFFFFF
} WGEMMFilterLayout;

typedef enum WGEMMPadding {
  WGEMMPadding_Undefined = 0,
  WGEMMPadding_Given = 1,
  WGEMMPadding_Valid = 2,
  WGEMMPadding_SameUpper = 3,
  WGEMMPadding_SameLower = 4,
  WGEMMPadding_Force32 = 0x7FFFFFFF
} WGEMMPadding;

/// ONNX's Conv in one dimension or two, or its ConvTranspose, as `problem.operation` says.
typedef struct WGEMMConv {
  WGEMMProblem problem;
  const WGEMMTensor* a;  ///< The images.
  const WGEMMTensor* b;  ///< The filter.
  WGEMMLayout layout;
  WGEMMFilterLayout filterLayout;
  WGEMMPadding padding;
  WGEMMBool constantB;
  WGEMMShape stride;         ///< One for each dimension. Empty means ones.
  WGEMMShape dilation;       ///< Likewise.
  WGEMMShape pads;           ///< Each dimension's begin, and then each end. Empty means zeros.
  WGEMMShape outputPadding;  ///< Only for a transposed convolution.
  int64_t groups;
  const WGEMMEpilogue* epilogue;
  const WGEMMOutput* out;
  WGEMMPrecision precision;
} WGEMMConv;
#define WGEMM_CONV_INIT_(operation) \
  {{sizeof(WGEMMConv), operation},  \
   NULL,                            \
   NULL,                            \
   WGEMMLayout_NCHW,                \
   WGEMMFilterLayout_Undefined,     \
   WGEMMPadding_Given,              \
   0,                               \
   WGEMM_SHAPE_INIT,                \
   WGEMM_SHAPE_INIT,                \
   WGEMM_SHAPE_INIT,                \
   WGEMM_SHAPE_INIT,                \
   1,                               \
   NULL,                            \
   NULL,                            \
   0}
#define WGEMM_CONV1D_INIT WGEMM_CONV_INIT_(WGEMMOperation_Conv1d)
#define WGEMM_CONV2D_INIT WGEMM_CONV_INIT_(WGEMMOperation_Conv2d)
#define WGEMM_CONV_TRANSPOSE_INIT WGEMM_CONV_INIT_(WGEMMOperation_ConvTranspose)

/// out = softmax(cap(scale * q * transpose(k)) + mask) * v
typedef struct WGEMMAttention {
  WGEMMProblem problem;
  const WGEMMTensor* q;
  const WGEMMTensor* k;
  const WGEMMTensor* v;
  const float* scale;          ///< By default it is 1 / sqrt(D).
  const int64_t* queryOffset;  ///< By default the last query stands on the last key.
  WGEMMBool causal;
  float softcap;
  int64_t window[2];  ///< Left and right; -1 is no bound.
  const WGEMMTensor* mask;
  const WGEMMTensor* sinks;
  const WGEMMTensor* kvLengths;
  const WGEMMOutput* out;
  WGEMMPrecision precision;
} WGEMMAttention;
#define WGEMM_ATTENTION_INIT                           \
  {{sizeof(WGEMMAttention), WGEMMOperation_Attention}, \
   NULL,                                               \
   NULL,                                               \
   NULL,                                               \
   NULL,                                               \
   NULL,                                               \
   0,                                                  \
   0,                                                  \
   {-1, -1},                                           \
   NULL,                                               \
   NULL,                                               \
   NULL,                                               \
   NULL,                                               \
   0}

#endif  // WGEMM_PROBLEM_C_H_

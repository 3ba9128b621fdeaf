// What to compute. A problem holds everything that changes a shader, and no data.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace wgemm {

/// `u8` and `i8` are for integer products, and `u8` also for quantized weights and boolean masks.
/// `i32` is for lengths, and for the results of integer products.
enum class DType : std::uint8_t { f32, f16, u8, i32, bf16, i8 };
inline constexpr std::array<std::string_view, 6> kDTypeNames{"f32", "f16",  "u8",
                                                             "i32", "bf16", "i8"};

constexpr std::int64_t bytesOf(DType dtype) {
  return std::array{4, 2, 1, 4, 2, 1}[static_cast<std::size_t>(dtype)];
}

using Shape = std::vector<std::int64_t>;

/// A size or a stride: a plain number, which is compiled in, or `upTo(max)`, which is given at
/// `bind` and needs no new shader when it changes.
struct Dim {
  constexpr Dim(std::int64_t size) : max(size) {}
  bool operator==(const Dim&) const = default;

  std::int64_t max;
  bool varies = false;
  std::int64_t multipleOf = 1;
  bool fromBuffer = false;  ///< See `lengthUpTo`.
};

/// Any multiple of `multipleOf` from 0 to `max`. Rows that are known to start on 16 bytes load
/// faster, so give `multipleOf` for a varying row length or stride if you can promise it.
constexpr Dim upTo(std::int64_t max, std::int64_t multipleOf = 1) {
  Dim dim(max);
  dim.varies = true;
  dim.multipleOf = multipleOf;
  return dim;
}

/// A size that the GPU reads from the operand `length` each time that the operation runs. Tensors
/// lie in memory as if it were `max`, and only the loop over it ends early. The value is clamped to
/// `max`, and rounded down to a multiple. It may be one of a matmul's M, N, K and batch axes, or a
/// convolution's batch.
constexpr Dim lengthUpTo(std::int64_t max, std::int64_t multipleOf = 1) {
  Dim dim = upTo(max, multipleOf);
  dim.fromBuffer = true;
  return dim;
}

/// How an input lies in its buffer.
struct Tensor {
  DType dtype = DType::f32;
  std::vector<Dim> shape{};
  /// In elements, one for each axis. Empty means dense and row-major.
  std::vector<Dim> strides{};
  /// Every byte offset given to `bind` is a multiple of this power of two. It may be as small as
  /// one element, or 4 for quantized codes; from 16 up it costs next to nothing.
  std::int64_t alignment = 256;
  /// The input lies in the output's buffer: beside the output or, for the addend, the multiplier
  /// and the residual, exactly on it.
  bool sharesOutputBuffer = false;
};

/// How the result lies in its buffer. Its shape follows from the inputs.
struct Output {
  /// Defaults to a's, or to q's. An integer product gives i32, or f32 if it has scales.
  std::optional<DType> dtype{};
  std::vector<Dim> strides{};
  std::int64_t alignment = 256;
};

enum class Activation : std::uint8_t {
  none,
  relu,
  leakyRelu,
  clip,
  sigmoid,
  tanh,
  gelu,
  geluTanh,
  silu,
  hardSwish,
  elu,
  prelu,  ///< `leakyRelu` with a slope for each column or channel: `Epilogue::slopes`.
};
/// Each name is also that of a file in shaders/activation.
inline constexpr std::array<std::string_view, 12> kActivationNames{
    "none", "relu",      "leaky-relu", "clip",       "sigmoid", "tanh",
    "gelu", "gelu-tanh", "silu",       "hard-swish", "elu",     "prelu"};

/// out = activation(alpha * channelScale * product + bias + beta * addend) * multiplier + residual
struct Epilogue {
  float alpha = 1;
  float beta = 1;                  ///< At 0 the addend is not read.
  std::optional<Tensor> bias{};    ///< One value for each output column or channel.
  std::optional<Tensor> addend{};  ///< Broadcasts to the output.
  Activation activation = Activation::none;
  float slope = 0.01F;  ///< Of `leakyRelu`, below zero.
  float clipMin = 0;    ///< The bounds of `clip`, which by default is ReLU6. They may be infinite.
  float clipMax = 6;
  /// Each has one value for each output column or channel, or one for all.
  std::optional<Tensor> channelScale{}, slopes{};
  std::optional<Tensor> multiplier{}, residual{};  ///< They broadcast to the output.
  /// The product takes this function of a, but a convolution's padding stays zero. It cannot be
  /// `prelu`, and as `clip` it has the bounds above.
  Activation inputActivation = Activation::none;
  std::optional<float> inputSlope{};  ///< Of `leakyRelu` on the input. Defaults to `slope`.
};

/// Accuracy that the caller gives up for speed. wgemm never does so unasked.
struct Precision {
  /// f32 and bf16 inputs, and weights with such scales, may be rounded to f16 for f16 tensor cores.
  bool f16Inputs = false;
  /// Sums may be kept in f16, where they stall and overflow. f32 inputs need `f16Inputs` too.
  bool f16Sums = false;
  /// Against quantized weights, a may be rounded to 8 bits, with a scale for each 32 values.
  bool int8Inputs = false;
  /// f32 and bf16 inputs may be split into two f16 halves each, for f16 tensor cores.
  bool splitF32 = false;
  /// A 3x3 convolution of stride 1 may take Winograd's algorithm, which has a wider error bound.
  bool winograd = false;
};

/// Weights in the layout of ONNX Runtime's MatMulNBits. With it, b is u8 [N, blocks, bytes a block]
/// and stands for the [K, N] matrix (code - zero point) * scale.
struct Quantization {
  std::int64_t bits = 4;       ///< 2, 4 or 8. The first code of a byte is in its low bits.
  std::int64_t blockSize = 0;  ///< A power of two from 16 to 256, or 0 to infer it from the shapes.
  Tensor scales{};             ///< Floats; [N, blocks] or flat.
  /// u8, packed like the codes with each row padded to a byte; or floats shaped like the scales.
  /// Defaults to 2^(bits - 1).
  std::optional<Tensor> zeroPoints{};
};

/// GGUF's quantized types, whose blocks hold their own scales.
// NOLINTBEGIN(readability-identifier-naming): these are GGUF's names.
enum class BlockFormat : std::uint8_t {
  q4_0,
  q4_1,
  q5_0,
  q5_1,
  q8_0,
  q2_k,
  q3_k,
  q4_k,
  q5_k,
  q6_k,
  iq4_nl,
  mxfp4,
};
// NOLINTEND(readability-identifier-naming)
inline constexpr std::array<std::string_view, 12> kBlockFormatNames{
    "Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q8_0",   "Q2_K",
    "Q3_K", "Q4_K", "Q5_K", "Q6_K", "IQ4_NL", "MXFP4"};

/// Where a gated layer's gates are among b's N columns: the first half, or the even ones. Its
/// output is activation(gate) * up, and has N / 2 columns, as the multiplier and the residual have.
/// The epilogue's other operands have N.
enum class Gating : std::uint8_t { none, halves, interleaved };
inline constexpr std::array<std::string_view, 3> kGatingNames{"none", "halves", "interleaved"};

/// The operands of ONNX's MatMulInteger, for an a and a b of i8 or u8. The product is
/// aScale * bScale * sum((a - aZeroPoint) * (b - bZeroPoint)), and the sum is exact in 32 bits.
/// Each of a's is one value, or [M], or [..., M, 1]; each of b's one value, or [N], or [..., 1, N].
struct IntegerQuantization {
  std::optional<Tensor> aZeroPoint{}, bZeroPoint{};  ///< Of a's and of b's type.
  std::optional<Tensor> aScale{}, bScale{};          ///< Floats.
};

/// NumPy's matmul, with ONNX Gemm's transposes and epilogue. An axis broadcasts only where its
/// size is the plain number 1, never where it varies.
struct Matmul {
  Tensor a{};
  Tensor b{};
  bool transA = false;     ///< a's last two axes are [K, M].
  bool transB = false;     ///< b's last two axes are [N, K].
  bool constantB = false;  ///< b goes through `pack` once, and `bind` takes the packed weights.
  std::optional<Quantization> quantization{};
  Epilogue epilogue{};
  Output out{};
  Precision precision{};
  /// b is a GGUF tensor as it is stored: u8 [..., N, bytes a row], with K weights in each row.
  std::optional<BlockFormat> blockFormat{};
  Gating gated = Gating::none;
  IntegerQuantization integer{};
  /// Above 0, `bind` takes b in parts: a buffer for each run of this many of its N rows, and one
  /// for the rest. It needs `transB`, a `blockFormat` or a `quantization`, and a b without a batch.
  std::int64_t rowsPerBuffer = 0;
};

/// In one dimension, layouts have no H.
enum class Layout : std::uint8_t { nchw, nhwc };
inline constexpr std::array<std::string_view, 2> kLayoutNames{"nchw", "nhwc"};

/// O counts output channels and I input channels. In the first three, O has those of all groups and
/// I those of one. The last three are for `ConvTranspose`, and there it is the other way round.
enum class FilterLayout : std::uint8_t { oihw, ohwi, hwio, iohw, ihwo, hwoi };
inline constexpr std::array<std::string_view, 6> kFilterLayoutNames{"oihw", "ohwi", "hwio",
                                                                    "iohw", "ihwo", "hwoi"};

/// `given` uses a convolution's `pads`. The others are ONNX's auto_pad, and need those pads to be
/// zero.
enum class Padding : std::uint8_t { given, valid, sameUpper, sameLower };
inline constexpr std::array<std::string_view, 4> kPaddingNames{"given", "valid", "same-upper",
                                                               "same-lower"};

/// ONNX's Conv in two dimensions. The batch and the image's height and width may vary.
struct Conv2d {
  Tensor a{};                    ///< The images.
  Tensor b{};                    ///< The filter. It may have strides only with `constantB`.
  Layout layout = Layout::nchw;  ///< Of the images, the addend and the output.
  /// Defaults to OIHW with NCHW, and to OHWI with NHWC.
  std::optional<FilterLayout> filterLayout{};
  std::array<std::int64_t, 2> stride{1, 1};    ///< Height, width.
  std::array<std::int64_t, 2> dilation{1, 1};  ///< Height, width.
  Padding padding = Padding::given;
  std::array<std::int64_t, 4> pads{};  ///< Top, left, bottom, right.
  std::int64_t groups = 1;
  bool constantB = false;  ///< b goes through `pack` once, and `bind` takes the packed weights.
  Epilogue epilogue{};
  Output out{};
  Precision precision{};
};

/// ONNX's Conv in one dimension. The batch and the length may vary, and the fields are `Conv2d`'s.
struct Conv1d {
  Tensor a{};  ///< [N, C, W], or [N, W, C] in the layout `nhwc`.
  Tensor b{};
  Layout layout = Layout::nchw;
  std::optional<FilterLayout> filterLayout{};
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  Padding padding = Padding::given;
  std::array<std::int64_t, 2> pads{};  ///< Begin, end.
  std::int64_t groups = 1;
  bool constantB = false;
  Epilogue epilogue{};
  Output out{};
  Precision precision{};
};

/// ONNX's ConvTranspose, in one dimension or two as a has three axes or four. Along each, the
/// output has stride * (input - 1) + (taps - 1) * dilation + 1 + outputPadding - pads elements, or
/// stride * input with `sameUpper` and `sameLower`. The batch and the image's sizes may vary.
struct ConvTranspose {
  Tensor a{};
  Tensor b{};  ///< The filter. It may have strides only with `constantB`.
  Layout layout = Layout::nchw;
  std::optional<FilterLayout> filterLayout{};  ///< Defaults to ONNX's, IOHW, in either layout.
  Shape stride{};                              ///< One for each dimension, or none for ones.
  Shape dilation{};                            ///< Likewise.
  Padding padding = Padding::given;
  Shape pads{};           ///< What is cut from the output: each dimension's begin, then each end.
  Shape outputPadding{};  ///< Added at each dimension's end, and less than its stride or dilation.
  std::int64_t groups = 1;
  bool constantB = false;
  Epilogue epilogue{};
  Output out{};
  Precision precision{};
};

/// out = softmax(cap(scale * q * transpose(k)) + mask) * v, of shape [B, Hq, Sq, Dv].
///
/// Batch entry b has L keys: `kvLengths[b]`, or else Skv. Query i stands at the position
/// p = i + `queryOffset`. A query that sees no key gives zeros. B, Sq and Skv may vary.
struct Attention {
  Tensor q{};                    ///< [B, Hq, Sq, D], where D is at most 256.
  Tensor k{};                    ///< [B, Hkv, Skv, D]. Query head h uses the head h / (Hq / Hkv).
  Tensor v{};                    ///< [B, Hkv, Skv, Dv], where Dv is at most 256.
  std::optional<float> scale{};  ///< Defaults to 1 / sqrt(D).
  bool causal = false;           ///< The position p sees only the keys up to p.
  /// Defaults to L - Sq, which puts the last query on the last key. It may be negative.
  std::optional<std::int64_t> queryOffset{};
  /// Left and right: the position p sees the keys from p - left to p + right. -1 is no bound.
  std::array<std::int64_t, 2> window{-1, -1};
  /// Broadcasts to [B, Hq, Sq, Skv]. A u8 mask is 0 where a key is hidden; floats are added.
  std::optional<Tensor> mask{};
  float softcap = 0;  ///< Above 0, cap(x) = softcap * tanh(x / softcap).
  /// [Hq]: one more logit for each head, which counts only in the softmax's denominator.
  std::optional<Tensor> sinks{};
  /// i32 [B], or [1] for all entries. The GPU reads them at each run, and holds them to 0 to Skv.
  std::optional<Tensor> kvLengths{};
  Output out{};
  Precision precision{};  ///< Scores, the softmax and sums are f32 whatever `f16Sums` says.
};

/// It gets no more alternatives, so that visitors keep compiling. `AnyProblem` has them all.
using Problem = std::variant<Matmul, Conv2d>;

/// What the functions take that serve every operation. More alternatives will be added.
struct AnyProblem : std::variant<Matmul, Conv2d, Attention, Conv1d, ConvTranspose> {
  AnyProblem() = default;
  AnyProblem(Attention attention) : variant(std::move(attention)) {}
  AnyProblem(Conv1d conv) : variant(std::move(conv)) {}
  AnyProblem(ConvTranspose conv) : variant(std::move(conv)) {}
  template <std::convertible_to<Problem> Product>
  AnyProblem(Product product) {
    std::visit([this](const auto& op) { this->variant::operator=(op); },
               Problem(std::move(product)));
  }
};

/// The buffers that a dispatch can bind, in the order of `Operands`.
enum class Slot : std::uint8_t {
  a,
  b,
  scales,
  zeroPoints,
  bias,
  addend,
  out,
  scratch,
  parameters,
  length,
  q,
  k,
  v,
  mask,
  sinks,
  kvLengths,
  aZeroPoint,
  bZeroPoint,
  aScale,
  bScale,
  channelScale,
  slopes,
  multiplier,
  residual,
};
inline constexpr std::array<std::string_view, 24> kSlotNames{
    "a",      "b",       "scales",       "zeroPoints", "bias",       "addend",
    "out",    "scratch", "parameters",   "length",     "q",          "k",
    "v",      "mask",    "sinks",        "kvLengths",  "aZeroPoint", "bZeroPoint",
    "aScale", "bScale",  "channelScale", "slopes",     "multiplier", "residual"};

/// One `T` for each operand. Leave out those that the problem lacks.
template <class T>
struct Operands {
  T a{}, b{}, scales{}, zeroPoints{}, bias{}, addend{}, out{};
  T scratch{};     ///< Optional: without it, `bind` takes the context's.
  T parameters{};  ///< Never read by wgemm. It lets a host of your own index by any `Slot`.
  T length{};      ///< One u32 at a multiple of 4 bytes, for a problem with `lengthUpTo`.
  T q{}, k{}, v{}, mask{}, sinks{}, kvLengths{};     ///< Attention's inputs.
  T aZeroPoint{}, bZeroPoint{}, aScale{}, bScale{};  ///< Those of an integer product.
  T channelScale{}, slopes{}, multiplier{}, residual{};

  T& operator[](Slot slot) { return this->*member(slot); }
  const T& operator[](Slot slot) const { return this->*member(slot); }

 private:
  static constexpr auto member(Slot slot) {
    constexpr std::array members{
        &Operands::a,          &Operands::b,          &Operands::scales,
        &Operands::zeroPoints, &Operands::bias,       &Operands::addend,
        &Operands::out,        &Operands::scratch,    &Operands::parameters,
        &Operands::length,     &Operands::q,          &Operands::k,
        &Operands::v,          &Operands::mask,       &Operands::sinks,
        &Operands::kvLengths,  &Operands::aZeroPoint, &Operands::bZeroPoint,
        &Operands::aScale,     &Operands::bScale,     &Operands::channelScale,
        &Operands::slopes,     &Operands::multiplier, &Operands::residual};
    return members[static_cast<std::size_t>(slot)];
  }
};
/// A product's tensors, and the scratch.
inline constexpr std::array kOperandSlots{Slot::a,    Slot::b,      Slot::scales, Slot::zeroPoints,
                                          Slot::bias, Slot::addend, Slot::out,    Slot::scratch};

}  // namespace wgemm

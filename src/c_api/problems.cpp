// Reads the structs of problem_c.h.
#include <algorithm>

#include "c_api/arguments.h"
#include "problem/declaration.h"

namespace wgemm::c {
namespace {

// These fail when C++ gains an enumerator, a permission or an operation that C lacks.
static_assert(WGEMMActivation_Prelu == kActivationNames.size());
static_assert(WGEMMBlockFormat_MXFP4 == kBlockFormatNames.size());
static_assert(WGEMMGating_Interleaved == kGatingNames.size());
static_assert(WGEMMLayout_NHWC == kLayoutNames.size());
static_assert(WGEMMFilterLayout_HWOI == kFilterLayoutNames.size());
static_assert(WGEMMPadding_SameLower == kPaddingNames.size());
static_assert(WGEMMPrecision_Winograd == 1 << (sizeof(Precision) - 1));
static_assert(WGEMMOperation_ConvTranspose == std::variant_size_v<AnyProblem::variant>);

/// For an enum whose first enumerator is its default.
template <class Enum>
Enum enumOf(std::uint32_t value, const auto& names, const Path& path) {
  return fromC<Enum>(value, names.size(), path).value_or(Enum{});
}

template <class T>
std::optional<T> optionalOf(const T* value) {
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

std::vector<Dim> dimsOf(const WGEMMDims& dims, const Path& path) {
  std::vector<Dim> result;
  for (const WGEMMDim& dim : listOf(dims.count, dims.values, kMaxRank, path)) {
    const Path at = path[result.size()];
    fromC<int>(dim.kind, WGEMMDimKind_LengthUpTo, at / "kind");
    result.push_back(dim.kind == WGEMMDimKind_UpTo         ? upTo(dim.max, dim.multipleOf)
                     : dim.kind == WGEMMDimKind_LengthUpTo ? lengthUpTo(dim.max, dim.multipleOf)
                                                           : Dim(dim.max));
  }
  return result;
}

Tensor tensorOf(const WGEMMTensor* tensor, const Path& path, Tensors need = Tensors::required) {
  if (tensor == nullptr && need == Tensors::optional) return {};
  const WGEMMTensor& given = required(tensor, path);
  return {.dtype = dtypeOf(given.dtype, path / "dtype").value_or(DType::f32),
          .shape = dimsOf(given.shape, path / "shape"),
          .strides = dimsOf(given.strides, path / "strides"),
          .alignment = given.alignment,
          .sharesOutputBuffer = given.sharesOutputBuffer != 0};
}

std::optional<Tensor> tensorIfAny(const WGEMMTensor* tensor, const Path& path) {
  if (tensor == nullptr) return std::nullopt;
  return tensorOf(tensor, path);
}

Output outputOf(const WGEMMOutput* output) {
  if (output == nullptr) return {};
  const Path path{"out"};
  const WGEMMOutput& given = required(output, path);
  return {.dtype = dtypeOf(given.dtype, path / "dtype"),
          .strides = dimsOf(given.strides, path / "strides"),
          .alignment = given.alignment};
}

Epilogue epilogueOf(const WGEMMEpilogue* epilogue) {
  if (epilogue == nullptr) return {};
  const Path path{"epilogue"};
  const WGEMMEpilogue& given = required(epilogue, path);
  return {.alpha = given.alpha,
          .beta = given.beta,
          .bias = tensorIfAny(given.bias, path / "bias"),
          .addend = tensorIfAny(given.addend, path / "addend"),
          .activation = enumOf<Activation>(given.activation, kActivationNames, path / "activation"),
          .slope = given.slope,
          .clipMin = given.clipMin,
          .clipMax = given.clipMax,
          .channelScale = tensorIfAny(given.channelScale, path / "channelScale"),
          .slopes = tensorIfAny(given.slopes, path / "slopes"),
          .multiplier = tensorIfAny(given.multiplier, path / "multiplier"),
          .residual = tensorIfAny(given.residual, path / "residual"),
          .inputActivation =
              enumOf<Activation>(given.inputActivation, kActivationNames, path / "inputActivation"),
          .inputSlope = optionalOf(given.inputSlope)};
}

Precision precisionOf(WGEMMPrecision flags) {
  if (flags >= WGEMMPrecision{WGEMMPrecision_Winograd} * 2)
    failInvalid("precision is {:#x}; expected a union of the WGEMMPrecision flags", flags);
  const auto has = [&](WGEMMPrecision flag) { return (flags & flag) != 0; };
  return {.f16Inputs = has(WGEMMPrecision_F16Inputs),
          .f16Sums = has(WGEMMPrecision_F16Sums),
          .int8Inputs = has(WGEMMPrecision_Int8Inputs),
          .splitF32 = has(WGEMMPrecision_SplitF32),
          .winograd = has(WGEMMPrecision_Winograd)};
}

std::optional<Quantization> quantizationOf(const WGEMMQuantization* quantization, Tensors need) {
  if (quantization == nullptr) return std::nullopt;
  const Path path{"quantization"};
  const WGEMMQuantization& given = required(quantization, path);
  return Quantization{.bits = given.bits,
                      .blockSize = given.blockSize,
                      .scales = tensorOf(given.scales, path / "scales", need),
                      .zeroPoints = tensorIfAny(given.zeroPoints, path / "zeroPoints")};
}

IntegerQuantization integerOf(const WGEMMIntegerQuantization* integer) {
  if (integer == nullptr) return {};
  const Path path{"integer"};
  const WGEMMIntegerQuantization& given = required(integer, path);
  return {.aZeroPoint = tensorIfAny(given.aZeroPoint, path / "aZeroPoint"),
          .bZeroPoint = tensorIfAny(given.bZeroPoint, path / "bZeroPoint"),
          .aScale = tensorIfAny(given.aScale, path / "aScale"),
          .bScale = tensorIfAny(given.bScale, path / "bScale")};
}

Matmul matmulOf(const WGEMMMatmul& given, Tensors need) {
  return {.a = tensorOf(given.a, {"a"}, need),
          .b = tensorOf(given.b, {"b"}, need),
          .transA = given.transA != 0,
          .transB = given.transB != 0,
          .constantB = given.constantB != 0,
          .quantization = quantizationOf(given.quantization, need),
          .epilogue = epilogueOf(given.epilogue),
          .out = outputOf(given.out),
          .precision = precisionOf(given.precision),
          .blockFormat =
              fromC<BlockFormat>(given.blockFormat, kBlockFormatNames.size(), {"blockFormat"}),
          .gated = enumOf<Gating>(given.gated, kGatingNames, {"gated"}),
          .integer = integerOf(given.integer),
          .rowsPerBuffer = given.rowsPerBuffer};
}

/// An empty list leaves the field at its default.
void assignList(std::span<std::int64_t> field, const WGEMMShape& list, const Path& path) {
  const Shape values = shapeOf(list, path);
  if (!values.empty() && values.size() != field.size())
    failInvalid("{} has {} values; expected {}, or none", path.text(), values.size(), field.size());
  std::ranges::copy(values, field.begin());
}

void assignList(std::int64_t& field, const WGEMMShape& list, const Path& path) {
  assignList({&field, 1}, list, path);
}

void assignList(Shape& field, const WGEMMShape& list, const Path& path) {
  field = shapeOf(list, path);
}

template <class Conv>
Conv convOf(const WGEMMConv& given, Tensors need) {
  Conv conv{.a = tensorOf(given.a, {"a"}, need),
            .b = tensorOf(given.b, {"b"}, need),
            .layout = enumOf<Layout>(given.layout, kLayoutNames, {"layout"}),
            .filterLayout = fromC<FilterLayout>(given.filterLayout, kFilterLayoutNames.size(),
                                                {"filterLayout"}),
            .padding = enumOf<Padding>(given.padding, kPaddingNames, {"padding"}),
            .groups = given.groups,
            .constantB = given.constantB != 0,
            .epilogue = epilogueOf(given.epilogue),
            .out = outputOf(given.out),
            .precision = precisionOf(given.precision)};
  assignList(conv.stride, given.stride, {"stride"});
  assignList(conv.dilation, given.dilation, {"dilation"});
  assignList(conv.pads, given.pads, {"pads"});
  if constexpr (std::is_same_v<Conv, ConvTranspose>) {
    assignList(conv.outputPadding, given.outputPadding, {"outputPadding"});
  } else if (given.outputPadding.count > 0) {
    failInvalid("outputPadding is given; expected it only in a transposed convolution");
  }
  return conv;
}

Attention attentionOf(const WGEMMAttention& given, Tensors need) {
  return {.q = tensorOf(given.q, {"q"}, need),
          .k = tensorOf(given.k, {"k"}, need),
          .v = tensorOf(given.v, {"v"}, need),
          .scale = optionalOf(given.scale),
          .causal = given.causal != 0,
          .queryOffset = optionalOf(given.queryOffset),
          .window = {given.window[0], given.window[1]},
          .mask = tensorIfAny(given.mask, {"mask"}),
          .softcap = given.softcap,
          .sinks = tensorIfAny(given.sinks, {"sinks"}),
          .kvLengths = tensorIfAny(given.kvLengths, {"kvLengths"}),
          .out = outputOf(given.out),
          .precision = precisionOf(given.precision)};
}

/// The struct whose first member `problem` is.
template <class Struct>
const Struct& whole(const WGEMMProblem& problem) {
  checkStructSize(problem.structSize, sizeof(Struct), {"problem"});
  return reinterpret_cast<const Struct&>(problem);
}

}  // namespace

AnyProblem problemOf(const WGEMMProblem* problem, Tensors tensors) {
  if (problem == nullptr)
    failInvalid("problem is null; expected the address of a problem's first member");
  switch (problem->operation) {
    case WGEMMOperation_Matmul:
      return matmulOf(whole<WGEMMMatmul>(*problem), tensors);
    case WGEMMOperation_Conv1d:
      return convOf<Conv1d>(whole<WGEMMConv>(*problem), tensors);
    case WGEMMOperation_Conv2d:
      return convOf<Conv2d>(whole<WGEMMConv>(*problem), tensors);
    case WGEMMOperation_ConvTranspose:
      return convOf<ConvTranspose>(whole<WGEMMConv>(*problem), tensors);
    case WGEMMOperation_Attention:
      return attentionOf(whole<WGEMMAttention>(*problem), tensors);
    default:
      failInvalid("problem.operation is {}; expected the WGEMMOperation that an _INIT macro sets",
                  static_cast<int>(problem->operation));
  }
}

}  // namespace wgemm::c

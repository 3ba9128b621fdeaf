#include "draw.h"

#include <algorithm>
#include <bit>
#include <set>

#include "format/format.h"
#include "support/arithmetic.h"
#include "support/names.h"

namespace wgemm::fuzz {
namespace {

/// Keeps this file's own arithmetic from overflowing.
std::int64_t tamed(std::int64_t number) { return std::clamp<std::int64_t>(number, 1, kSaturated); }

/// `explain` names every family, also those that do not apply.
std::vector<std::string> familyNames(const AnyProblem& example) {
  std::set<std::string> names;
  const Planner planner(example, {});
  for (const Verdict& verdict : planner.explain()) {
    names.insert(verdict.kernel.substr(0, verdict.kernel.find(':')));
  }
  return {names.begin(), names.end()};
}

}  // namespace

std::int64_t Draw::byte() {
  if (rest_.empty()) return 0;
  const auto value = static_cast<unsigned char>(rest_.front());
  rest_.remove_prefix(1);
  return value;
}

std::int64_t Draw::mostly(std::int64_t usual) {
  if (byte() != 255) return usual;
  const std::uint64_t power = std::uint64_t{1} << (byte() % 64);
  const std::uint64_t magnitude = power + static_cast<std::uint64_t>(byte() % 3 - 1);
  return static_cast<std::int64_t>(flag() ? 0 - magnitude : magnitude);
}

std::int64_t Draw::oneOf(std::initializer_list<std::int64_t> usual) {
  return mostly(usual.begin()[byte() % std::ssize(usual)]);
}

std::int64_t Draw::size() {
  const std::int64_t choice = byte();
  if (choice < 160) return mostly(choice + 1);
  return mostly((std::int64_t{1} << (choice - 160) / 3 % 26) + choice % 3 - 1);
}

DeviceCaps Draw::caps() {
  constexpr std::array kVendors{"", "nvidia", "apple", "intel", "amd", "qualcomm", "arm", "mesa"};
  constexpr std::array kImplementations{"", "dawn", "wgpu-native"};
  const auto small = [&](std::initializer_list<std::int64_t> usual) {
    return static_cast<int>(oneOf(usual));
  };
  DeviceCaps caps{.vendor = kVendors[byte() % kVendors.size()],
                  .implementation = kImplementations[byte() % kImplementations.size()],
                  .shaderF16 = flag(),
                  .subgroups = flag(),
                  .subgroupSizeControl = flag(),
                  .subgroupMinSize = small({32, 4, 8, 16, 64}),
                  .subgroupMaxSize = small({32, 8, 64, 128}),
                  .subgroupMatrix = flag()};
  if (flag()) {
    caps.matrixConfigs = {
        {floatType(), floatType(), small({16, 8}), small({16, 8}), small({16, 8})}};
    if (flag()) {
      caps.matrixConfigs->push_back(
          {byteType(), DType::i32, small({16, 8}), small({16, 8}), small({32, 16})});
    }
  }
  caps.limits = {oneOf({1 << 28, std::int64_t{1} << 34}),
                 oneOf({1 << 27, (std::int64_t{1} << 32) - 4, 1 << 20}),
                 oneOf({8, 10}),
                 oneOf({256, 32, 4}),
                 oneOf({256, 32}),
                 oneOf({16384, 32768, 49152}),
                 oneOf({256, 128, 1024}),
                 oneOf({256, 128, 1024}),
                 oneOf({65535, (std::int64_t{1} << 31) - 1})};
  return caps;
}

Options Draw::options(const AnyProblem& problem) {
  static const Tensor kSmall{.shape = {1, 1, 8, 8}};
  static const auto kOfProducts = familyNames(Matmul{.a = kSmall, .b = kSmall});
  static const Tensor kBytes{.dtype = DType::i8, .shape = {8, 8}};
  static const auto kOfIntegers = familyNames(Matmul{.a = kBytes, .b = kBytes});
  static const auto kOfInt8Inputs = familyNames(Matmul{.a = {.shape = {8, 32}},
                                                       .b = {.dtype = DType::u8, .shape = {8, 34}},
                                                       .precision = {.int8Inputs = true},
                                                       .blockFormat = BlockFormat::q8_0});
  static const auto kOfAttention = familyNames(Attention{.q = kSmall, .k = kSmall, .v = kSmall});
  const auto* matmul = std::get_if<Matmul>(&problem);
  const auto& kernels = std::holds_alternative<Attention>(problem)          ? kOfAttention
                        : matmul != nullptr && isByte(matmul->a.dtype)      ? kOfIntegers
                        : matmul != nullptr && matmul->precision.int8Inputs ? kOfInt8Inputs
                                                                            : kOfProducts;
  Options options{.maxDispatchFlops = oneOf({0, 1 << 28})};
  // The planner's own choice takes the longest, so it gets the smallest share.
  if (byte() < 224) options.kernel = kernels[byte() % kernels.size()];
  if (&kernels == &kOfProducts && flag()) {
    const Precision allowed = std::visit([](const auto& op) { return op.precision; }, problem);
    if (allowed.splitF32)
      options.kernel = flag() ? "subgroup_matrix_halves" : "subgroup_matrix_packed_halves";
    if (allowed.winograd && std::holds_alternative<Conv2d>(problem)) options.kernel = "winograd";
  }
  if (!options.kernel.empty() && flag()) options.kernel += ":split=" + std::to_string(byte() % 20);
  return options;
}

DType Draw::floatType() {
  const std::int64_t choice = byte();
  if (choice >= 208) return DType::bf16;
  return choice % 2 == 1 ? DType::f16 : DType::f32;
}

Dim Draw::dim() {
  const std::int64_t max = size();
  return byte() % 4 == 3 ? upTo(max, oneOf({1, 2, 4, 8})) : Dim(max);
}

float Draw::number(std::initializer_list<float> usual) {
  if (byte() != 255) return usual.begin()[byte() % std::ssize(usual)];
  std::uint32_t bits = 0;
  for (int i = 0; i < 4; ++i) bits = bits << 8U | static_cast<std::uint32_t>(byte());
  return std::bit_cast<float>(bits);
}

/// Rows with padding, in the order of the axes or its reverse.
std::vector<Dim> Draw::strides(const std::vector<Dim>& shape) {
  std::vector<Dim> result = shape;
  const bool reversed = flag();
  std::int64_t step = 1;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const std::size_t axis = reversed ? i : shape.size() - 1 - i;
    result[axis] = rarely() ? dim() : Dim(step);
    step = saturatingProduct(step, tamed(shape[axis].max) + byte() % 9);
  }
  return result;
}

Tensor Draw::tensor(DType dtype, std::vector<Dim> shape) {
  if (byte() == 255) shape.insert(shape.begin(), dim());
  if (byte() == 255) shape.pop_back();
  return {.dtype = dtype,
          .shape = shape,
          .strides = byte() >= 208 ? strides(shape) : std::vector<Dim>(),
          .alignment = oneOf({256, 16, 4, 256, 8, 2}),
          .sharesOutputBuffer = rarely()};
}

template <class Operation>
void Draw::finish(Operation& operation, const Dim& columns, const std::vector<Dim>& addendShape) {
  operation.constantB = byte() % 4 == 3;
  operation.epilogue.activation =
      static_cast<Activation>(mostly(byte() % std::ssize(kActivationNames)));
  if (flag()) operation.epilogue.bias = tensor(floatType(), {columns});
  if (flag()) operation.epilogue.addend = tensor(floatType(), addendShape);
  if (operation.epilogue.activation == Activation::prelu)
    operation.epilogue.slopes = tensor(floatType(), {columns});
  if (byte() >= 192) {
    operation.epilogue.inputActivation = static_cast<Activation>(byte() % kActivationNames.size());
    if (flag()) operation.epilogue.channelScale = tensor(floatType(), {columns});
    if (flag()) operation.epilogue.multiplier = tensor(floatType(), addendShape);
    if (flag()) operation.epilogue.residual = tensor(floatType(), addendShape);
  }
  operation.epilogue.beta = rarely() ? 0 : 1;
  operation.out = {.dtype = floatType(), .alignment = oneOf({256, 16, 4})};
  if (rarely()) operation.out.strides = strides(addendShape);
  operation.precision = {rarely(), rarely(), flag(), flag(), flag()};
}

void Draw::addCodes(Matmul& matmul, const Dim& n, const Dim& k) {
  Quantization& codes = matmul.quantization.emplace(oneOf({4, 8, 2}), oneOf({32, 16, 128, 256}));
  const std::int64_t block = tamed(codes.blockSize), blocks = ceilDiv(tamed(k.max), block);
  const std::int64_t perByte = 8 / std::clamp<std::int64_t>(codes.bits, 2, 8);
  matmul.transB = rarely();
  matmul.b = tensor(DType::u8, {n, blocks, block / perByte});
  codes.scales = tensor(floatType(), {n, blocks});
  if (flag()) codes.zeroPoints = tensor(DType::u8, {n, ceilDiv(blocks, perByte)});
  if (rarely()) codes.zeroPoints = codes.scales;
}

void Draw::addBlocks(Matmul& matmul, std::vector<Dim> b, const Dim& n, const Dim& k,
                     BlockFormat format) {
  matmul.blockFormat = rarely() ? static_cast<BlockFormat>(byte()) : format;
  matmul.transB = rarely();
  b.end()[-2] = n;
  b.back() = mostly(tamed(k.max) / formatOf(format).blockSize * formatOf(format).blockBytes);
  matmul.b = tensor(DType::u8, b);
}

std::optional<Tensor> Draw::along(DType dtype, std::vector<Dim> out, int axis) {
  const std::int64_t form = byte() % 6;
  if (form < 3) return std::nullopt;
  if (form == 3) return flag() ? tensor(dtype, {1}) : Tensor{.dtype = dtype};
  if (form == 4) return tensor(dtype, {out.end()[axis]});
  out.end()[axis == -1 ? -2 : -1] = 1;
  return tensor(dtype, out);
}

void Draw::makeInteger(Matmul& matmul, const std::vector<Dim>& out) {
  matmul.a.dtype = byteType();
  matmul.b.dtype = rarely() ? floatType() : byteType();
  matmul.integer.aZeroPoint = along(rarely() ? byteType() : matmul.a.dtype, out, -2);
  matmul.integer.bZeroPoint = along(matmul.b.dtype, out, -1);
  if (flag()) {
    matmul.integer.aScale = along(floatType(), out, -2);
    matmul.integer.bScale = along(floatType(), out, -1);
    return;
  }
  matmul.out.dtype = DType::i32;
  if (rarely()) return;
  matmul.epilogue = {};
  matmul.gated = Gating::none;
}

Matmul Draw::matmul() {
  enum Kind : std::uint8_t { floats, codes, blocks, integers };
  const Kind kind = std::array{floats, floats, codes, blocks, integers}[byte() % 5];
  const auto format = static_cast<BlockFormat>(byte() % kBlockFormatNames.size());
  const Dim m = dim();
  Dim n = dim(), k = dim();
  Matmul matmul{.transA = flag(), .transB = flag()};
  if (byte() >= 192) matmul.gated = static_cast<Gating>(oneOf({1, 2}));
  // Sizes that were drawn freely would seldom suit gates and quantized weights.
  if (matmul.gated != Gating::none && !rarely()) n = roundUp(tamed(n.max), 2);
  if ((kind == codes || kind == blocks) && !rarely()) {
    n = n.max;
    k = kind == blocks ? roundUp(tamed(k.max), formatOf(format).blockSize) : k.max;
  }
  std::vector<Dim> a{m, k}, b{k, n}, out{m, n};
  if (matmul.transA) std::swap(a[0], a[1]);
  if (matmul.transB) std::swap(b[0], b[1]);
  while (byte() >= 192) {
    const Dim batch = dim();
    out.insert(out.begin(), batch);
    a.insert(a.begin(), rarely() ? 1 : batch);
    b.insert(b.begin(), flag() ? 1 : batch);
  }
  matmul.a = tensor(floatType(), a);
  matmul.b = tensor(floatType(), b);
  if (kind == codes) addCodes(matmul, n, k);
  if (kind == blocks) addBlocks(matmul, b, n, k, format);
  finish(matmul, n, out);
  if (kind == integers) makeInteger(matmul, out);
  return matmul;
}

Conv2d Draw::conv2d() {
  Conv2d conv{.layout = flag() ? Layout::nhwc : Layout::nchw,
              .stride = {oneOf({1, 2, 3}), oneOf({1, 2, 3})},
              .dilation = {oneOf({1, 2}), oneOf({1, 2})},
              .padding = static_cast<Padding>(oneOf({0, 1, 2, 3})),
              .groups = flag() ? size() : 1};
  if (conv.padding == Padding::given) {
    for (std::int64_t& pad : conv.pads) pad = oneOf({0, 1, 3, 100});
  }
  // Few draws would otherwise suit Winograd.
  const bool isPlain = byte() >= 192;
  if (isPlain) {
    conv.stride = conv.dilation = {1, 1};
    conv.groups = 1;
  }
  const std::int64_t inputs = flag() ? size() : 1;
  const std::int64_t channels = saturatingProduct(tamed(inputs), tamed(conv.groups));
  const std::int64_t outputs = saturatingProduct(flag() ? tamed(size()) : 1, tamed(conv.groups));
  const std::int64_t rows = isPlain ? 3 : oneOf({3, 1, 7, 2});
  const std::int64_t columns = isPlain ? 3 : oneOf({3, 1, 7, 31});
  const Dim batch = flag() ? dim() : 1, height = dim(), width = dim();
  using Dims = std::vector<Dim>;
  conv.a = tensor(floatType(), conv.layout == Layout::nchw ? Dims{batch, channels, height, width}
                                                           : Dims{batch, height, width, channels});
  const std::array filters{Dims{outputs, inputs, rows, columns},
                           Dims{outputs, rows, columns, inputs},
                           Dims{rows, columns, inputs, outputs}};
  const std::size_t filterLayout = byte() % filters.size();
  conv.filterLayout = static_cast<FilterLayout>(filterLayout);
  conv.b = tensor(floatType(), filters[filterLayout]);
  finish(conv, outputs, {batch, 1, 1, 1});
  return conv;
}

AnyProblem Draw::convolution() {
  Conv2d conv = conv2d();
  const bool isLine = flag();
  const bool isTransposed = flag();
  if (!isLine && !isTransposed) return conv;
  if (isLine) {
    const auto dropHeight = [](Tensor& tensor, std::size_t axis) {
      for (std::vector<Dim>* dims : {&tensor.shape, &tensor.strides}) {
        if (axis < dims->size()) dims->erase(dims->begin() + static_cast<std::ptrdiff_t>(axis));
      }
    };
    dropHeight(conv.a, nameOf(conv.layout).find('h'));
    dropHeight(conv.b, nameOf(conv.filterLayout.value()).find('h'));
    for (auto* term : {&conv.epilogue.addend, &conv.epilogue.multiplier, &conv.epilogue.residual}) {
      if (*term) dropHeight(**term, 1);
    }
    if (!conv.out.strides.empty()) conv.out.strides.pop_back();
  }
  const auto [top, left, bottom, right] = conv.pads;
  if (!isTransposed) {
    return Conv1d{conv.a,           conv.b,       conv.layout,   conv.filterLayout, conv.stride[1],
                  conv.dilation[1], conv.padding, {left, right}, conv.groups,       conv.constantB,
                  conv.epilogue,    conv.out,     conv.precision};
  }
  const auto along = [&](std::int64_t height, std::int64_t width) {
    return isLine ? Shape{width} : Shape{height, width};
  };
  return ConvTranspose{conv.a,
                       conv.b,
                       conv.layout,
                       conv.filterLayout,
                       along(conv.stride[0], oneOf({2, 1, 8, 4096})),
                       along(conv.dilation[0], conv.dilation[1]),
                       conv.padding,
                       isLine ? Shape{left, right} : Shape{top, left, bottom, right},
                       along(0, oneOf({0, 1})),
                       conv.groups,
                       conv.constantB,
                       conv.epilogue,
                       conv.out,
                       conv.precision};
}

Attention Draw::attention() {
  const auto headSize = [&] { return flag() ? oneOf({64, 128, 80, 256}) : mostly(byte() + 1); };
  const std::int64_t kvHeads = flag() ? size() : 1;
  const std::int64_t heads = mostly(saturatingProduct(tamed(kvHeads), flag() ? tamed(size()) : 1));
  const Dim batch = flag() ? dim() : 1, queries = flag() ? dim() : 1, keys = dim();
  const std::int64_t columns = headSize(), valueColumns = flag() ? headSize() : columns;
  // Matrices take only f16 for all three, which separate draws would seldom give.
  const DType usual = floatType();
  const auto dtype = [&] { return byte() >= 224 ? floatType() : usual; };

  Attention attention{.q = tensor(dtype(), {batch, heads, queries, columns}),
                      .k = tensor(dtype(), {batch, kvHeads, keys, columns}),
                      .v = tensor(dtype(), {batch, kvHeads, keys, valueColumns}),
                      .causal = flag(),
                      .window = {oneOf({-1, 0, 100}), oneOf({-1, 0, 100})},
                      .softcap = number({0, 30})};
  if (flag()) attention.scale = number({0.125F, 0, -1});
  if (flag()) attention.queryOffset = oneOf({0, -3, 1000});
  if (flag()) {
    std::vector<Dim> shape{batch, heads, queries, keys};
    for (Dim& axis : shape) axis = flag() ? 1 : axis;
    shape.erase(shape.begin(), shape.begin() + byte() % 4);
    attention.mask = tensor(flag() ? floatType() : DType::u8, shape);
  }
  if (flag()) attention.sinks = tensor(floatType(), {heads});
  if (flag()) attention.kvLengths = tensor(DType::i32, {flag() ? 1 : batch});
  attention.out = {.dtype = floatType(), .alignment = oneOf({256, 16, 4})};
  if (rarely()) attention.out.strides = strides({batch, heads, queries, valueColumns});
  attention.precision = {rarely(), rarely(), rarely()};
  return attention;
}

AnyProblem Draw::problem() {
  // Products have the most kinds, so they get half of the draws.
  const std::int64_t choice = byte() % 4;
  if (choice == 0 || choice == 3) return matmul();
  return choice == 1 ? convolution() : AnyProblem(attention());
}

}  // namespace wgemm::fuzz

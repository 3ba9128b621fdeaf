#include "options/sketch.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <memory>

#include "gemm/gemm.h"
#include "host/codes.h"
#include "options/settings.h"
#include "options/spelling.h"
#include "problem/declaration.h"

namespace wgemm::cli {
namespace {

/// A size as the problem declares it, and as it is in this case.
struct Size {
  Size(std::int64_t fixed) : dim(fixed), actual(fixed) {}
  Size(Dim declared, std::int64_t size) : dim(declared), actual(size) {}

  Dim dim;
  std::int64_t actual;
};
using Sizes = std::vector<Size>;

/// Notes the operand in `result`, and returns it as the problem declares it.
Tensor addOperand(Case& result, Slot slot, DType dtype, const Sizes& sizes) {
  Tensor tensor{.dtype = dtype};
  result.operands[slot] = {dtype, {}, {}};
  for (const Size& size : sizes) {
    tensor.shape.push_back(size.dim);
    result.operands[slot].shape.push_back(size.actual);
  }
  return tensor;
}

/// What every kind of problem takes.
struct CommonSketch {
  /// `otherType` is the option for the type of the operands after the first.
  void addOptions(const Command& command, Names axes, const std::string& otherType,
                  const std::string& otherTypeHelp) {
    command.option("--dtype", "f32|f16", "The operands' type (default f32)",
                   into(dtype, parseDType));
    command.option(otherType, "f32|f16", otherTypeHelp, into(bDType, parseDType));
    command.option("--vary", "NAME[=MAX],...",
                   fmt::format("Sizes to leave until run time: {}", fmt::join(axes, ", ")),
                   [this, axes](std::string_view field, const std::string& text) {
                     readVarying(field, text, axes);
                   });
  }

  void readVarying(std::string_view field, std::string_view text, Names axes) {
    for (std::size_t start = 0; start <= text.size();) {
      const std::string_view item = text.substr(start, text.find(',', start) - start);
      const std::size_t equals = item.find('=');
      largest[axes[parseChoice(field, item.substr(0, equals), axes)]] =
          equals == std::string_view::npos ? 0 : parseInteger(field, item.substr(equals + 1), 1);
      start += item.size() + 1;
    }
  }

  [[nodiscard]] Size size(std::string_view axis, std::int64_t actual) const {
    const auto found = largest.find(axis);
    if (found == largest.end()) return actual;
    if (found->second != 0 && found->second < actual) {
      failInvalid("--vary has {}={}; expected at least its size here, {}", axis, found->second,
                  actual);
    }
    return {upTo(std::max(found->second, actual)), actual};
  }

  [[nodiscard]] std::string types() const {
    if (bDType.value_or(dtype) == dtype) return std::string(nameOf(dtype));
    return fmt::format("{} by {}", nameOf(dtype), nameOf(bDType.value_or(dtype)));
  }

  DType dtype = DType::f32;
  std::optional<DType> bDType;
  GivenOptions given;
  std::map<std::string_view, std::int64_t> largest;  ///< Of each axis that varies; 0 if not given.
};

struct ProductSketch : CommonSketch {
  void addOptions(const Command& command, Names axes) {
    CommonSketch::addOptions(command, axes, "--b-dtype",
                             "The second operand's, or its scales', if it differs");
    command.flag("--bias", bias, "Add a bias");
    command.flag("--add", addend, "Add a tensor as large as the result");
  }

  bool bias = false, addend = false;
};

struct MatmulSketch : ProductSketch {
  void addOptions(const Command& command) {
    static constexpr std::array<std::string_view, 4> kAxes{"m", "n", "k", "batch"};
    command.required("size", "MxNxK", "[M, K] times [K, N]; one number makes all three",
                     [this](std::string_view field, const std::string& text) {
                       mnk = parseSizes(field, text, "MxNxK", {1, 3});
                       if (mnk.size() == 1) mnk = Shape(3, mnk[0]);
                     });
    ProductSketch::addOptions(command, kAxes);
    command.option("--batch", "N", "That many products", into(batch, parseInteger, 0));
    command.flag("--shared-b", sharedB,
                 "One B for the whole batch, as constant and quantized ones are");
    command.option("--bits", "4|8", "B is quantized", into(bits, parseInteger, 0));
    command.option("--block-size", "N", "Codes to a scale (default 32)",
                   into(blockSize, parseInteger, 0));
    command.flag("--zero-points", zeroPoints, "The codes have packed zero points");
    addSettings(command, settings, given);
  }

  void addCodes(Case& result, Matmul& matmul, std::int64_t codeBits) const {
    const std::int64_t block = blockSize.value_or(32);
    formatOfCodes("bits", codeBits);
    host::checkBlockSize(block);
    const Size n = size("n", mnk[1]);
    const std::int64_t blocks = (mnk[2] + block - 1) / block;
    matmul.b =
        addOperand(result, Slot::b, DType::u8, {n, blocks, host::packedBytes(block, codeBits)});
    Quantization& quantization = matmul.quantization.emplace(Quantization{codeBits, block});
    quantization.scales = addOperand(result, Slot::scales, bDType.value_or(dtype), {n, blocks});
    if (zeroPoints) {
      quantization.zeroPoints =
          addOperand(result, Slot::zeroPoints, DType::u8, {n, host::packedBytes(blocks, codeBits)});
    }
    result.title += fmt::format(", {}-bit weights", codeBits);
  }

  [[nodiscard]] Case describe(const DeviceCaps& /*caps*/) const {
    if (!bits && (blockSize || zeroPoints))
      failInvalid("--block-size and --zero-points need --bits");
    const Size m = size("m", mnk[0]);
    const Size n = size("n", mnk[1]);
    const Size k = size("k", mnk[2]);
    const auto batched = [&](Sizes sizes) {
      if (batch || largest.contains("batch"))
        sizes.insert(sizes.begin(), size("batch", batch.value_or(1)));
      return sizes;
    };

    Case result{fmt::format("matmul {} {}", fmt::join(mnk, "x"), types()), settings, {}};
    if (batch) result.title += fmt::format(", batch {}", *batch);
    if (sharedB && !batch && !largest.contains("batch"))
      result.warnings.emplace_back("--shared-b has no effect, as there is no --batch");
    auto& matmul = std::get<Matmul>(result.problem);
    matmul.a =
        addOperand(result, Slot::a, dtype, batched(matmul.transA ? Sizes{k, m} : Sizes{m, k}));
    if (bits) {
      addCodes(result, matmul, *bits);
    } else {
      const Sizes b = matmul.transB ? Sizes{n, k} : Sizes{k, n};
      matmul.b = addOperand(result, Slot::b, bDType.value_or(dtype),
                            sharedB || matmul.constantB ? b : batched(b));
    }
    if (bias) matmul.epilogue.bias = addOperand(result, Slot::bias, dtype, {n});
    if (addend) matmul.epilogue.addend = addOperand(result, Slot::addend, dtype, batched({m, n}));
    return result;
  }

  Matmul settings;
  Shape mnk;
  std::optional<std::int64_t> batch, bits, blockSize;
  bool sharedB = false, zeroPoints = false;
};

/// `sizes`, which are in the order of the letters in `from`, in the order of those in `to`.
Sizes reordered(const Sizes& sizes, std::string_view from, std::string_view to) {
  Sizes result;
  for (const char letter : to) result.push_back(sizes[from.find(letter)]);
  return result;
}

struct ConvSketch : ProductSketch {
  void addOptions(const Command& command) {
    static constexpr std::array<std::string_view, 3> kAxes{"batch", "height", "width"};
    command.required("images", "NxCxHxW", "In this order whatever the layout",
                     [this](std::string_view field, const std::string& text) {
                       images = parseSizes(field, text, "NxCxHxW", {4});
                     });
    command.required("filter", "OxHxW", "Output channels, height and width; or OxIxHxW",
                     [this](std::string_view field, const std::string& text) {
                       filter = parseSizes(field, text, "OxHxW or OxIxHxW", {3, 4});
                     });
    ProductSketch::addOptions(command, kAxes);
    addSettings(command, settings, given);
  }

  static Sizes outputSizes(const Case& sketched, const Conv2d& conv, const DeviceCaps& caps) {
    const Shape actual = Planner(conv, caps).plan(sketched.sizes()).run.outShape;
    const Shape atMost = valuesOf(Gemm(conv).lower().stored.out.shape);
    Sizes sizes;
    for (std::size_t axis = 0; axis < actual.size(); ++axis) {
      sizes.emplace_back(conv.a.shape[axis].varies ? upTo(atMost[axis]) : Dim(actual[axis]),
                         actual[axis]);
    }
    return sizes;
  }

  [[nodiscard]] Case describe(const DeviceCaps& caps) const {
    Shape oihw = filter;
    if (oihw.size() == 3) oihw.insert(oihw.begin() + 1, images[1] / settings.groups);
    const Sizes nchw{size("batch", images[0]), images[1], size("height", images[2]),
                     size("width", images[3])};
    const FilterLayout filterLayout = settings.filterLayout.value_or(
        settings.layout == Layout::nchw ? FilterLayout::oihw : FilterLayout::ohwi);

    Case result{fmt::format("conv2d {} {} {} {}", fmt::join(images, "x"), fmt::join(oihw, "x"),
                            nameOf(settings.layout), types()),
                settings,
                {}};
    auto& conv = std::get<Conv2d>(result.problem);
    conv.a = addOperand(result, Slot::a, dtype, reordered(nchw, "nchw", nameOf(conv.layout)));
    conv.b = addOperand(result, Slot::b, bDType.value_or(dtype),
                        reordered({oihw.begin(), oihw.end()}, "oihw", nameOf(filterLayout)));
    if (bias) conv.epilogue.bias = addOperand(result, Slot::bias, dtype, {oihw[0]});
    if (addend)
      conv.epilogue.addend =
          addOperand(result, Slot::addend, dtype, outputSizes(result, conv, caps));
    return result;
  }

  Conv2d settings;
  Shape images, filter;
};

struct AttentionSketch : CommonSketch {
  void addOptions(const Command& command) {
    static constexpr std::array<std::string_view, 3> kAxes{"batch", "queries", "keys"};
    command.required("size", "BxHxSQxSKVxD", "The batch, heads, queries, keys and head size",
                     [this](std::string_view field, const std::string& text) {
                       sizes = parseSizes(field, text, "BxHxSQxSKVxD", {5});
                     });
    CommonSketch::addOptions(command, kAxes, "--kv-dtype", "That of K and V, if it differs");
    command.option("--kv-heads", "N", "The heads of K and V, which divide H (default H)",
                   into(kvHeads, parseInteger, 1));
    command.option("--v-head-size", "N", "V's head size (default D)",
                   into(valueSize, parseInteger, 1));
    command.option("--mask", "bool|f32|f16", "Apply a mask of this type",
                   into(maskDType, parseMaskDType));
    command.option("--mask-shape", "SIZES", "It broadcasts to BxHxSQxSKV (default Bx1xSQxSKV)",
                   [this](std::string_view field, const std::string& text) {
                     maskShape = parseSizes(field, text, "one to four sizes", {1, 2, 3, 4});
                   });
    command.flag("--sinks", sinks, "Give each head a sink");
    command.flag("--kv-lengths", kvLengths, "Read each batch entry's length from a buffer");
    addSettings(command, settings, given);
  }

  /// An axis of the mask varies along with that of the scores, unless it broadcasts.
  [[nodiscard]] Sizes maskSizes(const Sizes& scores) const {
    if (maskShape.empty()) return {scores[0], 1, scores[2], scores[3]};
    Sizes mask;
    std::size_t axis = scores.size() - maskShape.size();
    for (const std::int64_t extent : maskShape) {
      const Size& whole = scores[axis++];
      mask.push_back(extent != 1 && extent == whole.actual ? whole : Size(extent));
    }
    return mask;
  }

  [[nodiscard]] std::string title() const {
    std::string text = fmt::format("attention {} {}", fmt::join(sizes, "x"), types());
    if (kvHeads) text += fmt::format(", {} KV head{}", *kvHeads, *kvHeads == 1 ? "" : "s");
    if (valueSize) text += fmt::format(", V's head size {}", *valueSize);
    if (settings.causal) text += ", causal";
    if (std::ranges::max(settings.window) >= 0)
      text += fmt::format(", window {}", fmt::join(settings.window, ","));
    if (maskDType)
      text += fmt::format(", {} mask", maskDType == DType::u8 ? "bool" : nameOf(*maskDType));
    return text;
  }

  [[nodiscard]] Case describe(const DeviceCaps& /*caps*/) const {
    if (!maskDType && !maskShape.empty()) failInvalid("--mask-shape needs --mask");
    const Size batch = size("batch", sizes[0]);
    const Size heads = sizes[1];
    const Size queries = size("queries", sizes[2]);
    const Size keys = size("keys", sizes[3]);
    const std::int64_t headSize = sizes[4];

    Case result{title(), settings, {}};
    auto& attention = std::get<Attention>(result.problem);
    const auto addCached = [&](Slot slot, std::int64_t columns) {
      return addOperand(result, slot, bDType.value_or(dtype),
                        {batch, kvHeads.value_or(heads.actual), keys, columns});
    };
    attention.q = addOperand(result, Slot::q, dtype, {batch, heads, queries, headSize});
    attention.k = addCached(Slot::k, headSize);
    attention.v = addCached(Slot::v, valueSize.value_or(headSize));
    if (maskDType) {
      attention.mask =
          addOperand(result, Slot::mask, *maskDType, maskSizes({batch, heads, queries, keys}));
    }
    if (sinks) attention.sinks = addOperand(result, Slot::sinks, dtype, {heads});
    if (kvLengths) attention.kvLengths = addOperand(result, Slot::kvLengths, DType::i32, {batch});
    return result;
  }

  Attention settings;
  Shape sizes, maskShape;
  std::optional<std::int64_t> kvHeads, valueSize;
  std::optional<DType> maskDType;
  bool sinks = false, kvLengths = false;
};

template <class Kind>
void addSketch(const Command& command, Sketch& sketch) {
  const auto kind = std::make_shared<Kind>();
  kind->addOptions(command);
  const auto describe = [kind](const DeviceCaps& caps) {
    Case sketched = kind->describe(caps);
    std::ranges::move(unusedOptions(sketched.problem, kind->given),
                      std::back_inserter(sketched.warnings));
    return sketched;
  };
  command.onRun([describe, &sketch] { sketch = describe; });
}

}  // namespace

Operands<Placement> Case::sizes() const {
  Operands<Placement> placements;
  for (const Slot slot : kTensorSlots) placements[slot].shape = operands[slot].shape;
  return placements;
}

void addSketches(const Command& command, Sketch& sketch) {
  addSketch<MatmulSketch>(command.subcommand("matmul", "A product of this size"), sketch);
  addSketch<ConvSketch>(command.subcommand("conv2d", "A convolution of these sizes"), sketch);
  addSketch<AttentionSketch>(command.subcommand("attention", "Attention of these sizes"), sketch);
}

}  // namespace wgemm::cli

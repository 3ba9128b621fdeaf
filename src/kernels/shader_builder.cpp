#include "kernels/shader_builder.h"

#include <algorithm>
#include <utility>

#include "kernels/budget.h"
#include "kernels/parameters.h"
#include "problem/footprint.h"
#include "problem/length.h"
#include "support/names.h"
#include "support/text.h"

namespace wgemm {
namespace {

struct WordKind {
  std::string_view fragment, type;
  std::int64_t bytes;
};
constexpr std::array<WordKind, 5> kWordKinds{{{"atomic", "atomic<u32>", 4},
                                              {"half", "f16", 2},
                                              {"word", "u32", 4},
                                              {"vec2", "vec2u", 8},
                                              {"vec4", "vec4u", 16}}};

const WordKind& kindOf(Word word) { return kWordKinds[static_cast<std::size_t>(word)]; }

std::string constantName(Operand operand, std::string_view suffix) {
  return upperCase(operand.name).append(suffix);
}

/// Returns the name that kernels/parameters.h gives to a loop's extent.
std::string extentName(const LoopNest& nest, std::size_t axis) {
  if (axis < nest.mAxis()) return fmt::format("batch_sizes_{}", axis);
  return fmt::format("size_{}", "mnk"[axis - nest.mAxis()]);
}

/// Whether one side of the product is f16 when it is multiplied.
bool hasF16Factor(const LoopNest& nest) {
  return std::ranges::any_of(nest.operands(), [&](Operand operand) {
    return (operand.axes == Operand::Axes::mk || operand.axes == Operand::Axes::kn) &&
           nest[operand].format == &formatOf(DType::f16) && !nest.isActivated(operand);
  });
}

/// Returns bytes. naga, the compiler of wgpu-native and Firefox, refuses a type of over 1 GiB.
std::int64_t largestType(const DeviceCaps& caps) {
  return caps.implementation == "dawn" ? kSaturated : std::int64_t{1} << 30;
}

}  // namespace

Shader ShaderBuilder::build(const Kernel& kernel, const LoopNest& nest, const Target& target) {
  ShaderBuilder shader(nest, target);
  shader.addParameters();
  shader.include("common/numbers");
  shader.include("common/grid");
  shader.addPatches();
  kernel.writeShader(shader, nest, target);
  if (const int size = pinnedSubgroupSize(kernel, nest, target)) shader.pinSubgroupSize(size);
  std::vector<Access> bindings = shader.addBindings();
  return {.label = {},
          .source = shader.finish(shader.unrolled),
          .bindings = std::move(bindings),
          .needs = {}};
}

void ShaderBuilder::addParameters() {
  const std::optional<std::size_t> limited = lengthAxis(*nest_);
  flag("HAS_LENGTH", limited.has_value());
  if (limited) {
    constant("LENGTH_MULTIPLE", nest_->lengthMultiple);
    include("common/length");
  }
  const std::string limitedName = limited ? extentName(*nest_, *limited) : "";
  std::string members;
  const auto expression = [&](const std::string& name, const Size& size) {
    // Indices wrap round in 32 bits, and a stride this large is never stepped along in one binding.
    if (size.fixed()) return fmt::format("{}u", static_cast<std::uint32_t>(size.value));
    members += fmt::format("  {}: u32,\n", name);
    if (name == limitedName) return fmt::format("within_length(parameters.{})", name);
    if (limited == nest_->kAxis() && name == "slice_k")
      return fmt::format("even_slice({}u)", nest_->sliceK.value_or(1).factor);
    return "parameters." + name;
  };
  forEachParameter(
      *nest_, 0, [&](std::string_view prefix, std::string_view suffix, const auto& value) {
        const std::string name = std::string(prefix).append(suffix);
        if constexpr (std::is_convertible_v<decltype(value), Size>) {
          accessor(name, "u32", expression(name, value));
        } else {
          std::vector<std::string> items;
          for (const Size& item : value)
            items.push_back(expression(fmt::format("{}_{}", name, items.size()), item));
          accessor(name, fmt::format("array<u32, {}>", items.size()),
                   fmt::format("array({})", fmt::join(items, ", ")));
        }
      });
  structure("Parameters", members);
  constant("BATCH_RANK", static_cast<std::int64_t>(nest_->batchRank()));
}

void ShaderBuilder::addActivation(Operand operand, Activation activation) {
  if (!std::exchange(hasExponentials_, true)) include("common/exponentials");
  include(fmt::format("activation/{}", nameOf(activation)), operand.name);
  include("common/activation", operand.name);
}

void ShaderBuilder::addInputActivation(Operand operand) {
  const bool isActivated = nest_->isActivated(operand);
  flag(constantName(operand, "_ACTIVATED"), isActivated);
  if (isActivated) addActivation(operand, nest_->inputActivation.value().activation);
  include(isActivated ? "load/activation" : "load/no_activation", operand.name);
}

void ShaderBuilder::addLoader(Operand operand, const Loader& loader) {
  const View& view = (*nest_)[operand];
  wordOf(operand) = loader.word;
  flag(constantName(operand, "_ALONG_K"), loader.alongK);
  flag(constantName(operand, "_STARTS_ON_WORDS"), loader.startsOnWords);
  constant(constantName(operand, "_RUN"), loader.run);
  if (loader.kind == Loader::Kind::quantized) {
    addQuantizedLoader(operand, loader);
  } else {
    addAddresses(operand);
  }
  if (loader.kind == Loader::Kind::contiguous || loader.kind == Loader::Kind::gather)
    addInputActivation(operand);
  if (loader.kind == Loader::Kind::bytes || view.format->layout != nullptr) {
    constant(constantName(operand, "_ALIGNMENT"), loader.startBytes);
    include("load/spans", operand.name);
  }
  include(loader.kind == Loader::Kind::gather          ? "load/gather"
          : loader.kind == Loader::Kind::gatheredBytes ? "load/gathered_bytes"
                                                       : view.format->loader,
          operand.name);
}

void ShaderBuilder::addQuantizedLoader(Operand operand, const Loader& loader) {
  const View& view = (*nest_)[operand];
  const Format& format = *view.format;
  include("load/codes");
  if (format.layout == nullptr) {
    constant("BLOCK", nest_->scaleBlock(operand));
    flag("HAS_ZERO_POINTS", view.zeroPoints != nullptr);
    if (view.zeroPoints == nullptr) include("load/default_zeros", operand.name);
    return;
  }
  constant("BLOCK", format.blockSize);
  constant("BLOCK_BYTES", format.blockBytes);
  constant("SCALE_GROUP", format.layout->group);
  constant("RUNS_PER_BLOCK", format.blockSize / loader.run);
  flag(constantName(operand, "_HAS_MINIMUMS"), format.layout->hasMinimums);
  flag("UNPACKS_SUBNORMALS", target_->profile.unpacksSubnormals);
  // Levels of 2^-24 would underflow in their products with anything but an f16.
  flag("SUBNORMAL_LEVELS",
       target_->profile.unpacksSubnormals && format.layout->hasMinimums && hasF16Factor(*nest_));
  flag("SCALES_BY_EXPONENT", format.layout->scaleBytes == 1);
  include("load/blocks", operand.name);
  if (!format.layout->hasOwnLevels) include("load/even_levels");
}

void ShaderBuilder::planQuads(Operand operand, std::size_t axis, int run) {
  const View& view = (*nest_)[operand];
  const Alignment alignment = alignmentOf(*nest_, operand, axis);
  const bool whole =
      run == 4 && view.strides[axis].is(1) && alignment.begin >= 4 && !view.pairStride;
  if (whole) wordOf(operand) = alignment.widest(view.bits() / 2);
  flag(constantName(operand, "_WHOLE_QUADS"), whole);
}

void ShaderBuilder::addQuads(Operand operand, int run) {
  planQuads(operand, nest_->nAxis(), run);
  include((*nest_)[operand].pairStride ? "read/paired_quad" : "read/quad", operand.name);
}

void ShaderBuilder::addOutput(int run) {
  const View& out = (*nest_)[kOut];
  const Alignment alignment = alignmentOf(*nest_, kOut, nest_->nAxis());
  if (run > 1 && out.strides[nest_->nAxis()].is(1) &&
      std::min(alignment.begin, alignment.end) >= 4) {
    wordOf(kOut) = alignment.widest(run * out.bits() / 8);
  } else if (out.bits() == 16) {
    // Inputs cannot be read as bits through an array of f16.
    const bool storesHalves = out.format == &formatOf(DType::f16) && target_->caps.shaderF16 &&
                              !nest_->isOutputBindingShared();
    wordOf(kOut) = storesHalves ? Word::half : Word::atomic;
  }
  constant("OUT_RUN", run);
}

void ShaderBuilder::addExchange(bool subgroups) {
  // wgpu-native has subgroups as a feature of its own, and refuses the directive.
  if (subgroups && target_->caps.implementation != "wgpu-native") enable("subgroups");
  include(subgroups ? "subgroup/shuffle" : "subgroup/none");
}

void ShaderBuilder::addSumType(bool half) {
  if (half) enable("f16");
  alias("Sum", half ? "f16" : "f32");
}

void ShaderBuilder::addRaggedFlag(int step) { flag("K_RAGGED", isRagged(*nest_, step)); }

void ShaderBuilder::keepRolled(std::string_view variable) {
  // No workgroup has this number, but a driver cannot know.
  hideLoopBound(variable, "u32(first_workgroup() == 0xffffffffu)");
}

void ShaderBuilder::addOperand(Operand operand, Word word) {
  const std::string_view name = operand.name;
  const View& view = (*nest_)[operand];
  constant(constantName(operand, "_BITS"), view.bits());
  include(view.pairStride     ? "common/paired_origin"
          : view.pixelPitches ? "common/interleaved_origin"
                              : "common/origin",
          name);
  if (operand == kOut) {
    if (word == Word::half) enable("f16");
    if (view.format->isByte()) {
      include("write/bytes");
      return;
    }
    include(view.bits() == 32 ? "write/unrounded"
                              : fmt::format("write/round_{}", view.format->name));
    include(fmt::format("write/{}", kindOf(word).fragment));
    return;
  }
  flag(constantName(operand, "_IS_BF16"), view.format == &formatOf(DType::bf16));
  flag(constantName(operand, "_IS_SIGNED"), view.format == &formatOf(DType::i8));
  include(fmt::format("read/{}", kindOf(word).fragment), name,
          nest_->sharesOutputBinding(operand) ? "out" : "");
  if (word <= Word::word) include("read/word_groups", name);
  include("read/elements", name);
}

std::vector<Access> ShaderBuilder::addBindings() {
  // A binding has one type of word, so the operands that share one must all use the narrowest.
  for (const Operand operand : nest_->operands()) {
    if (nest_->sharesOutputBinding(operand)) wordOf(kOut) = std::min(wordOf(kOut), wordOf(operand));
  }

  std::vector<Access> accesses{Access::uniform};
  binding(0, "uniform", "parameters", "Parameters");
  for (const Operand operand : nest_->operands()) {
    const bool shared = nest_->sharesOutputBinding(operand);
    const Word word = shared ? wordOf(kOut) : wordOf(operand);
    addOperand(operand, word);

    const std::string data = fmt::format("{}_data", shared ? "out" : operand.name);
    std::string type = fmt::format("array<{}>", kindOf(word).type);
    std::string last = fmt::format("arrayLength(&{}) - 1u", data);
    // A length that is compiled in makes bounds checks cheaper, or lets the driver drop them.
    const std::int64_t bytes = footprint(*nest_, operand).size();
    if (hasFixedFootprint(*nest_, operand) && bytes <= largestType(target_->caps)) {
      const std::int64_t count = std::max<std::int64_t>(bytes / kindOf(word).bytes, 1);
      type = fmt::format("array<{}, {}>", kindOf(word).type, count);
      last = fmt::format("{}u", count - 1);
    }
    if (operand != kOut) accessor(fmt::format("{}_last", operand.name), "u32", last);
    if (shared) continue;
    binding(accesses.size(), operand == kOut ? "storage, read_write" : "storage, read", data, type);
    accesses.push_back(operand == kOut ? Access::readWrite : Access::read);
  }
  return accesses;
}

}  // namespace wgemm

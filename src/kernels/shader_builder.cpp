#include "kernels/shader_builder.h"

#include <algorithm>

#include "kernels/budget.h"
#include "kernels/parameters.h"
#include "problem/footprint.h"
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

std::string constantName(Slot role, std::string_view suffix) {
  return upperCase(shaderName(role)).append(suffix);
}

bool sharesOutput(const Product& product, Slot role) {
  return product.has(role) && product[role].sharesOutputBuffer;
}

/// In bytes. naga, the compiler of wgpu-native and Firefox, refuses a type of over 1 GiB.
std::int64_t largestType(const DeviceCaps& caps) {
  return caps.implementation == "dawn" ? kSaturated : std::int64_t{1} << 30;
}

}  // namespace

Shader ShaderBuilder::build(const Kernel& kernel, const Product& product, const Target& target) {
  ShaderBuilder shader(product, target);
  shader.addParameters();
  shader.include("common/numbers");
  shader.include("common/grid");
  kernel.writeShader(shader, product, target);
  if (const int size = pinnedSubgroupSize(kernel, product, target)) shader.pinSubgroupSize(size);
  std::vector<Access> bindings = shader.addBindings();
  return {.label = {},
          .source = shader.finish(shader.unrolled),
          .bindings = std::move(bindings),
          .needs = {}};
}

void ShaderBuilder::addParameters() {
  std::string members;
  const auto expression = [&](const std::string& name, const Size& size) {
    // Indices wrap round in 32 bits, and a stride this large is never stepped along in one binding.
    if (size.fixed()) return fmt::format("{}u", static_cast<std::uint32_t>(size.value));
    members += fmt::format("  {}: u32,\n", name);
    return "parameters." + name;
  };
  forEachParameter(
      *product_, 0, [&](std::string_view prefix, std::string_view suffix, const auto& value) {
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
  constant("BATCH_RANK", static_cast<std::int64_t>(product_->batchRank()));
}

void ShaderBuilder::addImage() {
  const Window& window = product_->window.value();
  for (const auto& [name, direction] :
       {std::pair("ROW", &window.rows), std::pair("COLUMN", &window.columns)}) {
    constant(fmt::format("{}_TAPS", name), direction->taps);
    constant(fmt::format("{}_STRIDE", name), direction->stride);
    constant(fmt::format("{}_DILATION", name), direction->dilation);
    flag(fmt::format("{}_PADDED", name), direction->padded);
  }
  constant("CHANNELS", window.channels);
  flag("CHANNELS_LAST", window.channelsLast);
  flag("IMAGES_STACKED", !window.stackedImages.is(1));
  include("common/origin", "pixel");
  include("address/image", shaderName(window.role));
}

void ShaderBuilder::addLoader(Slot role, const Loader& loader) {
  words_[role] = loader.word;
  flag(constantName(role, "_ALONG_K"), loader.alongK);
  flag(constantName(role, "_STARTS_ON_WORDS"), loader.startsOnWords);
  constant(constantName(role, "_RUN"), loader.run);
  if (loader.kind == Loader::Kind::quantized) {
    constant("BLOCK", (*product_)[Slot::scales].kBlock);
    if (!product_->has(Slot::zeroPoints)) include("load/default_zeros", shaderName(role));
  } else if (product_->isImage(role)) {
    addImage();
  } else {
    include("address/strided", shaderName(role));
  }
  const bool gathers = loader.kind == Loader::Kind::gather;
  include(gathers ? "load/gather" : (*product_)[role].format->loader, shaderName(role));
}

void ShaderBuilder::addQuads(Slot role, int run) {
  const View& view = (*product_)[role];
  const Alignment alignment = alignmentOf(*product_, role, product_->nAxis());
  const bool whole = run == 4 && view.strides[product_->nAxis()].is(1) && alignment.begin >= 4;
  if (whole) words_[role] = alignment.widest(view.bits() / 2);
  flag(constantName(role, "_WHOLE_QUADS"), whole);
  include("read/quad", shaderName(role));
}

void ShaderBuilder::addEpilogue(int run) {
  const View& out = (*product_)[Slot::out];
  const Alignment alignment = alignmentOf(*product_, Slot::out, product_->nAxis());
  if (run == 4 && out.strides[product_->nAxis()].is(1) &&
      std::min(alignment.begin, alignment.end) >= 4) {
    words_.out = alignment.widest(out.bits() / 2);
  } else if (out.format == &formatOf(DType::f16)) {
    // Inputs cannot be read as bits through an array of f16.
    const bool alone =
        std::ranges::none_of(kRoles, [&](Slot role) { return sharesOutput(*product_, role); });
    words_.out = target_->caps.shaderF16 && alone ? Word::half : Word::atomic;
  }
  constant("OUT_RUN", run);

  for (const Slot role : {Slot::bias, Slot::addend}) {
    if (product_->has(role)) addQuads(role, run);
    include(product_->has(role) ? "epilogue/term" : "epilogue/no_term", shaderName(role));
  }
  include("epilogue/functions");
  include(fmt::format("activation/{}", nameOf(product_->finish.activation)));
  include("epilogue/finish");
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

void ShaderBuilder::addRaggedFlag(int step) { flag("K_RAGGED", isRagged(*product_, step)); }

void ShaderBuilder::keepRolled(std::string_view variable) {
  // No workgroup has this number, but a driver cannot know.
  hideLoopBound(variable, "u32(first_workgroup() == 0xffffffffu)");
}

void ShaderBuilder::addOperand(Slot role, Word word) {
  const std::string_view name = shaderName(role);
  constant(constantName(role, "_BITS"), (*product_)[role].bits());
  include("common/origin", name);
  if (role == Slot::out) {
    if (word == Word::half) enable("f16");
    include("write/round_f16");
    include(fmt::format("write/{}", kindOf(word).fragment));
    return;
  }
  include(fmt::format("read/{}", kindOf(word).fragment), name,
          sharesOutput(*product_, role) ? "out" : "");
  if (word <= Word::word) include("read/word_groups", name);
  include("read/elements", name);
}

std::vector<Access> ShaderBuilder::addBindings() {
  // A buffer cannot be bound both to read and to write, so its operands share the output's binding.
  for (const Slot role : kRoles) {
    if (sharesOutput(*product_, role)) words_.out = std::min(words_.out, words_[role]);
  }

  std::vector<Access> accesses{Access::uniform};
  binding(0, "uniform", "parameters", "Parameters");
  for (const Slot role : kRoles) {
    if (!product_->has(role)) continue;
    const bool shared = sharesOutput(*product_, role);
    const Word word = shared ? words_.out : words_[role];
    addOperand(role, word);

    const std::string data = fmt::format("{}_data", shared ? "out" : shaderName(role));
    std::string type = fmt::format("array<{}>", kindOf(word).type);
    std::string last = fmt::format("arrayLength(&{}) - 1u", data);
    // A length that is compiled in makes bounds checks cheaper, or lets the driver drop them.
    const ByteRange range = footprint(*product_, role);
    const std::int64_t bytes = range.end - range.begin;
    if (hasFixedFootprint(*product_, role) && bytes <= largestType(target_->caps)) {
      const std::int64_t count = std::max<std::int64_t>(bytes / kindOf(word).bytes, 1);
      type = fmt::format("array<{}, {}>", kindOf(word).type, count);
      last = fmt::format("{}u", count - 1);
    }
    if (role != Slot::out) accessor(fmt::format("{}_last", shaderName(role)), "u32", last);
    if (shared) continue;
    binding(accesses.size(), role == Slot::out ? "storage, read_write" : "storage, read", data,
            type);
    accesses.push_back(role == Slot::out ? Access::readWrite : Access::read);
  }
  return accesses;
}

}  // namespace wgemm

#include "options/sketch_parts.h"

namespace wgemm::cli::sketching {
namespace {

struct AttentionSketch : CommonSketch {
  void addOptions(const Command& command) {
    static constexpr std::array<std::string_view, 3> kAxes{"batch", "queries", "keys"};
    command.required("size", "BxHxSQxSKVxD", "The batch, heads, queries, keys and head size",
                     [this](std::string_view field, const std::string& text) {
                       sizes = parseSizes(field, text, "BxHxSQxSKVxD", {5});
                     });
    addFloatTypes(command, "--kv-dtype", "That of K and V, if it differs");
    addVarying(command, kAxes);
    command.option("--kv-heads", "N", "The heads of K and V, which divide H (default H)",
                   into(kvHeads, parseInteger, 1));
    command.option("--v-head-size", "N", "V's head size (default D)",
                   into(valueSize, parseInteger, 1));
    command.option("--mask", "bool|f32|f16|bf16", "Apply a mask of this type",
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

}  // namespace

void addAttention(const Command& command, Sketch& sketch) {
  addSketch<AttentionSketch>(command, sketch);
}

}  // namespace wgemm::cli::sketching

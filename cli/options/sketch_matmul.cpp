#include "format/format.h"
#include "host/codes.h"
#include "options/sketch_parts.h"

namespace wgemm::cli::sketching {
namespace {

/// What the products of floats and of integers share.
struct MatrixSketch : ProductSketch {
  void addShapes(const Command& command) {
    static constexpr std::array<std::string_view, 4> kAxes{"m", "n", "k", "batch"};
    command.required("size", "MxNxK", "[M, K] times [K, N]; one number makes all three",
                     [this](std::string_view field, const std::string& text) {
                       mnk = parseSizes(field, text, "MxNxK", {1, 3});
                       if (mnk.size() == 1) mnk = Shape(3, mnk[0]);
                     });
    addVarying(command, kAxes);
    addEpilogueFlags(command);
    command.option("--batch", "N", "That many products", into(batch, parseInteger, 0));
    command.flag("--shared-b", sharedB,
                 "One B for the whole batch, as constant weights and codes are");
  }

  [[nodiscard]] Size m() const { return size("m", mnk[0]); }
  [[nodiscard]] Size n() const { return size("n", mnk[1]); }
  [[nodiscard]] Size k() const { return size("k", mnk[2]); }
  [[nodiscard]] bool isBatched() const { return batch || largest.contains("batch"); }

  [[nodiscard]] Sizes batched(Sizes sizes) const {
    if (isBatched()) sizes.insert(sizes.begin(), size("batch", batch.value_or(1)));
    return sizes;
  }

  [[nodiscard]] Sizes batchedUnlessShared(const Sizes& b) const {
    return sharedB || settings.constantB ? b : batched(b);
  }

  /// All but b. `termDType` is that of the epilogue's operands.
  [[nodiscard]] Case describeWithoutB(std::string_view operation, DType termDType) const {
    Case result{fmt::format("{} {} {}", operation, fmt::join(mnk, "x"), types()), settings, {}};
    if (batch) result.title += fmt::format(", batch {}", *batch);
    if (settings.gated != Gating::none)
      result.title += fmt::format(", gated ({})", nameOf(settings.gated));
    if (sharedB && !isBatched())
      result.warnings.emplace_back("--shared-b has no effect, as there is no --batch");
    auto& matmul = std::get<Matmul>(result.problem);
    matmul.a = addOperand(result, Slot::a, dtype,
                          batched(matmul.transA ? Sizes{k(), m()} : Sizes{m(), k()}));
    addTerms(result, matmul.epilogue, termDType, n(), [&](Slot slot) {
      const bool followsGate = settings.gated != Gating::none && slot != Slot::addend;
      return batched({m(), followsGate ? Size(mnk[1] / 2) : n()});
    });
    return result;
  }

  void addDenseB(Case& result, Matmul& matmul) const {
    matmul.b = addOperand(result, Slot::b, bDType.value_or(dtype),
                          batchedUnlessShared(matmul.transB ? Sizes{n(), k()} : Sizes{k(), n()}));
  }

  Matmul settings;
  Shape mnk;
  std::optional<std::int64_t> batch;
  bool sharedB = false;
};

struct MatmulSketch : MatrixSketch {
  void addOptions(const Command& command) {
    addShapes(command);
    addFloatTypes(command, "--b-dtype", "The second operand's, or its scales', if it differs");
    command.option("--bits", "2|4|8", "B is quantized", into(bits, parseInteger, 0));
    command.option("--block-size", "N", "Codes to a scale (default 32)",
                   into(blockSize, parseInteger, 0));
    command.flag("--zero-points", zeroPoints, "The codes have packed zero points");
    addSettings(command, settings, given);
  }

  void addCodes(Case& result, Matmul& matmul, std::int64_t codeBits) const {
    const std::int64_t block = blockSize.value_or(32);
    formatOfCodes("bits", codeBits);
    host::checkBlockSize(block);
    const std::int64_t blocks = (mnk[2] + block - 1) / block;
    matmul.b =
        addOperand(result, Slot::b, DType::u8, {n(), blocks, host::packedBytes(block, codeBits)});
    Quantization& quantization = matmul.quantization.emplace(Quantization{codeBits, block});
    quantization.scales = addOperand(result, Slot::scales, bDType.value_or(dtype), {n(), blocks});
    if (zeroPoints) {
      quantization.zeroPoints = addOperand(result, Slot::zeroPoints, DType::u8,
                                           {n(), host::packedBytes(blocks, codeBits)});
    }
    result.title += fmt::format(", {}-bit weights", codeBits);
  }

  void addBlocks(Case& result, Matmul& matmul, const Format& format) const {
    if (mnk[2] % format.blockSize != 0) {
      failInvalid("K is {}; expected a multiple of {}, the weights in a block of {}", mnk[2],
                  format.blockSize, format.name);
    }
    const Sizes b{n(), mnk[2] / format.blockSize * format.blockBytes};
    // A batch of blocks is a layer's experts, whose number cannot vary.
    matmul.b = addOperand(result, Slot::b, DType::u8,
                          largest.contains("batch") ? b : batchedUnlessShared(b));
    dropTransposeOfBlocks(matmul, result.warnings);
    if (bDType)
      result.warnings.emplace_back("--b-dtype has no effect, as blocks hold their scales");
    result.title += fmt::format(", {} weights", format.name);
  }

  [[nodiscard]] Case describe(const DeviceCaps& /*caps*/) const {
    if (!bits && (blockSize || zeroPoints))
      failInvalid("--block-size and --zero-points need --bits");
    if (bits && settings.blockFormat)
      failInvalid("--bits is given with --format; expected only one of them");
    Case result = describeWithoutB("matmul", dtype);
    auto& matmul = std::get<Matmul>(result.problem);
    if (bits) {
      addCodes(result, matmul, *bits);
    } else if (settings.blockFormat) {
      addBlocks(result, matmul, formatOf(*settings.blockFormat));
    } else {
      addDenseB(result, matmul);
    }
    if (settings.precision.int8Inputs) result.title += ", int8 inputs";
    return result;
  }

  std::optional<std::int64_t> bits, blockSize;
  bool zeroPoints = false;
};

struct IntegerSketch : MatrixSketch {
  void addOptions(const Command& command) {
    addShapes(command);
    dtype = DType::i8;
    command.option("--dtype", "i8|u8", "The operands' type (default i8)",
                   into(dtype, parseByteDType));
    command.option("--b-dtype", "i8|u8", "B's, if it differs", into(bDType, parseByteDType));
    command.flag("--a-zero-point", has.aZeroPoint, "A has a zero point");
    command.flag("--b-zero-point", has.bZeroPoint, "B has a zero point");
    command.flag("--a-scale", has.aScale, "A has a scale, so the result is floats");
    command.flag("--b-scale", has.bScale, "B has a scale, so the result is floats");
    command.flag("--per-row", perRow, "A has its zero point and its scale for each row");
    command.flag("--per-column", perColumn, "B has its zero point and its scale for each column");
    addIntegerSettings(command, settings, given);
  }

  [[nodiscard]] Case describe(const DeviceCaps& /*caps*/) const {
    Case result = describeWithoutB("matmul-integer", DType::f32);
    auto& matmul = std::get<Matmul>(result.problem);
    addDenseB(result, matmul);
    const auto add = [&](Slot slot, DType type, const Size& values) {
      return has[slot] ? std::optional(addOperand(result, slot, type, {values})) : std::nullopt;
    };
    const Size rows = perRow ? m() : Size(1);
    const Size columns = perColumn ? n() : Size(1);
    matmul.integer = {add(Slot::aZeroPoint, matmul.a.dtype, rows),
                      add(Slot::bZeroPoint, matmul.b.dtype, columns),
                      add(Slot::aScale, DType::f32, rows), add(Slot::bScale, DType::f32, columns)};
    if (has.aZeroPoint || has.bZeroPoint) result.title += ", zero points";
    if (has.aScale || has.bScale) result.title += ", scales";
    if (perRow && !has.aZeroPoint && !has.aScale)
      result.warnings.emplace_back("--per-row has no effect, as A has no zero point or scale");
    if (perColumn && !has.bZeroPoint && !has.bScale)
      result.warnings.emplace_back("--per-column has no effect, as B has no zero point or scale");
    return result;
  }

  bool perRow = false, perColumn = false;
};

}  // namespace

void addMatmul(const Command& command, Sketch& sketch) { addSketch<MatmulSketch>(command, sketch); }

void addIntegerMatmul(const Command& command, Sketch& sketch) {
  addSketch<IntegerSketch>(command, sketch);
}

}  // namespace wgemm::cli::sketching

#include "file_operands.h"

#include "api/one_call.h"
#include "format/format.h"
#include "options/settings.h"
#include "problem/declaration.h"
#include "support/names.h"

namespace wgemm::cli {
namespace {

Role roleOfB(const Matmul* matmul) {
  if (matmul == nullptr) return Role::values;
  return matmul->quantization || matmul->blockFormat ? Role::codes : Role::weights;
}

/// `earlier` has a and b by the time that their zero points are asked for.
Role roleOf(Slot slot, const Matmul* matmul, bool isInteger, const Operands<HostTensor>& earlier) {
  const auto like = [](const HostTensor& owner) {
    return owner.dtype == DType::i8 ? Role::int8s : Role::uint8s;
  };
  switch (slot) {
    case Slot::a:
      return isInteger ? Role::bytes : Role::values;
    case Slot::b:
      return isInteger ? Role::bytes : roleOfB(matmul);
    case Slot::aZeroPoint:
      return like(earlier.a);
    case Slot::bZeroPoint:
      return like(earlier.b);
    case Slot::zeroPoints:
      return Role::zeroPoints;
    case Slot::mask:
      return Role::mask;
    case Slot::kvLengths:
      return Role::lengths;
    default:
      return Role::values;
  }
}

/// The planner checks K too, but in bytes, which the user of a GGUF file has never seen.
void checkRowsOfBlocks(const ArrayFile& b, const Format& format, const Shape& a, bool transA) {
  if (a.empty()) return;
  const std::int64_t k = a.end()[transA && a.size() > 1 ? -2 : -1];
  const std::int64_t weights = b.stored().shape.back() / format.blockBytes * format.blockSize;
  if (k == weights) return;
  failInvalid("a.shape is {}, so K is {}; expected {}, the weights in a row of {}", a, k, weights,
              b.operand());
}

/// A GGUF tensor says for itself how it lies.
void adoptGgufLayout(Matmul& matmul, const ArrayFile& b, const Shape& a,
                     std::vector<std::string>& warnings) {
  const std::optional<BlockFormat> blocks = b.stored().blockFormat;
  if (!blocks) {
    if (!matmul.quantization && !matmul.blockFormat && std::exchange(matmul.transB, true))
      warnings.emplace_back("--trans-b has no effect, as a GGUF tensor is always N rows of K");
    return;
  }
  const Format& format = formatOf(*blocks);
  if (matmul.quantization) {
    failInvalid("{} holds {} blocks, with their own scales; expected neither --bits nor --scales",
                b.operand(), format.name);
  }
  if (matmul.blockFormat && matmul.blockFormat != blocks) {
    failInvalid("--format is {}; expected {} or none, as that is what {} holds",
                nameOf(*matmul.blockFormat), format.name, b.operand());
  }
  matmul.blockFormat = blocks;
  checkRowsOfBlocks(b, format, a, matmul.transA);
}

}  // namespace

FileOperands::FileOperands(const Operands<std::optional<std::string>>& names, AnyProblem settings,
                           bool isInteger) {
  auto* matmul = std::get_if<Matmul>(&settings);
  for (const Slot slot : kTensorSlots) {
    const auto& name = names[slot];
    if (!name) continue;
    const ArrayFile file(*name, roleOf(slot, matmul, isInteger, described));
    described[slot] = file.describe();
    files.emplace(slot, file);
  }
  if (matmul != nullptr) {
    const ArrayFile& b = files.at(Slot::b);
    if (b.stored().isGguf) adoptGgufLayout(*matmul, b, described.a.shape, warnings);
    dropTransposeOfBlocks(*matmul, warnings);
  }
  if (auto* conv = std::get_if<ConvTranspose>(&settings))
    fitToRank(*conv, described.a.shape.size());
  // The result is written as float32, so rounding it to bf16 unasked would only lose accuracy.
  if ((described.a.present ? described.a : described.q).dtype == DType::bf16)
    std::visit([](auto& op) { op.out.dtype = op.out.dtype.value_or(DType::f32); }, settings);
  problem = describeOperands(settings, described);
}

}  // namespace wgemm::cli

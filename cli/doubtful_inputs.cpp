#include "doubtful_inputs.h"

#include <fmt/ranges.h>

#include "host/view.h"

namespace wgemm::cli {
namespace {

bool holdsZerosAndOnes(const host::View& mask) {
  std::int64_t ones = 0;
  const std::int64_t count = mask.count();
  for (std::int64_t i = 0; i < count; ++i) {
    const double value = mask.at(i);
    if (value != 0 && value != 1) return false;
    if (value == 1) ++ones;
  }
  return ones > 0 && ones < count;
}

}  // namespace

std::vector<std::string> doubtfulShapes(const Operands<HostTensor>& operands) {
  const Shape& mask = operands.mask.shape;
  const Shape& q = operands.q.shape;
  // Tokenizers give [B, SKV] and some models [B, SQ, SKV], but NumPy matches axes from the last.
  const bool isShort = mask.size() == 2 || mask.size() == 3;
  if (!isShort || q.size() != 4 || q[0] == 1 || mask[0] != q[0]) return {};
  return {fmt::format(
      "--mask is {}, so its first axis counts the {}; for the batch, save it as [{}, 1, {}, {}]",
      mask, mask.size() == 2 ? "queries" : "heads", mask[0], mask.size() == 2 ? 1 : mask[1],
      mask.back())};
}

std::vector<std::string> doubtfulValues(const Operands<HostTensor>& operands) {
  std::vector<std::string> warnings;
  if (operands.mask.present && operands.mask.dtype != DType::u8 &&
      holdsZerosAndOnes({"mask", operands.mask})) {
    warnings.emplace_back(
        "--mask holds floats that are 0 or 1, which are added to the scores; to hide keys, save it "
        "as bool");
  }
  if (!operands.kvLengths.present) return warnings;
  const host::View lengths("kvLengths", operands.kvLengths);
  const std::int64_t keys = operands.k.shape[2];
  for (std::int64_t entry = 0; entry < lengths.count(); ++entry) {
    const auto length = static_cast<std::int64_t>(lengths.at(entry));
    if (length >= 0 && length <= keys) continue;
    warnings.push_back(fmt::format("--kv-lengths is outside 0 to {} at entry {}, and counts as {}",
                                   keys, entry, length < 0 ? 0 : keys));
    break;
  }
  return warnings;
}

}  // namespace wgemm::cli

#include "files/npy.h"

#include <charconv>

#include "files/encoding.h"
#include "support/fail.h"

namespace wgemm::cli {
namespace {

/// Reads the Python dictionary in a header. Only its shape nests, and only one level deep.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool accept(std::string_view token) {
    skipSpace();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) failExpecting(token);
  }

  /// Reads items up to `close`. The last may have a comma after it, as the others do.
  template <class ReadItem>
  void items(std::string_view close, const ReadItem& readItem) {
    while (!accept(close)) {
      readItem();
      if (!accept(",")) {
        expect(close);
        return;
      }
    }
  }

  std::string_view string() {
    const std::string_view quote = accept("\"") ? "\"" : "'";
    if (quote == "'") expect(quote);
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(text.size());
    expect(quote);
    return text;
  }

  bool boolean() {
    if (accept("True")) return true;
    if (!accept("False")) failExpecting("True or False");
    return false;
  }

  std::int64_t size() {
    skipSpace();
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc() || value < 0) failExpecting("a size from 0 to 2^63");
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    accept("L");  // Python 2 marked its long integers.
    return value;
  }

 private:
  void skipSpace() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  [[noreturn]] void failExpecting(std::string_view what) const {
    failInvalid("its header is damaged: expected {} at {:?}", what, rest_.substr(0, 20));
  }

  std::string_view rest_;
};

void readDescr(Scanner& scanner, StoredArray& stored) {
  if (scanner.accept("[")) failInvalid("it holds records; expected plain real numbers");
  const std::string_view descr = scanner.string();
  stored.bigEndian = descr.starts_with('>');
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  if (code.starts_with('c')) failInvalid("it holds complex numbers; expected real ones");
  if (code.starts_with('O')) failInvalid("it holds pickled Python objects; expected numbers");
  if (code == "f12" || code == "f16")
    failInvalid("it holds long doubles; expected float64 at most");
  // NumPy has no code for bfloat16, so JAX and MLX save it as two bytes without a type.
  if (code == "V2") {
    stored.type = {Number::brainFloat, 2};
    return;
  }

  constexpr std::array<std::pair<char, Number>, 4> kLetters{{{'f', Number::ieeeFloat},
                                                             {'i', Number::signedInteger},
                                                             {'u', Number::unsignedInteger},
                                                             {'b', Number::boolean}}};
  for (const auto& [letter, number] : kLetters) {
    for (const int bytes : {1, 2, 4, 8}) {
      stored.type = {number, bytes};
      if (code == fmt::format("{}{}", letter, bytes) && code != "f1") return;
    }
  }
  failInvalid("its type is {:?}; expected float16, float32, float64, an integer or bool",
              descr.substr(0, 20));
}

StoredArray parseDictionary(std::string_view text) {
  StoredArray stored;
  bool hasType = false;
  bool hasOrder = false;
  bool hasShape = false;
  Scanner scanner(text);
  scanner.expect("{");
  scanner.items("}", [&] {
    const std::string_view key = scanner.string();
    scanner.expect(":");
    if (key == "descr" && !std::exchange(hasType, true)) {
      readDescr(scanner, stored);
    } else if (key == "fortran_order" && !std::exchange(hasOrder, true)) {
      stored.fortranOrder = scanner.boolean();
    } else if (key == "shape" && !std::exchange(hasShape, true)) {
      scanner.expect("(");
      scanner.items(")", [&] { stored.shape.push_back(scanner.size()); });
    } else {
      failInvalid("its header is damaged: the key {:?} is unknown or repeated", key.substr(0, 20));
    }
  });
  if (!hasType || !hasOrder || !hasShape) {
    failInvalid("its header is damaged: expected descr, fortran_order and shape");
  }
  return stored;
}

void checkNpyMagic(std::string_view text) {
  if (!text.empty() && kNpyMagic.starts_with(text.substr(0, kNpyMagic.size()))) return;
  refuseLookalike(text, "a .npy file");
  failInvalid("it is not a .npy file");
}

}  // namespace

StoredArray parseNpyHeader(std::span<const std::byte> head, std::int64_t fileBytes) {
  const auto need = [&](std::uint64_t bytes) {
    if (head.size() < bytes) failInvalid("it is cut short, inside its header");
  };
  checkNpyMagic(asText(head));
  need(kNpyMagic.size() + 2);
  const int version = std::to_integer<int>(head[kNpyMagic.size()]);
  if (version < 1 || version > 3) failInvalid("its format version is {}; expected 1 to 3", version);

  const std::size_t lengthBytes = version == 1 ? 2 : 4;
  const std::size_t start = kNpyMagic.size() + 2 + lengthBytes;
  need(start);
  const std::uint64_t end = start + readUnsigned(head.subspan(start - lengthBytes, lengthBytes));
  if (end > kMaxNpyHeaderBytes) {
    failInvalid("its header claims {} bytes; the limit is {}", end, kMaxNpyHeaderBytes);
  }
  need(end);

  StoredArray stored = parseDictionary(asText(head.subspan(start, end - start)));
  stored.dataOffset = static_cast<std::int64_t>(end);
  stored.checkFits(fileBytes);
  return stored;
}

std::string npyHeader(const HostArray& array) {
  constexpr std::array kDescrs{"<f4", "<f2", "|u1", "<i4", "<V2", "|i1"};
  static_assert(kDescrs.size() == kDTypeNames.size());
  constexpr std::size_t kAlignment = 64;
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 kDescrs[static_cast<std::size_t>(array.dtype)],
                                 fmt::join(array.shape, ", "), array.shape.size() == 1 ? "," : "");
  text.append(kAlignment - 1 - (kNpyMagic.size() + 4 + text.size()) % kAlignment, ' ');
  text += '\n';
  const std::string versionAndLength{1, 0, static_cast<char>(text.size() % 256),
                                     static_cast<char>(text.size() / 256)};
  return std::string(kNpyMagic) + versionAndLength + text;
}

}  // namespace wgemm::cli

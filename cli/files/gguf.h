// The GGUF format, versions 2 and 3: metadata, a list of tensors, and then all the data.
#pragma once

#include <istream>

#include "files/stored_array.h"

namespace wgemm::cli {

inline constexpr std::string_view kGgufMagic = "GGUF";

struct GgufTensor {
  /// Throws if wgemm cannot read its type.
  [[nodiscard]] StoredArray stored() const;

  std::string name;
  Shape shape{};  ///< In weights and in NumPy's order, which is the reverse of the file's.
  std::uint32_t type = 0;
  std::int64_t dataOffset = 0;  ///< From the start of the file.
};

struct GgufHeader {
  std::vector<GgufTensor> tensors{};
  std::uint64_t parts = 1;  ///< The files into which the model is split.
};

/// Reads no further than the header, and allocates only for what the file really holds. Throws
/// unless all tensors lie inside the file; of one whose type is unsupported, only the start must.
GgufHeader parseGgufHeader(std::istream& file, std::int64_t fileBytes);

}  // namespace wgemm::cli

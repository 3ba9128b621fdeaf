// Reads the elements of a host tensor, once its sizes and strides are known to stay in its data.
#pragma once

#include <numeric>
#include <string_view>

#include "format/format.h"
#include "wgemm/host.h"

namespace wgemm::host {

/// The largest size of an axis. The product of two such still fits in 64 bits.
inline constexpr std::int64_t kMaxSize = std::int64_t{1} << 31;

class View {
 public:
  /// Throws if the tensor is absent, or reaches past the end of its data.
  View(std::string_view operand, const HostTensor& tensor);

  /// By its distance in elements from the first.
  [[nodiscard]] double at(std::int64_t offset) const { return format_->decode(data_, offset); }
  /// For an operand of bytes that hold `format`: element `index` of the block at byte `offset`.
  [[nodiscard]] double decode(const Format& format, std::int64_t offset, std::int64_t index) const {
    return format.decode(data_ + offset, index);
  }
  /// For bytes that are contiguous blocks of `format`: weight `index` of the row at byte `offset`.
  [[nodiscard]] Weight weight(const Format& format, std::int64_t offset, std::int64_t index) const {
    return format.layout->decode(data_ + offset + index / format.blockSize * format.blockBytes,
                                 static_cast<int>(index % format.blockSize));
  }
  /// By its position in row-major order.
  [[nodiscard]] double element(std::int64_t position) const { return at(offsetOf(position)); }
  [[nodiscard]] std::int64_t offsetOf(std::int64_t position) const;
  /// By its indices on the first axes; those on the others are 0.
  [[nodiscard]] std::int64_t offsetAt(std::initializer_list<std::int64_t> index) const {
    return std::inner_product(index.begin(), index.end(), strides.begin(), std::int64_t{0});
  }
  [[nodiscard]] std::int64_t offsetAt(const Shape& index) const {
    return std::inner_product(index.begin(), index.end(), strides.begin(), std::int64_t{0});
  }
  [[nodiscard]] std::int64_t count() const;

  /// NumPy's broadcasting: axes are matched from the last, and those of size 1 get a stride of 0.
  void broadcastTo(const Shape& target);

  void expectFloats() const;
  void expectRank(std::size_t rank) const;
  /// For a tensor that may be flat, or have any other shape with as many elements as `expected`.
  void expectCountOf(const Shape& expected) const;
  [[noreturn]] void failShape(const Shape& expected) const;

  std::string_view name;
  DType dtype;
  Shape shape;
  Shape strides;

 private:
  const std::byte* data_;
  const Format* format_ = nullptr;
};

}  // namespace wgemm::host

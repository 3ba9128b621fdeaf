// One run of a corpus case, laid out in poisoned buffers: see tests/corpus/README.md.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "runtime/gpu.h"

namespace wgemm::test {

class Scene {
 public:
  /// `margin` is the poison, in bytes, at both ends of every buffer. Without any, the scratch is
  /// tight too: it is what `scratchBytes()` reports before any size is known.
  Scene(const Context& context, AnyProblem problem, nlohmann::json run, std::int64_t margin);

  /// Poisons the output afresh, packs b if it is constant, and binds.
  [[nodiscard]] BoundOp bind(const Op& op, bool resizable = false) const;

  /// Reads the output's buffer back, and adds a test failure for whatever is wrong in it.
  void check(bool exact, std::int64_t samples) const;

 private:
  struct Operand {
    /// Calls `visit(index, byte offset in the buffer)` in row-major order.
    template <class Visit>
    void forEach(const Visit& visit) const;
    [[nodiscard]] std::int64_t end(const Shape& sizes) const;
    [[nodiscard]] HostTensor in(const std::vector<std::byte>& bytes) const;

    DType dtype;
    Shape shape, capacity, strides;
    std::int64_t offset;
    std::string buffer;
  };
  struct Memory {
    std::vector<std::byte> bytes;
    gpu::Buffer buffer;
  };

  void place(Slot slot, const Tensor& tensor, std::int64_t margin);
  /// K and V keep their poison past `lengths`, unless it is empty.
  void fill(Slot slot, const Shape& lengths = {});
  /// Returns each batch entry's count of keys, or nothing without `kvLengths`.
  [[nodiscard]] Shape kvLengths() const;
  [[nodiscard]] nlohmann::json given(Slot slot) const;

  gpu::Gpu gpu_;
  AnyProblem problem_;
  nlohmann::json run_;
  bool isTight_;
  std::map<Slot, Operand> operands_;
  std::map<std::string, Memory> memory_;
};

}  // namespace wgemm::test

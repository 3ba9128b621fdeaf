// Devices and problems from a fuzzer's bytes. Most are valid, so that the planner gets to its
// work, and any number may be absurd.
#pragma once

#include <string_view>

#include "wgemm/plan.h"

namespace wgemm::fuzz {

/// Past the end of the input every choice is the plainest one.
class Draw {
 public:
  explicit Draw(std::string_view input) : rest_(input) {}

  std::int64_t byte();
  bool flag() { return byte() % 2 == 1; }
  bool rarely() { return byte() >= 248; }
  /// `usual`, or rarely any number at all.
  std::int64_t mostly(std::int64_t usual);
  std::int64_t oneOf(std::initializer_list<std::int64_t> usual);
  /// Small, or at or beside a power of two.
  std::int64_t size();

  DeviceCaps caps();
  Options options(const AnyProblem& problem);
  AnyProblem problem();

 private:
  Dim dim();
  /// One of `usual`, or rarely any float at all.
  float number(std::initializer_list<float> usual);
  DType floatType() { return flag() ? DType::f16 : DType::f32; }
  std::vector<Dim> strides(const std::vector<Dim>& shape);
  Tensor tensor(DType dtype, std::vector<Dim> shape);
  template <class Operation>
  void finish(Operation& operation, const Dim& columns, const std::vector<Dim>& addendShape);
  Matmul matmul();
  Conv2d conv2d();
  Attention attention();

  std::string_view rest_;
};

}  // namespace wgemm::fuzz

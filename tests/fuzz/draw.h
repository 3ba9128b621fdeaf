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
  DType floatType();
  DType byteType() { return flag() ? DType::u8 : DType::i8; }
  std::vector<Dim> strides(const std::vector<Dim>& shape);
  Tensor tensor(DType dtype, std::vector<Dim> shape);
  template <class Operation>
  void finish(Operation& operation, const Dim& columns, const std::vector<Dim>& addendShape);
  void addCodes(Matmul& matmul, const Dim& n, const Dim& k);
  /// `b` is the shape that dense weights would have.
  void addBlocks(Matmul& matmul, std::vector<Dim> b, const Dim& n, const Dim& k,
                 BlockFormat format);
  /// A zero point or a scale that runs along `axis` of the output, which counts from the last.
  std::optional<Tensor> along(DType dtype, std::vector<Dim> out, int axis);
  void makeInteger(Matmul& matmul, const std::vector<Dim>& out);
  Matmul matmul();
  Conv2d conv2d();
  /// The same tensors and settings, as any kind of convolution.
  AnyProblem convolution();
  Attention attention();

  std::string_view rest_;
};

}  // namespace wgemm::fuzz

// The model's weights and the photograph, as floats.
#pragma once

#include <wgemm/problem.h>

#include <map>
#include <string>
#include <vector>

struct Weights {
  wgemm::Shape shape;
  std::vector<float> values;
};

/// The f32 tensors of a safetensors file.
class Model {
 public:
  explicit Model(const std::string& path);

  [[nodiscard]] bool has(const std::string& name) const { return tensors_.contains(name); }
  [[nodiscard]] const Weights& operator[](const std::string& name) const;

  /// The filter and the bias that do the work of a convolution followed by a batch norm.
  [[nodiscard]] std::pair<Weights, Weights> folded(const std::string& conv,
                                                   const std::string& norm) const;

 private:
  std::map<std::string, Weights> tensors_;
};

inline constexpr int kSide = 224;

/// The central square at kSide pixels, as HWC, normalized as ImageNet models expect.
std::vector<float> readPhotograph(const std::string& path);

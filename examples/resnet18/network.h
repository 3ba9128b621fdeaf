// ResNet-18 on wgemm.
#pragma once

#include "engine.h"
#include "inputs.h"

class Network {
 public:
  /// Compiles and binds every layer, for `images` of kSide x kSide x 3.
  Network(const wgemm::Context& context, const Model& model, wgemm::DType dtype,
          std::span<const float> images);

  /// Runs all the layers in one compute pass, `times` over, and returns 1000 logits for each image.
  [[nodiscard]] std::vector<float> run(int times = 1) const;

 private:
  struct Activations {
    WGPUBuffer buffer;
    wgemm::Shape shape;
  };

  [[nodiscard]] wgemm::Tensor tensor(const wgemm::Shape& shape) const {
    return {.dtype = dtype_, .shape = {shape.begin(), shape.end()}};
  }
  Activations add(const wgemm::Problem& problem, const Activations& input, const Weights& weights,
                  const Weights& bias, const Activations* residual = nullptr);
  Activations conv(const Activations& input, const std::string& name, const std::string& norm,
                   std::int64_t stride, wgemm::Activation activation,
                   const Activations* residual = nullptr);
  Activations block(const Activations& input, const std::string& name);
  Activations pool(const char* entry, const Activations& input, const wgemm::Shape& shape);

  wgemm::Context context_;
  const Model* model_;
  wgemm::DType dtype_;
  Engine engine_;
  std::vector<Step> steps_;
  WGPUBuffer logits_;
};

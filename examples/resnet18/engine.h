// The plain WebGPU that an engine has already: buffers, a pass, a shader of its own, a read-back.
#pragma once

#include <wgemm/wgemm.h>

#include <functional>
#include <span>
#include <string>
#include <vector>

using Step = std::function<void(WGPUComputePassEncoder)>;

/// Never frees what it creates, as the program runs one network and ends.
class Engine {
 public:
  Engine(const wgemm::Context& context, wgemm::DType dtype);

  [[nodiscard]] WGPUBuffer allocate(std::int64_t bytes) const;
  /// Converts the values to the engine's type.
  [[nodiscard]] WGPUBuffer upload(std::span<const float> values) const;
  /// A dispatch of one entry point of pooling.wgsl.
  [[nodiscard]] Step pool(const char* entry, WGPUBuffer input, WGPUBuffer output,
                          std::int64_t quads, std::int64_t batch) const;

  /// Records the steps into one compute pass, and submits it.
  void submit(const std::vector<Step>& steps) const;
  /// Waits for a buffer of f32.
  [[nodiscard]] std::vector<float> read(WGPUBuffer buffer) const;

 private:
  void submitCommands(const std::function<void(WGPUCommandEncoder)>& record) const;

  WGPUInstance instance_;
  WGPUDevice device_;
  WGPUQueue queue_;
  wgemm::DType dtype_;
};

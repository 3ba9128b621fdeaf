// The names that the manual's C++ examples take for granted.
#pragma once

#include <gtest/gtest.h>

#include "runtime/adapters.h"
#include "wgemm/wgemm.h"

class Example : public testing::Test {
 protected:
  /// Submits what the example records. An error, wgemm's or WebGPU's, is thrown.
  void run(const wgemm::gpu::Record& example) const {
    gpu.submit(example);
    gpu.wait();
  }

  wgemm::gpu::OpenDevice opened = wgemm::gpu::openDevice({});
  WGPUInstance instance = opened.instance;
  WGPUAdapter adapter = opened.adapter;
  WGPUDevice device = opened.device;
  wgemm::Context context{instance, device, adapter};
  wgemm::gpu::Gpu gpu{context};

  std::int64_t tokens = 3;
  wgemm::gpu::Buffer x = gpu.createBuffer(1 << 20), y = gpu.createBuffer(1 << 20);
  wgemm::gpu::Buffer weightBuffer = gpu.createBuffer(1 << 25);
};

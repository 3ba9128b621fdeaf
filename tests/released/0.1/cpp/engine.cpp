// Compile, bind and encode, on the caller's own device, buffers and pass.
#include <thread>

#include "check.h"
#include "gpu.h"

namespace client {
namespace {

using namespace wgemm;

void checkPackedWeights(Gpu& gpu, const Context& context) {
  const Op op = context.compile(Matmul{.a = {.shape = {upTo(4), 3}},
                                       .b = {.shape = {3, 2}},
                                       .constantB = true,
                                       .epilogue = {.bias = Tensor{.shape = {2}}}},
                                {.kernel = "naive"});
  PackedWeights weights;
  WGPUBuffer source = gpu.upload({1, 0, 0, 1, 1, 1});
  gpu.submitPass([&](WGPUComputePassEncoder pass) { weights = op.pack(pass, {source}); });
  const BufferView view = weights;
  CHECK(view.buffer != nullptr && view.packing == op.planner().packing());

  WGPUBuffer out = gpu.upload({0, 0, 0, 0, -1});
  const BoundOp bound = op.bind({.a = {.buffer = gpu.upload({1, 2, 3, 4, 5, 6}), .shape = {2, 3}},
                                 .b = weights,
                                 .bias = {gpu.upload({100, 200})},
                                 .out = {out}});
  CHECK(bound.outShape() == Shape{2, 2} && bound.outDType() == DType::f32);
  CHECK(bound.kernel().starts_with("naive"));
  gpu.submitPass([&](WGPUComputePassEncoder pass) { bound.encode(pass); });
  CHECK(gpu.read(out) == Floats{104, 205, 110, 211, -1});
}

void checkLayouts(Gpu& gpu, const Context& context) {
  const Problem problem = Matmul{.a = {.shape = {2, 2}, .strides = {upTo(8), 1}, .alignment = 4},
                                 .b = {.shape = {2, 2}},
                                 .epilogue = {.addend = Tensor{.shape = {2, 2},
                                                               .strides = {3, 1},
                                                               .alignment = 4,
                                                               .sharesOutputBuffer = true}},
                                 .out = {.strides = {3, 1}, .alignment = 4}};
  const PendingOp pending = context.compileAsync(problem);
  while (!pending.ready()) std::this_thread::yield();

  WGPUBuffer out = gpu.upload({-1, 100, 200, -1, 300, 400});
  const BoundOp bound = pending.get().bind(
      {.a = {.buffer = gpu.upload({9, 1, 2, 9, 9, 3, 4}), .offset = 4, .strides = {4, 1}},
       .b = {gpu.upload({1, 2, 3, 4})},
       .addend = {out, 4},
       .out = {out, 4}});
  gpu.submitPass([&](WGPUComputePassEncoder pass) { bound.encode(pass); });
  CHECK(gpu.read(out) == Floats{-1, 107, 210, -1, 315, 422});
}

void checkScratch(Gpu& gpu, const Context& context) {
  const Matmul problem{.a = {.shape = {1, 256}}, .b = {.shape = {256, 2}}};
  const Op op = context.compileAsync(problem, {.kernel = "gemv:split=2"}).get();
  WGPUBuffer out = gpu.upload({0, 0});
  Operands<BufferView> operands{
      .a = {gpu.upload(Floats(256, 1))}, .b = {gpu.upload(Floats(512, 2))}, .out = {out}};
  CHECK(op.scratchBytes(operands) > 0 && op.scratchBytes() >= op.scratchBytes(operands));
  operands.scratch = {gpu.upload(Floats(static_cast<std::size_t>(op.scratchBytes() + 3) / 4))};

  const BoundOp bound = op.bind(operands);
  // The last index is past the end, which encodes nothing.
  for (std::size_t dispatch = 0; dispatch <= bound.dispatchCount(); ++dispatch) {
    gpu.submitPass([&](WGPUComputePassEncoder pass) { bound.encode(pass, dispatch); });
  }
  CHECK(gpu.read(out) == Floats{512, 512});
}

}  // namespace

void checkEngine(WGPUInstance instance) {
  Gpu gpu(instance);
  const wgemm::Context context(instance, gpu.device, gpu.adapter);
  CHECK(context.instance() == instance && context.device() == gpu.device);
  CHECK(wgemm::Context(instance, gpu.device).caps().shaderF16 == context.caps().shaderF16);

  // Tuning tables are keyed by this name.
  WGPUAdapterInfo info{};
  wgpuAdapterGetInfo(gpu.adapter, &info);
  CHECK(context.caps().description == std::string(info.device.data, info.device.length));
  wgpuAdapterInfoFreeMembers(info);

  checkPackedWeights(gpu, context);
  checkLayouts(gpu, context);
  checkScratch(gpu, context);
}

}  // namespace client

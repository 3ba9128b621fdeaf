#include "network.h"

#include <numeric>

using wgemm::Activation;

Network::Network(const wgemm::Context& context, const Model& model, wgemm::DType dtype,
                 std::span<const float> images)
    : context_(context), model_(&model), dtype_(dtype), engine_(context, dtype) {
  const std::int64_t batch = std::ssize(images) / kSide / kSide / 3;
  Activations x{engine_.upload(images), {batch, kSide, kSide, 3}};
  x = conv(x, "conv1", "bn1", 2, Activation::relu);
  x = pool("max_pool", x, {batch, 56, 56, 64});
  for (const std::string layer : {"layer1", "layer2", "layer3", "layer4"}) {
    x = block(block(x, layer + ".0."), layer + ".1.");
  }
  x = pool("average_pool", x, {batch, 512});

  const Weights& weights = model["fc.weight"];
  const Weights& bias = model["fc.bias"];
  const wgemm::Matmul classify{.a = tensor(x.shape),
                               .b = tensor(weights.shape),
                               .transB = true,
                               .constantB = true,
                               .epilogue = {.bias = tensor(bias.shape)},
                               .out = {.dtype = wgemm::DType::f32}};
  logits_ = add(classify, x, weights, bias).buffer;
}

Network::Activations Network::block(const Activations& input, const std::string& name) {
  const bool shrinks = model_->has(name + "downsample.0.weight");
  const Activations skip =
      shrinks ? conv(input, name + "downsample.0", name + "downsample.1", 2, Activation::none)
              : input;
  const Activations x =
      conv(input, name + "conv1", name + "bn1", shrinks ? 2 : 1, Activation::relu);
  return conv(x, name + "conv2", name + "bn2", 1, Activation::relu, &skip);
}

// The batch norm, the residual and the ReLU are all part of the one convolution.
Network::Activations Network::conv(const Activations& input, const std::string& name,
                                   const std::string& norm, std::int64_t stride,
                                   Activation activation, const Activations* residual) {
  const auto [filter, bias] = model_->folded(name, norm);
  const std::int64_t pad = filter.shape.at(2) / 2;
  wgemm::Conv2d problem{.a = tensor(input.shape),
                        .b = tensor(filter.shape),
                        .layout = wgemm::Layout::nhwc,
                        .filterLayout = wgemm::FilterLayout::oihw,  // Packing reorders it.
                        .stride = {stride, stride},
                        .pads = {pad, pad, pad, pad},
                        .constantB = true,
                        .epilogue = {.bias = tensor(bias.shape), .activation = activation}};
  if (residual != nullptr) problem.epilogue.addend = tensor(residual->shape);
  return add(problem, input, filter, bias, residual);
}

// Compile, pack, bind; all that is left for each run is to encode.
Network::Activations Network::add(const wgemm::Problem& problem, const Activations& input,
                                  const Weights& weights, const Weights& bias,
                                  const Activations* residual) {
  const wgemm::Op op = context_.compile(problem);

  WGPUBuffer plain = engine_.upload(weights.values);
  wgemm::PackedWeights packed;
  engine_.submit({[&](WGPUComputePassEncoder pass) { packed = op.pack(pass, {plain}); }});
  wgpuBufferRelease(plain);

  WGPUBuffer out = engine_.allocate(op.planner().plan().run.outBytes);
  const wgemm::BoundOp bound =
      op.bind({.a = {input.buffer},
               .b = packed,
               .bias = {engine_.upload(bias.values)},
               .addend = {residual != nullptr ? residual->buffer : nullptr},
               .out = {out}});
  steps_.emplace_back([bound](WGPUComputePassEncoder pass) { bound.encode(pass); });
  return {out, bound.outShape()};
}

Network::Activations Network::pool(const char* entry, const Activations& input,
                                   const wgemm::Shape& shape) {
  const std::int64_t count =
      std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
  WGPUBuffer out = engine_.allocate(count * wgemm::bytesOf(dtype_));
  steps_.push_back(engine_.pool(entry, input.buffer, out, count / shape[0] / 4, shape[0]));
  return {out, shape};
}

std::vector<float> Network::run(int times) const {
  for (int i = 0; i < times; ++i) engine_.submit(steps_);
  return engine_.read(logits_);
}

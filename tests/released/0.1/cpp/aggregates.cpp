// Every public aggregate, initialized by position and read by name. No value is its field's
// default, so a field that is inserted or moved fails here, and one that is appended does not.
#include <array>
#include <atomic>
#include <cstdint>

#include "check.h"

namespace client {
namespace {

using namespace wgemm;
using Pair = std::array<std::int64_t, 2>;
using Quad = std::array<std::int64_t, 4>;

void checkProblemFields() {
  const Tensor x{DType::f16, {2, 3}, {4, 1}, 16, true};
  CHECK(x.dtype == DType::f16 && x.shape == Dims{2, 3} && x.strides == Dims{4, 1});
  CHECK(x.alignment == 16 && x.sharesOutputBuffer);
  const Tensor y{DType::u8, {7}};

  const Output out{DType::f16, {8, 1}, 32};
  CHECK(out.dtype == DType::f16 && out.strides == Dims{8, 1} && out.alignment == 32);

  const Epilogue e{2, 3, x, y, Activation::clip, 4, 5, 7};
  CHECK(e.alpha == 2 && e.beta == 3 && e.bias.value().shape == x.shape);
  CHECK(e.addend.value().shape == y.shape && e.activation == Activation::clip);
  CHECK(e.slope == 4 && e.clipMin == 5 && e.clipMax == 7);

  const Precision precision{true, true};
  CHECK(precision.f16Inputs && precision.f16Sums && !Precision{true, false}.f16Sums);

  const Quantization q{8, 64, x, y};
  CHECK(q.bits == 8 && q.blockSize == 64 && q.scales.shape == x.shape);
  CHECK(q.zeroPoints.value().shape == y.shape);

  const Matmul m{x, y, true, true, true, q, e, out, precision};
  CHECK(m.a.shape == x.shape && m.b.shape == y.shape && m.transA && m.transB && m.constantB);
  CHECK(m.quantization.value().bits == 8 && m.epilogue.alpha == 2 && m.out.alignment == 32);
  CHECK(m.precision.f16Sums && Matmul{x, y, true}.transA && Matmul{x, y, false, true}.transB);

  const Conv2d c{
      x,    y, Layout::nhwc, FilterLayout::hwio, {2, 3}, {4, 5}, Padding::valid, {6, 7, 8, 9}, 10,
      true, e, out,          precision};
  CHECK(c.a.shape == x.shape && c.b.shape == y.shape && c.layout == Layout::nhwc);
  CHECK(c.filterLayout == FilterLayout::hwio && c.stride == Pair{2, 3} && c.dilation == Pair{4, 5});
  CHECK(c.padding == Padding::valid && c.pads == Quad{6, 7, 8, 9} && c.groups == 10);
  CHECK(c.constantB && c.epilogue.alpha == 2 && c.out.alignment == 32 && c.precision.f16Sums);
}

void checkDeviceFields() {
  const MatrixConfig config{DType::f32, DType::f16, 1, 2, 3};
  CHECK(config.input == DType::f32 && config.result == DType::f16);
  CHECK(config.m == 1 && config.n == 2 && config.k == 3 && config != MatrixConfig{});

  const Limits l{1, 2, 3, 4, 5, 6, 7, 8, 9};
  CHECK(l.maxBufferSize == 1 && l.maxStorageBufferBindingSize == 2);
  CHECK(l.maxStorageBuffersPerShaderStage == 3 && l.minStorageBufferOffsetAlignment == 4);
  CHECK(l.minUniformBufferOffsetAlignment == 5 && l.maxComputeWorkgroupStorageSize == 6);
  CHECK(l.maxComputeInvocationsPerWorkgroup == 7 && l.maxComputeWorkgroupSizeX == 8);
  CHECK(l.maxComputeWorkgroupsPerDimension == 9);

  const DeviceCaps c{"v", "a", "d", "i", true, true, true, 8, 16, true, std::vector{config}, l};
  CHECK(c.vendor == "v" && c.architecture == "a" && c.description == "d");
  CHECK(c.implementation == "i" && c.shaderF16 && c.subgroups && c.subgroupSizeControl);
  CHECK(c.subgroupMinSize == 8 && c.subgroupMaxSize == 16 && c.subgroupMatrix);
  CHECK(c.matrixConfigs.value().at(0) == config && c.limits.maxBufferSize == 1);
  CHECK(DeviceCaps{"", "", "", "", true}.shaderF16);
  CHECK(DeviceCaps{"", "", "", "", false, true}.subgroups);
}

void checkHostFields() {
  const HostArray x{DType::u8, {1}, {std::byte{7}}};
  CHECK(x.dtype == DType::u8 && x.shape == Shape{1} && x.data.at(0) == std::byte{7});
  const HostResult result{x, "k"};
  CHECK(result.shape == Shape{1} && result.kernel == "k");

  const QuantizeOptions o{8, 64, true, true, DType::f16};
  CHECK(o.bits == 8 && o.blockSize == 64 && o.zeroPoints && o.transposed);
  CHECK(o.scaleDType == DType::f16 && QuantizeOptions{8, 64, true}.zeroPoints);

  const QuantizedWeights w{x, {DType::f16, {2}, {}}, HostArray{DType::u8, {3}, {}}};
  CHECK(w.b.shape == Shape{1} && w.scales.shape == Shape{2});
  CHECK(w.zeroPoints.value().shape == Shape{3});

  const Verification v{1, 2, 3, 4.5, 5.5, 6, 7.5, 8.5};
  CHECK(v.checked == 1 && v.failures == 2 && v.inexact == 3 && v.maxError == 4.5 && !v.passed());
  CHECK(v.maxErrorOverBound == 5.5 && v.worstIndex == 6 && v.worstValue == 7.5);
  CHECK(v.worstReference == 8.5);
}

void checkPlanFields() {
  const Shader shader{"l", "s", {Access::read}, "n"};
  CHECK(shader.label == "l" && shader.source == "s" && shader.needs == "n");
  CHECK(shader.bindings.at(0) == Access::read);

  const Binding binding{Slot::bias, 1, 2};
  CHECK(binding.slot == Slot::bias && binding.offset == 1 && binding.size == 2);

  const Dispatch dispatch{1, 2, {binding}};
  CHECK(dispatch.shader == 1 && dispatch.workgroups == 2 && dispatch.bindings.at(0).size == 2);

  const Stage s{"k", {dispatch}, {3, 4}, 5, DType::f16, {6, 7}, 8};
  CHECK(s.kernel == "k" && s.dispatches.at(0).workgroups == 2 && s.scratchBytes == 5);
  CHECK(s.parameters == std::vector<std::uint32_t>{3, 4} && s.outDType == DType::f16);
  CHECK(s.outShape == Shape{6, 7} && s.outBytes == 8);

  const Plan plan{{shader}, s, {"r"}, {1, 2}};
  CHECK(plan.shaders.at(0).label == "l" && plan.pack.kernel == "k" && plan.run.kernel == "r");
  CHECK(plan.bufferBytes.b == 2);

  const Placement p{1, 2, false, 3, {4, 5}, {6, 7}, 8};
  CHECK(p.buffer == 1 && p.bufferBytes == 2 && !p.storageUsage && p.offset == 3);
  CHECK(p.shape == Shape{4, 5} && p.strides == Shape{6, 7} && p.packing == 8);

  const Failure failure{"n", "m"};
  CHECK(failure.needs == "n" && failure.message == "m");

  const Options options{"k", 1, false};
  CHECK(options.kernel == "k" && options.maxDispatchFlops == 1 && !options.shippedTuning);

  const Resources resources{1, 2, 3};
  CHECK(resources.threads == 1 && resources.sumsPerThread == 2 && resources.workgroupBytes == 3);

  const Verdict v{"k", true, true, 1.5, "r", resources};
  CHECK(v.kernel == "k" && v.applies && v.chosen && v.estimatedSeconds == 1.5 && v.reason == "r");
  CHECK(v.resources.threads == 1 && Verdict{"k", true}.applies);
}

void checkTuningFields() {
  const TuningEntry e{"a", "i", "f", "kind", {1, 2, 3, 4}, "k", 5.5, "d", 6.5};
  CHECK(e.adapter == "a" && e.implementation == "i" && e.features == "f" && e.kind == "kind");
  CHECK(e.sizes == Quad{1, 2, 3, 4} && e.kernel == "k" && e.seconds == 5.5);
  CHECK(e.defaultKernel == "d" && e.defaultSeconds == 6.5 && e != TuningEntry{});
  const TuningTable table{{e}};
  CHECK(table.entries.at(0) == e);

  const Trial trial{"k", 1.5, "e"};
  CHECK(trial.kernel == "k" && trial.seconds == 1.5 && trial.error == "e");

  const TuneProgress progress{trial, 0.5};
  CHECK(progress.leader.kernel == "k" && progress.fraction == 0.5);

  const std::atomic<bool> cancel = false;
  const TuneOptions o{1.5, {{2}}, "f", [](const Trial&, const TuneProgress&) {}, &cancel};
  CHECK(o.seconds == 1.5 && o.sizes.a.buffer == 2 && o.family == "f" && o.onTrial);
  CHECK(o.cancel == &cancel);

  const Tuned tuned{e, {trial}, 1.5, true};
  CHECK(tuned.entry == e && tuned.trials.at(0).error == "e" && tuned.flops == 1.5);
  CHECK(tuned.cancelled);
}

void checkMeasureFields() {
  const MeasureOptions o{{"k"}, {{1}}, 2.5, 3, 4};
  CHECK(o.options.kernel == "k" && o.sizes.a.buffer == 1 && o.seconds == 2.5);
  CHECK(o.samples == 3 && o.copies == 4);

  const Measurement m{"k", {1}, 2.5, true, 3.5, 4.5, {5}};
  CHECK(m.kernel == "k" && m.verification.checked == 1 && m.seconds == 2.5 && m.timestamps);
  CHECK(m.flops == 3.5 && m.bytes == 4.5 && m.resources.threads == 5);

  const Rung r{"n", "d", "k", "e", 1.5, 2.5, 3.5, 4.5, 5.5, {6}};
  CHECK(r.name == "n" && r.description == "d" && r.kernel == "k" && r.error == "e");
  CHECK(r.seconds == 1.5 && r.gigaflopsPerSecond == 2.5 && r.speedUp == 3.5);
  CHECK(r.shareOfPeak == 4.5 && r.shareOfBandwidth == 5.5 && r.resources.threads == 6);

  const Peaks p{1.5, 2.5, 3.5};
  CHECK(p.flopsPerSecond == 1.5 && p.matrixFlopsPerSecond == 2.5 && p.bytesPerSecond == 3.5);

  const std::atomic<bool> cancel = false;
  const SweepOptions s{1, {"r"}, 2.5, [](const Rung&, std::size_t, std::size_t) {}, &cancel};
  CHECK(s.size == 1 && s.rungs.at(0) == "r" && s.seconds == 2.5 && s.onRung && s.cancel == &cancel);

  const Sweep sweep{1, p, {r}, true};
  CHECK(sweep.size == 1 && sweep.peaks.bytesPerSecond == 3.5 && sweep.rungs.at(0).name == "n");
  CHECK(sweep.cancelled);
}

void checkRuntimeFields() {
  const BufferView v{WGPUBuffer{}, 1, {2, 3}, {4, 5}, 6};
  CHECK(v.buffer == nullptr && v.offset == 1 && v.shape == Shape{2, 3});
  CHECK(v.strides == Shape{4, 5} && v.packing == 6);

  const OpenOptions options{"a", true};
  CHECK(options.adapter == "a" && options.defaultLimits);

  WGPULimits limits{};
  limits.maxBufferSize = 1;
  const DeviceRequest request{{WGPUFeatureName_ShaderF16}, limits};
  CHECK(request.features.at(0) == WGPUFeatureName_ShaderF16 && request.limits.maxBufferSize == 1);
}

/// A caller who leaves a field out relies on these.
void checkDefaults() {
  const Matmul m;
  CHECK(m.a.dtype == DType::f32 && m.a.strides.empty() && m.a.alignment == 256);
  CHECK(!m.a.sharesOutputBuffer && !m.transA && !m.transB && !m.constantB && !m.quantization);
  CHECK(!m.out.dtype && m.out.alignment == 256 && !m.precision.f16Inputs && !m.precision.f16Sums);

  const Epilogue e;
  CHECK(e.alpha == 1 && e.beta == 1 && !e.bias && !e.addend && e.activation == Activation::none);
  CHECK(e.slope == 0.01F && e.clipMin == 0 && e.clipMax == 6);

  const Conv2d c;
  CHECK(c.layout == Layout::nchw && !c.filterLayout && c.stride == Pair{1, 1} && c.groups == 1);
  CHECK(c.dilation == Pair{1, 1} && c.padding == Padding::given && c.pads == Quad{});

  CHECK(Quantization{}.bits == 4 && Quantization{}.blockSize == 0 && !Quantization{}.zeroPoints);
  const QuantizeOptions q;
  CHECK(q.bits == 4 && q.blockSize == 32 && !q.zeroPoints && !q.transposed && !q.scaleDType);
  CHECK(Options{}.kernel.empty() && Options{}.maxDispatchFlops == 0 && Options{}.shippedTuning);
  CHECK(Placement{}.storageUsage && Placement{}.buffer == 0 && !OpenOptions{}.defaultLimits);

  const DeviceCaps caps;
  CHECK(!caps.shaderF16 && !caps.subgroups && !caps.subgroupMatrix && !caps.matrixConfigs);
  CHECK(caps.limits.maxBufferSize == 268435456);
  CHECK(caps.limits.maxStorageBufferBindingSize == 134217728);
  CHECK(caps.limits.maxComputeWorkgroupStorageSize == 16384);
}

}  // namespace

void checkAggregates() {
  checkProblemFields();
  checkDeviceFields();
  checkHostFields();
  checkPlanFields();
  checkTuningFields();
  checkMeasureFields();
  checkRuntimeFields();
  checkDefaults();
}

}  // namespace client

// The fields of each type that has a JSON form, listed once for the reader and the writer.
#pragma once

#include <array>
#include <concepts>
#include <string_view>
#include <type_traits>

#include "problem/declaration.h"
#include "wgemm/host.h"
#include "wgemm/plan.h"

namespace wgemm {

/// The values of "op", in the order of `AnyProblem`'s alternatives.
inline constexpr std::array<std::string_view, 5> kOpNames{"matmul", "conv2d", "attention", "conv1d",
                                                          "conv-transpose"};

/// `Type`, const or not.
template <class T, class Type>
concept Is = std::same_as<std::remove_const_t<T>, Type>;

/// Takes any field, to ask whether a type has them.
struct IgnoreField {
  void operator()(std::string_view /*name*/, const auto& /*value*/) const {}
};

template <class T>
concept Record = requires(T& value) { forEachField(value, IgnoreField{}); };

#define WGEMM_FIELD(name) visit(#name, self.name)

void forEachField(Is<Tensor> auto& self, auto&& visit) {
  WGEMM_FIELD(dtype);
  WGEMM_FIELD(shape);
  WGEMM_FIELD(strides);
  WGEMM_FIELD(alignment);
  WGEMM_FIELD(sharesOutputBuffer);
}

void forEachField(Is<Output> auto& self, auto&& visit) {
  WGEMM_FIELD(dtype);
  WGEMM_FIELD(strides);
  WGEMM_FIELD(alignment);
}

void forEachField(Is<Epilogue> auto& self, auto&& visit) {
  WGEMM_FIELD(alpha);
  WGEMM_FIELD(beta);
  WGEMM_FIELD(bias);
  WGEMM_FIELD(addend);
  WGEMM_FIELD(activation);
  WGEMM_FIELD(slope);
  WGEMM_FIELD(clipMin);
  WGEMM_FIELD(clipMax);
  WGEMM_FIELD(channelScale);
  WGEMM_FIELD(slopes);
  WGEMM_FIELD(multiplier);
  WGEMM_FIELD(residual);
  WGEMM_FIELD(inputActivation);
  WGEMM_FIELD(inputSlope);
}

void forEachField(Is<Precision> auto& self, auto&& visit) {
  WGEMM_FIELD(f16Inputs);
  WGEMM_FIELD(f16Sums);
  WGEMM_FIELD(int8Inputs);
  WGEMM_FIELD(splitF32);
  WGEMM_FIELD(winograd);
}

void forEachField(Is<Quantization> auto& self, auto&& visit) {
  WGEMM_FIELD(bits);
  WGEMM_FIELD(blockSize);
  WGEMM_FIELD(scales);
  WGEMM_FIELD(zeroPoints);
}

void forEachField(Is<IntegerQuantization> auto& self, auto&& visit) {
  WGEMM_FIELD(aZeroPoint);
  WGEMM_FIELD(bZeroPoint);
  WGEMM_FIELD(aScale);
  WGEMM_FIELD(bScale);
}

void forEachField(Is<Matmul> auto& self, auto&& visit) {
  WGEMM_FIELD(a);
  WGEMM_FIELD(b);
  WGEMM_FIELD(transA);
  WGEMM_FIELD(transB);
  WGEMM_FIELD(constantB);
  WGEMM_FIELD(quantization);
  WGEMM_FIELD(epilogue);
  WGEMM_FIELD(out);
  WGEMM_FIELD(precision);
  WGEMM_FIELD(blockFormat);
  WGEMM_FIELD(gated);
  WGEMM_FIELD(integer);
  WGEMM_FIELD(rowsPerBuffer);
}

void forEachConvolutionField(auto& self, auto&& visit) {
  WGEMM_FIELD(a);
  WGEMM_FIELD(b);
  WGEMM_FIELD(layout);
  WGEMM_FIELD(filterLayout);
  WGEMM_FIELD(stride);
  WGEMM_FIELD(dilation);
  WGEMM_FIELD(padding);
  WGEMM_FIELD(pads);
  WGEMM_FIELD(groups);
  WGEMM_FIELD(constantB);
  WGEMM_FIELD(epilogue);
  WGEMM_FIELD(out);
  WGEMM_FIELD(precision);
}

void forEachField(Is<Conv1d> auto& self, auto&& visit) { forEachConvolutionField(self, visit); }

void forEachField(Is<Conv2d> auto& self, auto&& visit) { forEachConvolutionField(self, visit); }

void forEachField(Is<ConvTranspose> auto& self, auto&& visit) {
  forEachConvolutionField(self, visit);
  WGEMM_FIELD(outputPadding);
}

void forEachField(Is<Attention> auto& self, auto&& visit) {
  WGEMM_FIELD(q);
  WGEMM_FIELD(k);
  WGEMM_FIELD(v);
  WGEMM_FIELD(scale);
  WGEMM_FIELD(causal);
  WGEMM_FIELD(queryOffset);
  WGEMM_FIELD(window);
  WGEMM_FIELD(mask);
  WGEMM_FIELD(softcap);
  WGEMM_FIELD(sinks);
  WGEMM_FIELD(kvLengths);
  WGEMM_FIELD(out);
  WGEMM_FIELD(precision);
}

void forEachField(Is<MatrixConfig> auto& self, auto&& visit) {
  WGEMM_FIELD(input);
  WGEMM_FIELD(result);
  WGEMM_FIELD(m);
  WGEMM_FIELD(n);
  WGEMM_FIELD(k);
}

void forEachField(Is<Limits> auto& self, auto&& visit) {
  WGEMM_FIELD(maxBufferSize);
  WGEMM_FIELD(maxStorageBufferBindingSize);
  WGEMM_FIELD(maxStorageBuffersPerShaderStage);
  WGEMM_FIELD(minStorageBufferOffsetAlignment);
  WGEMM_FIELD(minUniformBufferOffsetAlignment);
  WGEMM_FIELD(maxComputeWorkgroupStorageSize);
  WGEMM_FIELD(maxComputeInvocationsPerWorkgroup);
  WGEMM_FIELD(maxComputeWorkgroupSizeX);
  WGEMM_FIELD(maxComputeWorkgroupsPerDimension);
}

void forEachField(Is<DeviceCaps> auto& self, auto&& visit) {
  WGEMM_FIELD(vendor);
  WGEMM_FIELD(architecture);
  WGEMM_FIELD(description);
  WGEMM_FIELD(implementation);
  WGEMM_FIELD(shaderF16);
  WGEMM_FIELD(subgroups);
  WGEMM_FIELD(subgroupSizeControl);
  WGEMM_FIELD(subgroupMinSize);
  WGEMM_FIELD(subgroupMaxSize);
  WGEMM_FIELD(subgroupMatrix);
  WGEMM_FIELD(matrixConfigs);
  WGEMM_FIELD(limits);
  WGEMM_FIELD(backend);
  WGEMM_FIELD(standardMatrixNames);
}

void forEachField(Is<Options> auto& self, auto&& visit) {
  WGEMM_FIELD(kernel);
  WGEMM_FIELD(maxDispatchFlops);
  WGEMM_FIELD(shippedTuning);
  WGEMM_FIELD(typicalSizes);
  WGEMM_FIELD(maxShaders);
}

void forEachField(Is<Failure> auto& self, auto&& visit) {
  WGEMM_FIELD(needs);
  WGEMM_FIELD(message);
  WGEMM_FIELD(wrongResult);
}

void forEachField(Is<Resources> auto& self, auto&& visit) {
  WGEMM_FIELD(threads);
  WGEMM_FIELD(sumsPerThread);
  WGEMM_FIELD(workgroupBytes);
}

void forEachField(Is<Verdict> auto& self, auto&& visit) {
  WGEMM_FIELD(kernel);
  WGEMM_FIELD(applies);
  WGEMM_FIELD(chosen);
  WGEMM_FIELD(estimatedSeconds);
  WGEMM_FIELD(reason);
  WGEMM_FIELD(resources);
}

void forEachField(Is<Shader> auto& self, auto&& visit) {
  WGEMM_FIELD(label);
  WGEMM_FIELD(source);
  WGEMM_FIELD(bindings);
  WGEMM_FIELD(needs);
}

void forEachField(Is<Binding> auto& self, auto&& visit) {
  WGEMM_FIELD(slot);
  WGEMM_FIELD(offset);
  WGEMM_FIELD(size);
}

void forEachField(Is<Dispatch> auto& self, auto&& visit) {
  WGEMM_FIELD(shader);
  WGEMM_FIELD(workgroups);
  WGEMM_FIELD(bindings);
  WGEMM_FIELD(part);
}

void forEachField(Is<Stage> auto& self, auto&& visit) {
  WGEMM_FIELD(kernel);
  WGEMM_FIELD(dispatches);
  WGEMM_FIELD(parameters);
  WGEMM_FIELD(scratchBytes);
  WGEMM_FIELD(outDType);
  WGEMM_FIELD(outShape);
  WGEMM_FIELD(outBytes);
}

void forEachField(Is<Plan> auto& self, auto&& visit) {
  WGEMM_FIELD(shaders);
  WGEMM_FIELD(pack);
  WGEMM_FIELD(run);
  WGEMM_FIELD(bufferBytes);
  WGEMM_FIELD(partBytes);
}

void forEachField(Is<QuantizeOptions> auto& self, auto&& visit) {
  WGEMM_FIELD(bits);
  WGEMM_FIELD(blockSize);
  WGEMM_FIELD(zeroPoints);
  WGEMM_FIELD(transposed);
  WGEMM_FIELD(scaleDType);
}

void forEachField(Is<Verification> auto& self, auto&& visit) {
  WGEMM_FIELD(checked);
  WGEMM_FIELD(failures);
  WGEMM_FIELD(inexact);
  WGEMM_FIELD(maxError);
  WGEMM_FIELD(maxErrorOverBound);
  WGEMM_FIELD(worstIndex);
  WGEMM_FIELD(worstValue);
  WGEMM_FIELD(worstReference);
}

template <class T>
concept IsOperands = requires(T& self) { self[Slot::scratch]; };

void forEachField(IsOperands auto& self, auto&& visit) {
  for (const Slot slot : kHostSlots) visit(kSlotNames[static_cast<std::size_t>(slot)], self[slot]);
}

}  // namespace wgemm

#include "measure.h"

#include <cstring>
#include <nlohmann/json.hpp>
#include <random>

#include "job.h"
#include "json/forms.h"
#include "support/fail.h"

namespace wgemm::cli {
namespace {

/// Uniform from -`magnitude` to `magnitude`. Real data matters: a GPU runs faster on zeros.
HostArray randomArray(const HostTensor& like, float magnitude, std::minstd_rand& random) {
  const auto width = static_cast<std::size_t>(bytesOf(like.dtype));
  std::size_t bytes = width;
  for (const std::int64_t size : like.shape) bytes *= static_cast<std::size_t>(size);
  HostArray array{like.dtype, like.shape, std::vector<std::byte>(bytes)};
  for (std::size_t offset = 0; offset < bytes; offset += width) {
    const auto bits = random();
    const float value = (static_cast<float>(bits) * 0x1p-30F - 1) * magnitude;
    if (like.dtype == DType::f32) {
      std::memcpy(&array.data[offset], &value, sizeof value);
    } else if (like.dtype == DType::f16) {
      const std::uint16_t half = toF16(value);
      std::memcpy(&array.data[offset], &half, sizeof half);
    } else {
      array.data[offset] = static_cast<std::byte>(bits >> 8);
    }
  }
  return array;
}

Operands<HostArray> randomInputs(const Case& sketched) {
  constexpr float kScale = 1.0F / 16;  // Keeps sums over 8-bit codes far from f16's largest value.
  std::minstd_rand random;             // Unseeded: the same data on every run.
  Operands<HostArray> arrays;
  for (const Slot slot : kOperandSlots) {
    if (!sketched.operands[slot].present) continue;
    arrays[slot] = randomArray(sketched.operands[slot], slot == Slot::scales ? kScale : 1, random);
  }
  return arrays;
}

Measurement measureOne(const gpu::Gpu& gpu, const Op& op, const Case& sketched,
                       const Operands<HostArray>& inputs, const MeasureOptions& options) {
  Operands<HostTensor> operands = sketched.operands;
  for (const Slot slot : kOperandSlots) operands[slot].data = inputs[slot].data;
  Job job(gpu, op, operands, options.copies);
  const HostResult result = job.run();
  operands.out = result;

  Measurement measured{.kernel = result.kernel,
                       .verification = verify(sketched.problem, operands, options.samples)};
  if (!measured.verification.passed()) {
    measured.error = fmt::format("the kernel {} is wrong: {}", result.kernel,
                                 describeFailure(measured.verification));
    return measured;
  }
  measured.timing =
      gpu::time(gpu, [&](WGPUComputePassEncoder pass) { job.encodeNext(pass); }, options.timing);
  if (const double nanoseconds = measured.timing.median * 1e9; nanoseconds > 0) {
    const std::int64_t outputs = std::ssize(result.data) / bytesOf(result.dtype);
    measured.gigaflopsPerSecond = 2 * static_cast<double>(outputs) * sketched.terms / nanoseconds;
    measured.gigabytesPerSecond = static_cast<double>(job.bytesMoved()) / nanoseconds;
  }
  return measured;
}

}  // namespace

std::vector<Measurement> measure(const Context& context, const Case& sketched,
                                 const std::vector<std::string>& kernels,
                                 const MeasureOptions& options) {
  std::optional<Operands<HostArray>> inputs;
  std::vector<Measurement> measurements;
  for (const std::string& kernel : kernels) {
    Result<Op> op = context.tryCompile(sketched.problem, {.kernel = kernel});
    if (!op && op.error().code() == ErrorCode::notApplicable) {
      measurements.push_back({.kernel = kernel, .error = op.error().what()});
      continue;
    }
    const Op& compiled = op.value();
    // Only now is it known that the operands are not too large to allocate.
    if (!inputs) inputs = randomInputs(sketched);
    measurements.push_back(measureOne(gpu::Gpu(context), compiled, sketched, *inputs, options));
  }
  return measurements;
}

void printTable(const std::vector<Measurement>& measurements) {
  fmt::print("{:>12} {:>10} {:>8} {:>10} {:>9}  {}\n", "median ms", "GFLOP/s", "GB/s", "max error",
             "of bound", "kernel");
  for (const Measurement& row : measurements) {
    if (!row.succeeded()) {
      fmt::print("{:>12}  {}\n", "failed:", row.error);
      continue;
    }
    fmt::print("{:12.4f} {:10.2f} {:8.2f} {:10.1e} {:8.2f}%  {}\n", row.timing.median * 1e3,
               row.gigaflopsPerSecond, row.gigabytesPerSecond, row.verification.maxError,
               row.verification.maxErrorOverBound * 100, row.kernel);
  }
}

nlohmann::json toJson(const Measurement& measurement) {
  if (!measurement.succeeded())
    return {{"kernel", measurement.kernel}, {"error", measurement.error}};
  return {{"kernel", measurement.kernel},
          {"medianSeconds", measurement.timing.median},
          {"fastestSeconds", measurement.timing.fastest},
          {"samples", measurement.timing.samples},
          {"timestamps", measurement.timing.timestamps},
          {"gigaflopsPerSecond", measurement.gigaflopsPerSecond},
          {"gigabytesPerSecond", measurement.gigabytesPerSecond},
          {"verification", measurement.verification}};
}

void requireSuccess(const std::vector<Measurement>& measurements) {
  for (const Measurement& measurement : measurements) {
    if (!measurement.succeeded()) throw std::runtime_error(measurement.error);
  }
}

}  // namespace wgemm::cli

#include "file_run.h"

#include "api/one_call.h"
#include "api/operations.h"
#include "doubtful_inputs.h"
#include "file_operands.h"
#include "files/output.h"
#include "host/failure.h"
#include "options/warning.h"
#include "problem/declaration.h"
#include "runtime/gpu.h"
#include "support/names.h"

namespace wgemm::cli {
namespace {

/// Unlike `Context::run`, with an operation whose sizes are all compiled in.
HostResult runOnce(const gpu::Gpu& gpu, const AnyProblem& problem, const Op& op,
                   const Operands<HostTensor>& inputs) {
  const Stage stage = op.planner().plan().run;
  Operands<gpu::Buffer> buffers{.out = gpu.createBuffer(stage.outBytes)};
  Operands<BufferView> views;
  std::vector<gpu::Buffer> parts;
  for (const auto& [begin, end] : operationOf(problem)->lower().stored.b.parts()) {
    parts.push_back(gpu.upload({inputs.b.data.begin() + begin, inputs.b.data.begin() + end}));
    views.b.parts.push_back({parts.back()});
  }
  for (const Slot slot : kTensorSlots) {
    if (inputs[slot].present && views[slot].parts.empty())
      buffers[slot] = gpu.upload(inputs[slot].data);
    views[slot].buffer = buffers[slot];
  }
  PackedWeights packed;
  if (op.planner().packing() != 0) {
    gpu.submit([&](WGPUComputePassEncoder pass) { packed = op.pack(pass, views.b); });
    views.b = packed;
  }
  gpu.submit(op.bind(views));
  std::int64_t bytes = bytesOf(stage.outDType);
  for (const std::int64_t size : stage.outShape) bytes *= size;
  return {{stage.outDType, stage.outShape, gpu.read(buffers.out, bytes)}, stage.kernel};
}

void check(const AnyProblem& problem, Operands<HostTensor> operands, const HostArray& result) {
  operands.out = result;
  const Verification found = verify(problem, operands);
  if (!found.passed()) throw Error(ErrorCode::internal, describeFailure(found));
  fmt::print(stderr, "verified: the largest error against float64 is {:.2g}\n", found.maxError);
}

}  // namespace

void FileRun::addOptions(const Command& command) {
  command.required("-o,--output", "FILE", "The result, as .npy", into(output));
  command.flag("--verify", verify, "Check every output against float64 on the CPU");
  addKernelOption(command, options);
  device.addOptions(command);
}

void FileRun::addEpilogueFiles(const Command& command) {
  command.option("--bias", "FILE", "One value for each output column or channel",
                 into(inputs.bias));
  command.option("--add", "FILE", "The addend, which broadcasts to the result",
                 into(inputs.addend));
  command.option("--channel-scale", "FILE", "Multiplies each column or channel of the product",
                 into(inputs.channelScale));
  command.option("--slopes", "FILE", "Of prelu below zero, for each column or channel",
                 into(inputs.slopes));
  command.option("--multiply", "FILE", "Multiplies the activation's result, and broadcasts to it",
                 into(inputs.multiplier));
  command.option("--residual", "FILE", "Is added last, and broadcasts to the result",
                 into(inputs.residual));
}

void FileRun::run(const AnyProblem& settings) const {
  // All that can be wrong with the call shows in the headers, before any data is read.
  checkArrayDestination(output);
  auto [files, operands, problem, warnings] = FileOperands(inputs, settings, isInteger);
  warn(warnings);
  warn(unusedOptions(problem, given));
  warn(doubtfulShapes(operands));
  const Context context = device.open();
  problem = withPartsThatFit(std::move(problem), context.caps().limits.maxBufferSize);
  const Op op = context.compile(problem, options);

  Operands<HostArray> arrays;
  for (const auto& [slot, file] : files) {
    arrays[slot] = file.load();
    operands[slot] = arrays[slot];
  }
  warn(doubtfulValues(operands));
  HostResult result = runOnce(gpu::Gpu(context), problem, op, operands);
  fmt::print(stderr, "kernel: {}\nadapter: {}\n", result.kernel, context.caps().description);
  if (verify) check(problem, operands, result);
  StagedFile(output, readableByNumpy(std::move(result), output)).commit();
}

}  // namespace wgemm::cli

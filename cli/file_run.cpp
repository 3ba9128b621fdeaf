#include "file_run.h"

#include <map>

#include "files/input.h"
#include "files/output.h"
#include "job.h"
#include "options/settings.h"
#include "problem/one_call.h"
#include "support/names.h"

namespace wgemm::cli {
namespace {

Role roleOf(Slot slot, bool quantized) {
  if (slot == Slot::b && quantized) return Role::codes;
  return slot == Slot::zeroPoints ? Role::zeroPoints : Role::values;
}

void check(const Problem& problem, Operands<HostTensor> operands, const HostArray& result) {
  operands.out = result;
  const Verification found = verify(problem, operands);
  if (!found.passed()) throw Error(ErrorCode::internal, describeFailure(found));
  fmt::print(stderr, "verified: the largest error against float64 is {:.2g}\n", found.maxError);
}

}  // namespace

void FileRun::addOptions(const Command& command) {
  command.required("-o,--output", "FILE", "The result, as .npy", into(output));
  command.option("--bias", "FILE", "One value for each output column or channel",
                 into(inputs.bias));
  command.option("--add", "FILE", "The addend, which broadcasts to the result",
                 into(inputs.addend));
  command.flag("--verify", verify, "Check every output against float64 on the CPU");
  addKernelOption(command, options);
  addAdapterOptions(command, open);
}

void FileRun::run(const Problem& settings) const {
  // All that can be wrong with the call shows in the headers, before any data is read.
  checkDestination(output);
  std::map<Slot, ArrayFile> files;
  Operands<HostTensor> operands;
  for (const Slot slot : kOperandSlots) {
    const auto& name = inputs[slot];
    if (!name) continue;
    const ArrayFile file(*name, roleOf(slot, inputs.scales.has_value()));
    operands[slot] = file.describe();
    files.emplace(slot, file);
  }
  const Problem problem = describeOperands(settings, operands);
  const Context context = Context::open(open);
  const Op op = context.compile(problem, options);

  Operands<HostArray> arrays;
  for (const auto& [slot, file] : files) {
    arrays[slot] = file.load();
    operands[slot] = arrays[slot];
  }
  const HostResult result = Job(gpu::Gpu(context), op, operands).run();
  fmt::print(stderr, "kernel: {}\nadapter: {}\n", result.kernel, context.caps().description);
  if (verify) check(problem, operands, result);
  StagedFile(output, result).commit();
}

}  // namespace wgemm::cli

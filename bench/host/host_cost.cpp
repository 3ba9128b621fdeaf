// What the C++ runtime costs on the host, printed as the `HostCosts` of src/host/costs.ts.
// Usage: host_cost CASES.json
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <nlohmann/json.hpp>

#include "json/forms.h"
#include "runtime/compiler.h"
#include "runtime/stage.h"

namespace wgemm {
namespace {

using Json = nlohmann::json;

constexpr int kRounds = 301;
constexpr int kEncodesInPass = 100;

template <class Work>
double secondsOf(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// `sample` is given the round's number.
template <class Sample>
double medianOf(const Sample& sample, std::size_t rounds = kRounds) {
  std::vector<double> samples(rounds);
  for (std::size_t round = 0; round < samples.size(); ++round) {
    samples[round] = sample(static_cast<std::int64_t>(round));
  }
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

/// An operation with buffers for its largest size, and pipelines for making the same calls bare.
class Subject {
 public:
  Subject(const Context& context, const Problem& problem)
      : gpu_(context),
        op_(context.compile(problem)),
        dims_(std::visit([](const auto& given) { return given.a.shape; }, problem)),
        pipelines_(gpu::Compilation(std::make_shared<gpu::Compiler>(gpu_, context.caps()), problem,
                                    {}, &Planner::shaders, gpu::Compilation::Mode::blocking)
                       .get()
                       .pipelines) {
    const Plan plan = op_.planner().plan();
    for (const Slot slot : {Slot::a, Slot::b, Slot::scales, Slot::out}) {
      if (plan.bufferBytes[slot] > 0) buffers_[slot] = gpu_.createBuffer(plan.bufferBytes[slot]);
    }
    constexpr std::int64_t kAmpleScratch = 64 << 20;
    buffers_.scratch = gpu_.createBuffer(kAmpleScratch);
  }

  /// With a's first axis, if it varies, at another size in each round.
  [[nodiscard]] Operands<BufferView> operands(std::int64_t round) const {
    Operands<BufferView> views;
    for (const Slot slot : kOperandSlots) views[slot].buffer = buffers_[slot];
    for (const Dim& dim : dims_)
      views.a.shape.push_back(dim.varies ? 1 + round % dim.max : dim.max);
    return views;
  }

  [[nodiscard]] Stage stage(std::int64_t round) const {
    return op_.planner().plan({.a = {.shape = operands(round).a.shape}}).run;
  }

  [[nodiscard]] const Op& op() const { return op_; }

  /// The WebGPU calls without which no library could bind this stage.
  [[nodiscard]] std::vector<gpu::BoundDispatch> bindBare(const Stage& stage) const {
    WGPUBufferDescriptor buffer{};
    buffer.usage = WGPUBufferUsage_Uniform | WGPUBufferUsage_Storage | WGPUBufferUsage_CopyDst;
    buffer.size = std::span(stage.parameters).size_bytes();
    const gpu::Buffer parameters(wgpuDeviceCreateBuffer(gpu_.device, &buffer));
    wgpuQueueWriteBuffer(gpu_.queue, parameters, 0, stage.parameters.data(), buffer.size);
    std::vector<gpu::BoundDispatch> bound;
    for (const Dispatch& dispatch : stage.dispatches) {
      std::array<WGPUBindGroupEntry, kOperandSlots.size() + 1> entries{};
      WGPUBindGroupDescriptor group{};
      for (const auto& [slot, offset, size] : dispatch.bindings) {
        WGPUBindGroupEntry& entry = entries.at(group.entryCount);
        entry.binding = static_cast<std::uint32_t>(group.entryCount++);
        entry.buffer = slot == Slot::parameters ? parameters : buffers_[slot];
        entry.offset = static_cast<std::uint64_t>(offset);
        entry.size = static_cast<std::uint64_t>(size);
      }
      group.entries = entries.data();
      group.layout = pipelines_[dispatch.shader].layout;
      bound.push_back({pipelines_[dispatch.shader].pipeline,
                       gpu::BindGroup(wgpuDeviceCreateBindGroup(gpu_.device, &group)),
                       dispatch.workgroups});
    }
    return bound;
  }

 private:
  gpu::Gpu gpu_;
  Op op_;
  std::vector<Dim> dims_;
  std::vector<gpu::Pipeline> pipelines_;
  Operands<gpu::Buffer> buffers_;
};

/// Into a pass that is never submitted.
template <class Encode>
double secondsToEncode(const Context& context, const Encode& encode) {
  return medianOf([&](std::int64_t) {
    const gpu::CommandEncoder encoder(wgpuDeviceCreateCommandEncoder(context.device(), nullptr));
    const gpu::ComputePassEncoder pass(wgpuCommandEncoderBeginComputePass(encoder, nullptr));
    const double seconds = secondsOf([&] {
      for (int i = 0; i < kEncodesInPass; ++i) encode(pass);
    });
    wgpuComputePassEncoderEnd(pass);
    return seconds / kEncodesInPass;
  });
}

Json costsOf(const Context& context, const Problem& problem, const DeviceCaps& caps) {
  const Subject subject(context, problem);
  Json costs;
  constexpr std::size_t kPlanRounds = 21;
  costs["plan"] =
      medianOf([&](auto) { return secondsOf([&] { (void)Planner(problem, caps); }); }, kPlanRounds);
  costs["compileAgain"] =
      medianOf([&](auto) { return secondsOf([&] { (void)context.compile(problem); }); });

  // What is bound is freed outside the timed part.
  BoundOp bound;
  std::vector<gpu::BoundDispatch> bare;
  costs["bind"] = medianOf([&](std::int64_t round) {
    const Operands<BufferView> operands = subject.operands(round);
    bound = {};
    return secondsOf([&] { bound = subject.op().bind(operands); });
  });
  std::vector<Stage> stages;
  for (int round = 0; round < kRounds; ++round) stages.push_back(subject.stage(round));
  costs["bindBare"] = medianOf([&](std::int64_t round) {
    bare.clear();
    return secondsOf([&] { bare = subject.bindBare(stages[static_cast<std::size_t>(round)]); });
  });

  costs["encode"] =
      secondsToEncode(context, [&](WGPUComputePassEncoder pass) { bound.encode(pass); });
  costs["encodeBare"] = secondsToEncode(context, [&](WGPUComputePassEncoder pass) {
    for (const auto& [pipeline, group, workgroups] : bare) {
      wgpuComputePassEncoderSetPipeline(pass, pipeline);
      wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
      wgpuComputePassEncoderDispatchWorkgroups(pass, workgroups, 1, 1);
    }
  });
  return costs;
}

std::int64_t residentBytes() {
  std::int64_t size = 0;
  std::int64_t resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

/// How much the process grows in each of three runs of 100,000 encodes, all submitted.
Json growthOf(const Context& context) {
  const Subject subject(context, Matmul{.a = {.shape = {4, 4}}, .b = {.shape = {4, 4}}});
  const BoundOp bound = subject.op().bind(subject.operands(0));
  const gpu::Gpu gpu(context);
  Json growth;
  for (int run = 0; run < 3; ++run) {
    const std::int64_t before = residentBytes();
    for (int encodes = 0; encodes < 100'000; encodes += kEncodesInPass) {
      gpu.submit([&](WGPUComputePassEncoder pass) {
        for (int i = 0; i < kEncodesInPass; ++i) bound.encode(pass);
      });
      gpu.wait();
    }
    growth.push_back(residentBytes() - before);
  }
  return growth;
}

void run(const char* path) {
  const Json cases = Json::parse(std::ifstream(path));
  const auto caps = cases.at("caps").get<DeviceCaps>();
  const Context context = Context::open();
  Json report{{"runtime", fmt::format("C++ on {}", context.caps().implementation)},
              {"adapter", context.caps().description},
              {"growth", growthOf(context)}};
  for (const auto& [title, problem] : cases.at("problems").items()) {
    report["problems"][title] = costsOf(context, problemFromJson(problem), caps);
  }
  fmt::print("{}\n", report.dump());
}

}  // namespace
}  // namespace wgemm

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::invalid_argument("expected the path of cases.json");
    wgemm::run(argv[1]);
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}

// What the C++ runtime costs on the host, printed as the `HostCosts` of src/host/costs.ts.
// Usage: host_cost CASES.json
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>

#include "api/operations.h"
#include "json/forms.h"
#include "runtime/compiler.h"
#include "runtime/parameter_pool.h"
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
  Subject(const Context& context, const AnyProblem& problem)
      : gpu_(context),
        op_(context.compile(problem)),
        dims_(declarationOf(problem).inputs.a->shape),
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

  /// The WebGPU calls without which no library could bind this stage. The write is left out if its
  /// parameters are in the pool already.
  [[nodiscard]] std::vector<gpu::BoundDispatch> bindBare(const Stage& stage, bool writes) const {
    if (writes)
      wgpuQueueWriteBuffer(gpu_.queue, parameters_, 0, stage.parameters.data(),
                           std::span(stage.parameters).size_bytes());
    Operands<WGPUBuffer> buffers{.parameters = parameters_};
    for (const Slot slot : kOperandSlots) buffers[slot] = buffers_[slot];
    std::vector<gpu::BoundDispatch> bound;
    for (const Dispatch& dispatch : stage.dispatches) {
      const auto& [layout, pipeline] = pipelines_[dispatch.shader];
      bound.emplace_back(dispatch, pipeline, gpu::createGroup(gpu_, layout, dispatch, buffers), 0);
    }
    return bound;
  }

 private:
  gpu::Gpu gpu_;
  Op op_;
  std::vector<Dim> dims_;
  std::vector<gpu::Pipeline> pipelines_;
  Operands<gpu::Buffer> buffers_;
  gpu::Buffer parameters_ = gpu::createParameterBuffer(gpu_, 1 << 16);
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

Json costsOf(const Context& context, const AnyProblem& problem, const DeviceCaps& caps) {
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
  std::vector<Stage> stages;
  for (int round = 0; round < kRounds; ++round) stages.push_back(subject.stage(round));
  const bool varies = stages[0].parameters != stages[1].parameters;
  for (const bool isAgain : {false, true}) {
    const double whole = medianOf([&](std::int64_t round) {
      const Operands<BufferView> operands = subject.operands(round);
      bound = {};
      return secondsOf([&] { bound = subject.op().bind(operands); });
    });
    const double calls = medianOf([&](std::int64_t round) {
      const Stage& stage = stages[static_cast<std::size_t>(round)];
      bare.clear();
      return secondsOf([&] { bare = subject.bindBare(stage, varies && !isAgain); });
    });
    costs[isAgain ? "bindAgain" : "bind"] = whole - calls;
    if (!isAgain) costs["bindBare"] = calls;
  }
  const ResizableOp resizable = subject.op().bindResizable(subject.operands(0));
  costs["resize"] = medianOf([&](std::int64_t round) {
    const Operands<Placement> sizes{.a = {.shape = subject.operands(round).a.shape}};
    return secondsOf([&] { resizable.resize(sizes); });
  });

  costs["encode"] =
      secondsToEncode(context, [&](WGPUComputePassEncoder pass) { bound.encode(pass); });
  costs["encodeBare"] = secondsToEncode(context, [&](WGPUComputePassEncoder pass) {
    for (const gpu::BoundDispatch& dispatch : bare) dispatch.encode(pass);
  });
  return costs;
}

std::int64_t residentBytes() {
  std::int64_t size = 0;
  std::int64_t resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

/// How much the process grows in each of three runs of `count` operations, all submitted. `next` is
/// given a number that never repeats.
template <class Next>
Json growthOver(const gpu::Gpu& gpu, int count, const Next& next) {
  Json growth;
  for (std::int64_t step = 0; growth.size() < 3;) {
    const std::int64_t before = residentBytes();
    for (int done = 0; done < count; done += kEncodesInPass) {
      gpu.submit([&](WGPUComputePassEncoder pass) {
        for (int i = 0; i < kEncodesInPass; ++i) next(step++).encode(pass);
      });
      gpu.wait();
    }
    growth.push_back(residentBytes() - before);
  }
  return growth;
}

/// As src/host/growth.ts.
Json growthOf(const Context& context) {
  const gpu::Gpu gpu(context);
  const gpu::Buffer input = gpu.createBuffer(4000);
  const gpu::Buffer out = gpu.createBuffer(4);
  const Options naive{"naive:split=0"};
  const Tensor vector{.shape = {upTo(1000)}, .strides = {upTo(1 << 30)}};
  const Op op = context.compile(Matmul{.a = vector, .b = vector}, naive);
  const auto operandsAt = [&](std::int64_t step) -> Operands<BufferView> {
    const BufferView view{.buffer = input, .shape = {1}, .strides = {1 + step}};
    return {.a = view, .b = view, .out = {out}};
  };
  const ResizableOp bound = op.bindResizable(operandsAt(0));
  Json growth;
  growth["100,000 encodes"] =
      growthOver(gpu, 100'000, [&](auto) -> const BoundOp& { return bound; });
  growth["100,000 binds, all different"] =
      growthOver(gpu, 100'000, [&](std::int64_t step) { return op.bind(operandsAt(step)); });
  growth["100,000 resizes, all different"] =
      growthOver(gpu, 100'000, [&](std::int64_t step) -> const BoundOp& {
        const Placement sizes{.shape = {1}, .strides = {1 + step}};
        bound.resize({.a = sizes, .b = sizes});
        return bound;
      });
  growth["500 problems, each with its own shader"] = growthOver(gpu, 500, [&](std::int64_t step) {
    const Matmul problem{.a = {.shape = {2}, .strides = {1 + step % 100}},
                         .b = {.shape = {2}, .strides = {1 + step / 100}}};
    return context.compile(problem, naive).bind({.a = {input}, .b = {input}, .out = {out}});
  });
  return growth;
}

/// Seconds a value, into arrays that exist already.
Json conversionCosts() {
  std::vector<float> values(1 << 24);
  std::minstd_rand random;
  std::ranges::generate(values,
                        [&] { return std::uniform_real_distribution(-0.05F, 0.05F)(random); });
  std::vector<std::uint16_t> bits(values.size());
  const auto time = [](const auto& from, auto& to, const auto& convert) {
    const auto all = [&] { std::ranges::transform(from, to.begin(), convert); };
    return medianOf([&](auto) { return secondsOf(all); }, 5) / static_cast<double>(from.size());
  };
  return {{"toF16", time(values, bits, toF16)},
          {"fromF16", time(bits, values, fromF16)},
          {"toBf16", time(values, bits, toBf16)},
          {"fromBf16", time(bits, values, fromBf16)}};
}

void run(const char* path) {
  const Json cases = Json::parse(std::ifstream(path));
  const auto caps = cases.at("caps").get<DeviceCaps>();
  const Context context = Context::open();
  Json report{{"runtime", fmt::format("C++ on {}", context.caps().implementation)},
              {"adapter", context.caps().description},
              {"conversions", conversionCosts()},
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

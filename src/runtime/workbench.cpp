#include "runtime/workbench.h"

#include "problem/declaration.h"
#include "runtime/timing.h"
#include "tune/random.h"

namespace wgemm::gpu {
namespace {

static_assert(kTensorSlots.back() == Slot::out);
constexpr std::span kInputs(kTensorSlots.data(), kTensorSlots.size() - 1);

bool hasCopies(Slot slot) {
  constexpr std::array kCopied{Slot::b, Slot::scales, Slot::zeroPoints, Slot::k, Slot::v};
  return std::ranges::count(kCopied, slot) != 0;
}

}  // namespace

Workbench::Workbench(Gpu gpu, Workload workload)
    : gpu_(std::move(gpu)),
      workload_(std::move(workload)),
      copies_(static_cast<std::size_t>(workload_.copies)),
      parts_(copies_.size()) {
  for (const Slot slot : kInputs) {
    const std::optional<RandomOperand>& operand = workload_.operands[slot];
    if (!operand) continue;
    data_[slot].resize(static_cast<std::size_t>(operand->bytes));
    fillRandomly(data_[slot], operand->dtype, slot, operand->blockFormat);
    if (slot == Slot::b && !workload_.parts.empty()) continue;
    for (Operands<Buffer>& copy : copies_) {
      const bool isOwn = hasCopies(slot) || &copy == copies_.data();
      copy[slot] = isOwn ? gpu_.upload(data_[slot]) : copies_.front()[slot];
    }
  }
  for (std::vector<Buffer>& parts : parts_) {
    for (const auto& [begin, end] : workload_.parts)
      parts.push_back(gpu_.upload({data_.b.begin() + begin, data_.b.begin() + end}));
  }
}

std::vector<BoundOp> Workbench::bindCopies(const Op& op, WGPUBuffer out) {
  Operands<BufferView> views;
  for (const Slot slot : kHostSlots) {
    const std::optional<RandomOperand>& operand = workload_.operands[slot];
    if (operand) views[slot] = {.shape = operand->shape, .strides = operand->strides};
  }
  const Buffer scratch = gpu_.createBuffer(op.scratchBytes(views));
  views.scratch.buffer = scratch;
  views.out.buffer = out;
  constexpr std::uint32_t kWhole = 0xffffffff;
  const Buffer length =
      workload_.hasLength ? gpu_.upload(std::as_bytes(std::span(&kWhole, 1))) : Buffer();
  views.length.buffer = length;

  std::vector<BoundOp> bound;
  for (std::size_t copy = 0; copy < copies_.size(); ++copy) {
    Operands<BufferView> own = views;
    for (const Slot slot : kInputs) own[slot].buffer = copies_[copy][slot];
    for (const Buffer& part : parts_[copy]) own.b.parts.push_back({part});
    if (op.planner().packing() != 0) {
      if (packed_.size() == copy) {
        gpu_.submit([&](WGPUComputePassEncoder pass) { packed_.push_back(op.pack(pass, own.b)); });
        copies_[copy].b = {};
      }
      own.b = packed_[copy];
    }
    bound.push_back(op.bind(own));
  }
  return bound;
}

Verification Workbench::check(WGPUBuffer out, std::int64_t samples) const {
  const std::vector<std::byte> result = gpu_.read(out, workload_.operands.out.value().bytes);
  Operands<HostTensor> tensors;
  for (const Slot slot : kHostSlots) {
    const std::optional<RandomOperand>& operand = workload_.operands[slot];
    if (!operand) continue;
    tensors[slot] = {operand->dtype, slot == Slot::out ? result : data_[slot], operand->shape};
    tensors[slot].strides = operand->strides;
  }
  return verify(workload_.problem, tensors, samples);
}

Measurement Workbench::measure(const Op& op, double seconds, std::int64_t samples) {
  // A new output, in which no earlier kernel has left a right result.
  const Buffer out = gpu_.createBuffer(workload_.operands.out.value().bytes);
  const std::vector<BoundOp> bound = bindCopies(op, out);
  gpu_.submit(bound.front());

  Measurement measured{.kernel = bound.front().kernel(),
                       .verification = check(out, samples),
                       .flops = workload_.flops,
                       .bytes = workload_.bytes,
                       .resources = op.planner().explain(workload_.sizes()).front().resources};
  if (!measured.verification.passed()) return measured;
  std::size_t turn = 0;
  const Timing timing = time(
      gpu_, [&](WGPUComputePassEncoder pass) { bound[turn++ % bound.size()].encode(pass); },
      seconds);
  measured.seconds = timing.median;
  measured.timestamps = timing.timestamps;
  lastRight_ = bound.front();
  lastSeconds_ = timing.median;
  return measured;
}

void Workbench::keepBusyUntil(const PendingOp& pending) const {
  const int runs = runsToFill(20e-3, lastSeconds_, 512);
  while (lastRight_ && !pending.ready()) {
    gpu_.submit([&](WGPUComputePassEncoder pass) {
      for (int run = 0; run < runs; ++run) lastRight_->encode(pass);
    });
    gpu_.wait();
  }
}

}  // namespace wgemm::gpu

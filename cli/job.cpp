#include "job.h"

#include "support/fail.h"

namespace wgemm::cli {

Job::Job(const gpu::Gpu& gpu, const Op& op, const Operands<HostTensor>& inputs, std::int64_t copies)
    : gpu_(gpu) {
  Operands<Placement> sizes;
  for (const Slot slot : kOperandSlots) {
    sizes[slot].shape = inputs[slot].shape;
    bytesMoved_ += std::ssize(inputs[slot].data);
  }
  const Stage stage = op.planner().plan(sizes).run;
  outDType_ = stage.outDType;
  outBytes_ = bytesOf(outDType_);
  for (const std::int64_t size : stage.outShape) outBytes_ *= size;
  bytesMoved_ += outBytes_;

  Operands<BufferView> views{.a = upload(inputs.a),
                             .bias = upload(inputs.bias),
                             .addend = upload(inputs.addend),
                             .out = keep(gpu_.createBuffer(outBytes_))};
  out_ = views.out.buffer;
  if (stage.scratchBytes > 0) views.scratch = keep(gpu_.createBuffer(stage.scratchBytes));
  for (std::int64_t copy = 0; copy < copies; ++copy) {
    for (const Slot slot : {Slot::b, Slot::scales, Slot::zeroPoints})
      views[slot] = upload(inputs[slot]);
    if (op.planner().packing() != 0) views.b = pack(op, views.b);
    copies_.push_back(op.bind(views));
  }
}

BufferView Job::keep(gpu::Buffer buffer) { return {buffers_.emplace_back(std::move(buffer))}; }

BufferView Job::upload(const HostTensor& tensor) {
  if (!tensor.present) return {};
  BufferView view = keep(gpu_.upload(tensor.data));
  view.shape = tensor.shape;
  return view;
}

BufferView Job::pack(const Op& op, const BufferView& b) {
  gpu_.submit([&](WGPUComputePassEncoder pass) { packed_.push_back(op.pack(pass, b)); });
  return packed_.back();
}

HostResult Job::run() const {
  const BoundOp& bound = copies_.front();
  gpu_.submit(bound);
  return {{outDType_, bound.outShape(), gpu_.read(out_, outBytes_)}, bound.kernel()};
}

void Job::encodeNext(WGPUComputePassEncoder pass) {
  copies_[turn_++ % copies_.size()].encode(pass);
}

std::string describeFailure(const Verification& found) {
  return fmt::format("{} of {} outputs are past the error bound; output {} is {}, not {}",
                     found.failures, found.checked, found.worstIndex, found.worstValue,
                     found.worstReference);
}

std::string describeAdapter(const OpenOptions& options) {
  const gpu::AdapterInfo adapter = gpu::findAdapter(options);
  if (adapter.kind == "cpu") return fmt::format("{}: software on the CPU, not a GPU", adapter.name);
  return fmt::format("{}: a GPU, through {}", adapter.name, adapter.backend);
}

}  // namespace wgemm::cli

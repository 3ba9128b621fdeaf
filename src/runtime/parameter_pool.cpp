#include "runtime/parameter_pool.h"

#include "support/arithmetic.h"

namespace wgemm::gpu {
namespace {

/// No device asks more of a binding's offset.
constexpr std::int64_t kOffsetAlignment = 256;

std::shared_ptr<ParameterPage> createPage(const Gpu& gpu, std::int64_t bytes) {
  auto page = std::make_shared<ParameterPage>();
  page->buffer = createParameterBuffer(gpu, bytes);
  return page;
}

}  // namespace

Buffer createParameterBuffer(const Gpu& gpu, std::int64_t bytes) {
  return gpu.createBuffer(
      bytes, WGPUBufferUsage_Uniform | WGPUBufferUsage_Storage | WGPUBufferUsage_CopyDst);
}

ParameterLease::ParameterLease(std::shared_ptr<ParameterPage> page, std::int64_t offset)
    : page(std::move(page)), offset(offset) {
  ++this->page->holders;
}

ParameterLease::~ParameterLease() {
  if (isRecorded) page->mayBeRead = true;
  --page->holders;
}

std::unique_ptr<ParameterLease> ParameterPool::place(const Gpu& gpu,
                                                     std::span<const std::uint32_t> words) {
  const auto bytes = std::as_bytes(words);
  const std::int64_t room = roundUp(std::ssize(bytes), kOffsetAlignment);
  if (room > pageBytes_ / 4) {
    auto page = createPage(gpu, room);
    gpu.write(page->buffer, bytes);
    return std::make_unique<ParameterLease>(std::move(page), 0);
  }

  std::string content(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  auto found = offsets_.find(content);
  if (found == offsets_.end()) {
    if (!current_ || used_ + room > pageBytes_) turnPage(gpu);
    gpu.write(current_->buffer, bytes, used_);
    found = offsets_.emplace(std::move(content), used_).first;
    used_ += room;
  }
  return std::make_unique<ParameterLease>(current_, found->second);
}

// Two pages take turns. So even an operation that is wrongly destroyed before its submit keeps its
// parameters while a whole page fills.
void ParameterPool::turnPage(const Gpu& gpu) {
  if (!previous_ || previous_->holders > 0 || previous_->mayBeRead) {
    previous_ = createPage(gpu, pageBytes_);
  }
  std::swap(current_, previous_);
  used_ = 0;
  offsets_.clear();
}

}  // namespace wgemm::gpu

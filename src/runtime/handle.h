// Counted references to WebGPU objects.
#pragma once

#include <utility>

#include "wgemm/runtime.h"

namespace wgemm::gpu {

template <class T, void (*AddRef)(T), void (*Release)(T)>
class Handle {
 public:
  Handle() = default;
  /// Takes over the reference that a WebGPU call returned.
  explicit Handle(T object) : object_(object) {}
  /// Adds a reference to an object that someone else owns.
  static Handle share(T object) {
    if (object != nullptr) AddRef(object);
    return Handle(object);
  }

  Handle(const Handle& other) : Handle(share(other.object_)) {}
  Handle(Handle&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Handle() {
    if (object_ != nullptr) Release(object_);
  }

  operator T() const { return object_; }

 private:
  T object_ = nullptr;
};

#define WGEMM_HANDLE(Name) using Name = Handle<WGPU##Name, wgpu##Name##AddRef, wgpu##Name##Release>
WGEMM_HANDLE(Adapter);
WGEMM_HANDLE(BindGroup);
WGEMM_HANDLE(BindGroupLayout);
WGEMM_HANDLE(Buffer);
WGEMM_HANDLE(CommandBuffer);
WGEMM_HANDLE(CommandEncoder);
WGEMM_HANDLE(ComputePassEncoder);
WGEMM_HANDLE(ComputePipeline);
WGEMM_HANDLE(Device);
WGEMM_HANDLE(Instance);
WGEMM_HANDLE(PipelineLayout);
WGEMM_HANDLE(QuerySet);
WGEMM_HANDLE(Queue);
WGEMM_HANDLE(ShaderModule);
#undef WGEMM_HANDLE

}  // namespace wgemm::gpu

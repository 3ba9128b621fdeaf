#include "c_api/handles.h"

#include "c_api/arguments.h"

struct WGEMMErrorImpl {
  static constexpr wgemm::c::Kind kKind = wgemm::c::Kind::error;

  WGEMMErrorImpl(WGEMMErrorCode code, std::string message)
      : code(code), message(std::move(message)) {}

  wgemm::c::Kind kind = kKind;
  WGEMMErrorCode code;
  std::string message;
};

namespace wgemm::c {
namespace {

static_assert(WGEMMErrorCode_Cancelled == kErrorCodeNames.size());

/// It exists beforehand, as there may be no memory left to make one.
WGEMMErrorImpl outOfHostMemory{WGEMMErrorCode_OutOfMemory, "the host is out of memory"};

WGEMMError newError(ErrorCode code, const char* message) noexcept {
  try {
    return new WGEMMErrorImpl(toC<WGEMMErrorCode>(code), message);
  } catch (const std::bad_alloc&) {
    return &outOfHostMemory;
  }
}

void addRef(auto* handle) {
  if (isOfItsKind(handle)) ++handle->references;
}

void release(auto* handle) {
  if (isOfItsKind(handle) && --handle->references == 0) delete handle;
}

void destroy(const auto* handle) {
  if (isOfItsKind(handle)) wgemmErrorRelease(guarded([&] { handle->value.destroy(); }));
}

}  // namespace

WGEMMError currentError() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return newError(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return &outOfHostMemory;
  } catch (const std::exception& error) {
    return newError(ErrorCode::internal, error.what());
  } catch (...) {
    return newError(ErrorCode::internal, "an unknown exception was thrown");
  }
}

}  // namespace wgemm::c

WGEMMErrorCode wgemmErrorGetCode(WGEMMError error) {
  if (error == nullptr) return WGEMMErrorCode_NoError;
  return wgemm::c::isOfItsKind(error) ? error->code : WGEMMErrorCode_InvalidArgument;
}

const char* wgemmErrorGetMessage(WGEMMError error) {
  if (error == nullptr) return "";
  return wgemm::c::isOfItsKind(error) ? error->message.c_str() : "error is not a WGEMMError";
}

void wgemmErrorRelease(WGEMMError error) {
  if (wgemm::c::isOfItsKind(error) && error != &wgemm::c::outOfHostMemory) delete error;
}

void wgemmContextDestroy(WGEMMContext context) { wgemm::c::destroy(context); }
void wgemmOpDestroy(WGEMMOp op) { wgemm::c::destroy(op); }
void wgemmBoundOpDestroy(WGEMMBoundOp bound) { wgemm::c::destroy(bound); }

void wgemmContextAddRef(WGEMMContext context) { wgemm::c::addRef(context); }
void wgemmContextRelease(WGEMMContext context) { wgemm::c::release(context); }
void wgemmPendingOpAddRef(WGEMMPendingOp pending) { wgemm::c::addRef(pending); }
void wgemmPendingOpRelease(WGEMMPendingOp pending) { wgemm::c::release(pending); }
void wgemmOpAddRef(WGEMMOp op) { wgemm::c::addRef(op); }
void wgemmOpRelease(WGEMMOp op) { wgemm::c::release(op); }
void wgemmPackedWeightsAddRef(WGEMMPackedWeights weights) { wgemm::c::addRef(weights); }
void wgemmPackedWeightsRelease(WGEMMPackedWeights weights) { wgemm::c::release(weights); }
void wgemmBoundOpAddRef(WGEMMBoundOp bound) { wgemm::c::addRef(bound); }
void wgemmBoundOpRelease(WGEMMBoundOp bound) { wgemm::c::release(bound); }
void wgemmHostResultAddRef(WGEMMHostResult result) { wgemm::c::addRef(result); }
void wgemmHostResultRelease(WGEMMHostResult result) { wgemm::c::release(result); }

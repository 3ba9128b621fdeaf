// The C API's calls. Each reads its arguments, and makes one call of the C++ API.
#include <algorithm>
#include <cstring>

#include "c_api/arguments.h"
#include "c_api/handles.h"

namespace wgemm::c {
namespace {

WGPUComputePassEncoder openPass(WGPUComputePassEncoder pass) {
  if (pass == nullptr) failInvalid("pass is null; expected an open compute pass");
  return pass;
}

std::string labelOf(const WGEMMOptions* options) {
  return options != nullptr ? textOf(required(options, {"options"}).label) : "";
}

CompileJob jobOf(const WGEMMProblem* problem, const WGEMMOptions* options,
                 Tensors tensors = Tensors::required) {
  return labelled(labelOf(options),
                  [&] { return CompileJob{problemOf(problem, tensors), optionsOf(options)}; });
}

Operands<BufferView> viewsFor(const Op& op, std::size_t count, const WGEMMOperand* operands) {
  return labelled(op.label(), [&] { return viewsOf(count, operands); });
}

void describe(DType dtype, const Shape& shape, const std::string& kernel, WGEMMResultInfo* info) {
  required(info, {"info"}) = {sizeof(WGEMMResultInfo), toC<WGEMMDType>(dtype), toC(shape),
                              kernel.c_str()};
}

WGEMMCalibration figuresOf(const Calibration& found) {
  return {sizeof(WGEMMCalibration),    found.computeUnits,       found.flopsPerSecond,
          found.matrixFlopsPerSecond,  found.bytesPerSecond,     found.launchSeconds,
          found.workgroupBytesPerUnit, found.registersPerThread, found.spread};
}

TuneOptions tuneOptionsOf(const WGEMMTuneOptions* options, std::atomic<bool>& cancel) {
  if (options == nullptr) return {};
  const Path path{"options"};
  const WGEMMTuneOptions& given = required(options, path);
  const auto onTrial = [given, &cancel](const Trial&, const TuneProgress& progress) {
    const Trial& leader = progress.leader;
    if (given.onTrial != nullptr &&
        !given.onTrial(leader.kernel.c_str(), leader.seconds, progress.fraction, given.userdata))
      cancel = true;
  };
  return {.seconds = given.seconds,
          .sizes = sizesOf(given.sizes, path / "sizes"),
          .family = textOf(given.family),
          .onTrial = onTrial,
          .cancel = &cancel};
}

}  // namespace

// With C linkage, these are the functions that the header declares outside the namespace.
extern "C" {

const char* wgemmGetVersion() { return WGEMM_VERSION; }

WGEMMError wgemmCreateContext(WGPUInstance instance, WGPUDevice device, WGPUAdapter adapter,
                              WGEMMContext* context) {
  return create(context, "context", [&] { return Context(instance, device, adapter); });
}

WGEMMError wgemmGetRecommendedRequest(WGPUAdapter adapter, size_t* featureCount,
                                      WGPUFeatureName* features, WGPULimits* limits) {
  return guarded([&] {
    const std::size_t capacity = featureCount != nullptr ? *featureCount : 0;
    cleared(featureCount, "featureCount");
    cleared(limits, "limits");
    if (features == nullptr) failInvalid("features is null; expected an array");
    if (adapter == nullptr) failInvalid("adapter is null; expected a WGPUAdapter");
    const DeviceRequest request = recommendedRequest(adapter);
    if (request.features.size() > capacity)
      failInvalid("features has room for {}; expected {}", capacity, request.features.size());
    std::ranges::copy(request.features, features);
    *featureCount = request.features.size();
    *limits = request.limits;
  });
}

WGEMMError wgemmOpenContext(const WGEMMOpenOptions* options, WGEMMContext* context) {
  return create(context, "context", [&] {
    if (options == nullptr) return Context::open();
    const WGEMMOpenOptions& given = required(options, {"options"});
    return Context::open({textOf(given.adapter), given.defaultLimits != 0});
  });
}

WGEMMError wgemmContextGetInstance(WGEMMContext context, WGPUInstance* instance) {
  return give(instance, "instance", [&] { return valueOf(context, "context").instance(); });
}

WGEMMError wgemmContextGetDevice(WGEMMContext context, WGPUDevice* device) {
  return give(device, "device", [&] { return valueOf(context, "context").device(); });
}

WGEMMError wgemmContextSetWarningCallback(WGEMMContext context, WGEMMWarningCallback callback,
                                          void* userdata) {
  return guarded([&] {
    valueOf(context, "context").onWarning([=](const std::string& message) {
      if (callback != nullptr) callback(message.c_str(), userdata);
    });
  });
}

WGEMMError wgemmContextCompile(WGEMMContext context, const WGEMMProblem* problem,
                               const WGEMMOptions* options, WGEMMOp* op) {
  return create(op, "op", [&] {
    const CompileJob job = jobOf(problem, options);
    return valueOf(context, "context").compile(job.problem, job.options);
  });
}

WGEMMError wgemmContextCompileAsync(WGEMMContext context, const WGEMMProblem* problem,
                                    const WGEMMOptions* options, WGEMMPendingOp* pending) {
  return create(pending, "pending", [&] {
    const CompileJob job = jobOf(problem, options);
    return valueOf(context, "context").compileAsync(job.problem, job.options);
  });
}

WGEMMError wgemmPendingOpIsReady(WGEMMPendingOp pending, WGEMMBool* ready) {
  return give(ready, "ready", [&] { return valueOf(pending, "pending").ready(); });
}

WGEMMError wgemmPendingOpGet(WGEMMPendingOp pending, WGEMMOp* op) {
  return create(op, "op", [&] { return valueOf(pending, "pending").get(); });
}

WGEMMError wgemmOpIsReady(WGEMMOp op, WGEMMBool* ready) {
  return give(ready, "ready", [&] { return valueOf(op, "op").ready(); });
}

WGEMMError wgemmOpWait(WGEMMOp op) {
  return guarded([&] { valueOf(op, "op").wait(); });
}

WGEMMError wgemmOpPack(WGEMMOp op, WGPUComputePassEncoder pass, const WGEMMOperand* b,
                       WGEMMPackedWeights* weights) {
  return create(weights, "weights", [&] {
    const Op& target = valueOf(op, "op");
    const BufferView view = labelled(target.label(), [&] {
      if (required(b, {"b"}).slot != WGEMMSlot_B)
        failInvalid("b.slot is {}; expected WGEMMSlot_B", static_cast<int>(b->slot));
      return viewOf(*b, {"b"});
    });
    return target.pack(pass, view);
  });
}

WGEMMError wgemmOpGetOutput(WGEMMOp op, size_t sizeCount, const WGEMMSize* sizes, WGEMMDType* dtype,
                            WGEMMShape* shape, int64_t* bytes) {
  return guarded([&] {
    cleared(dtype, "dtype");
    cleared(shape, "shape");
    cleared(bytes, "bytes");
    const Op& target = valueOf(op, "op");
    const Plan plan = labelled(target.label(), [&] {
      return target.planner().plan(sizesOf({sizeCount, sizes}, {"sizes"}));
    });
    *dtype = toC<WGEMMDType>(plan.run.outDType);
    *shape = toC(plan.run.outShape);
    *bytes = plan.run.outBytes;
  });
}

WGEMMError wgemmOpGetScratchBytes(WGEMMOp op, size_t operandCount, const WGEMMOperand* operands,
                                  int64_t* bytes) {
  return give(bytes, "bytes", [&] {
    const Op& target = valueOf(op, "op");
    return target.scratchBytes(viewsFor(target, operandCount, operands));
  });
}

WGEMMError wgemmOpBind(WGEMMOp op, size_t operandCount, const WGEMMOperand* operands,
                       WGEMMBoundOp* bound) {
  return give(bound, "bound", [&] {
    const Op& target = valueOf(op, "op");
    return new WGEMMBoundOpImpl(target.bind(viewsFor(target, operandCount, operands)),
                                target.label());
  });
}

WGEMMError wgemmOpBindResizable(WGEMMOp op, size_t operandCount, const WGEMMOperand* operands,
                                WGEMMBoundOp* bound) {
  return give(bound, "bound", [&] {
    const Op& target = valueOf(op, "op");
    return new WGEMMBoundOpImpl(target.bindResizable(viewsFor(target, operandCount, operands)),
                                target.label());
  });
}

WGEMMError wgemmBoundOpResize(WGEMMBoundOp bound, size_t sizeCount, const WGEMMSize* sizes) {
  return guarded([&] {
    valueOf(bound, "bound");
    const Operands<Placement> given = labelled(bound->label, [&] {
      if (!bound->resizable)
        failInvalid("bound is from wgemmOpBind; expected one from wgemmOpBindResizable");
      return sizesOf({sizeCount, sizes}, {"sizes"});
    });
    bound->resizable.value().resize(given);
  });
}

WGEMMError wgemmBoundOpGetInfo(WGEMMBoundOp bound, WGEMMResultInfo* info) {
  return guarded([&] {
    const BoundOp& op = valueOf(bound, "bound");
    describe(op.outDType(), op.outShape(), op.kernel(), info);
  });
}

WGEMMError wgemmBoundOpEncode(WGEMMBoundOp bound, WGPUComputePassEncoder pass) {
  return guarded([&] { valueOf(bound, "bound").encode(openPass(pass)); });
}

WGEMMError wgemmBoundOpGetDispatchCount(WGEMMBoundOp bound, size_t* count) {
  return give(count, "count", [&] { return valueOf(bound, "bound").dispatchCount(); });
}

WGEMMError wgemmBoundOpEncodeDispatch(WGEMMBoundOp bound, WGPUComputePassEncoder pass,
                                      size_t index) {
  return guarded([&] { valueOf(bound, "bound").encode(openPass(pass), index); });
}

WGEMMError wgemmContextRun(WGEMMContext context, const WGEMMProblem* problem,
                           const WGEMMOptions* options, size_t operandCount,
                           const WGEMMHostOperand* operands, WGEMMHostResult* result) {
  return create(result, "result", [&] {
    const CompileJob job = jobOf(problem, options, Tensors::optional);
    const Operands<HostTensor> tensors =
        labelled(job.options.label, [&] { return hostTensorsOf(operandCount, operands); });
    return valueOf(context, "context").run(job.problem, tensors, job.options);
  });
}

WGEMMError wgemmHostResultGetInfo(WGEMMHostResult result, WGEMMResultInfo* info) {
  return guarded([&] {
    const HostResult& held = valueOf(result, "result");
    describe(held.dtype, held.shape, held.kernel, info);
  });
}

WGEMMError wgemmHostResultGetData(WGEMMHostResult result, const void** data, size_t* byteCount) {
  return guarded([&] {
    cleared(data, "data");
    cleared(byteCount, "byteCount");
    const std::vector<std::byte>& bytes = valueOf(result, "result").data;
    *data = bytes.data();
    *byteCount = bytes.size();
  });
}

WGEMMError wgemmContextAddTuning(WGEMMContext context, const char* json, size_t byteCount,
                                 const char* name) {
  return guarded([&] {
    const Context& target = valueOf(context, "context");
    if (json == nullptr) failInvalid("json is null; expected a tuning table");
    const std::string_view text(json, byteCount);
    target.addTuning(name != nullptr ? TuningTable::parse(text, name) : TuningTable::parse(text));
  });
}

WGEMMError wgemmContextGetTuning(WGEMMContext context, char** json) {
  return give(json, "json", [&] {
    const std::string text = toJson(valueOf(context, "context").tuning());
    return std::strcpy(new char[text.size() + 1], text.c_str());
  });
}

void wgemmFreeString(char* string) { delete[] string; }

WGEMMError wgemmContextTune(WGEMMContext context, const WGEMMProblem* problem,
                            const WGEMMTuneOptions* options) {
  return guarded([&] {
    std::atomic<bool> cancel = false;
    valueOf(context, "context").tune(problemOf(problem), tuneOptionsOf(options, cancel));
  });
}

WGEMMError wgemmContextCalibrate(WGEMMContext context, WGEMMCalibration* calibration) {
  return guarded([&] {
    if (calibration != nullptr) required(calibration, {"calibration"});
    const Calibration found = valueOf(context, "context").calibrate();
    if (calibration != nullptr) *calibration = figuresOf(found);
  });
}

WGEMMError wgemmContextGetCalibration(WGEMMContext context, WGEMMBool* found,
                                      WGEMMCalibration* calibration) {
  return give(found, "found", [&] {
    if (calibration != nullptr) required(calibration, {"calibration"});
    const std::optional<Calibration> known = valueOf(context, "context").calibration();
    if (known && calibration != nullptr) *calibration = figuresOf(*known);
    return known.has_value();
  });
}

}  // extern "C"
}  // namespace wgemm::c

// wgemm for C11, and for every language that can call C. docs/c.md is its manual.
//
// - A call that can fail returns a `WGEMMError`, which is null on success. After a failure, a
//   handle that the call was to give is null.
// - Handles are counted, as WebGPU's are. Release each one that a call gives you, errors included.
//   A handle keeps alive what it needs, so the order does not matter.
// - Begin every struct with its `_INIT` macro, which sets `structSize` and the defaults. A later
//   release adds fields only at the end, and tells your version of the struct by its size.
// - A null pointer to options or to an optional field, and an enum's `Undefined`, mean the default.
// - No call keeps a pointer to your structs or strings after it returns. Strings are UTF-8.
#ifndef WGEMM_WGEMM_C_H_
#define WGEMM_WGEMM_C_H_

#ifndef __has_include
#include <webgpu/webgpu.h>
#elif __has_include(<webgpu/webgpu.h>)
#include <webgpu/webgpu.h>
#else
#include <webgpu.h>
#endif

#include "wgemm/problem_c.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct WGEMMErrorImpl* WGEMMError;
/// A device, and the pipelines that are compiled for it.
typedef struct WGEMMContextImpl* WGEMMContext;
/// A problem that is compiling in the background.
typedef struct WGEMMPendingOpImpl* WGEMMPendingOp;
/// A problem with its shaders compiled.
typedef struct WGEMMOpImpl* WGEMMOp;
/// Constant weights, in the layout that the kernels read fastest.
typedef struct WGEMMPackedWeightsImpl* WGEMMPackedWeights;
/// An operation at one size on particular buffers.
typedef struct WGEMMBoundOpImpl* WGEMMBoundOp;
/// What `wgemmContextRun` has read back.
typedef struct WGEMMHostResultImpl* WGEMMHostResult;

/// The library's release, such as "0.2.0".
const char* wgemmGetVersion(void);

// Errors

typedef enum WGEMMErrorCode {
  WGEMMErrorCode_NoError = 0,
  WGEMMErrorCode_InvalidArgument = 1,
  WGEMMErrorCode_NotApplicable = 2,  ///< The forced kernel cannot run this problem on this device.
  WGEMMErrorCode_LimitExceeded = 3,
  WGEMMErrorCode_CompileFailed = 4,
  WGEMMErrorCode_OutOfMemory = 5,
  WGEMMErrorCode_DeviceLost = 6,
  WGEMMErrorCode_NoAdapter = 7,
  WGEMMErrorCode_Internal = 8,  ///< A fault of wgemm's. Please report it.
  WGEMMErrorCode_Cancelled = 9,
  WGEMMErrorCode_Force32 = 0x7FFFFFFF
} WGEMMErrorCode;

/// For null, these give `WGEMMErrorCode_NoError` and "". The message lives as long as the error.
WGEMMErrorCode wgemmErrorGetCode(WGEMMError error);
const char* wgemmErrorGetMessage(WGEMMError error);

// Operands

typedef enum WGEMMSlot {
  WGEMMSlot_Undefined = 0,
  WGEMMSlot_A = 1,
  WGEMMSlot_B = 2,
  WGEMMSlot_Scales = 3,
  WGEMMSlot_ZeroPoints = 4,
  WGEMMSlot_Bias = 5,
  WGEMMSlot_Addend = 6,
  WGEMMSlot_Out = 7,
  WGEMMSlot_Scratch = 8,  ///< Optional: without it, a bind takes the context's.
  WGEMMSlot_Length = 10,  ///< One u32, for a problem with `WGEMMDimKind_LengthUpTo`.
  WGEMMSlot_Q = 11,
  WGEMMSlot_K = 12,
  WGEMMSlot_V = 13,
  WGEMMSlot_Mask = 14,
  WGEMMSlot_Sinks = 15,
  WGEMMSlot_KVLengths = 16,
  WGEMMSlot_AZeroPoint = 17,
  WGEMMSlot_BZeroPoint = 18,
  WGEMMSlot_AScale = 19,
  WGEMMSlot_BScale = 20,
  WGEMMSlot_ChannelScale = 21,
  WGEMMSlot_Slopes = 22,
  WGEMMSlot_Multiplier = 23,
  WGEMMSlot_Residual = 24,
  WGEMMSlot_Force32 = 0x7FFFFFFF
} WGEMMSlot;

/// One of b's buffers, for a matmul with `rowsPerBuffer`. It never grows.
typedef struct WGEMMBufferPart {
  WGPUBuffer buffer;
  int64_t offset;
  int64_t size;  ///< The bytes from `offset` on that it may take, or -1 for all.
} WGEMMBufferPart;

/// An operand on the device. It has one of `buffer`, `packedWeights` and `parts`.
typedef struct WGEMMOperand {
  size_t structSize;
  WGEMMSlot slot;
  WGPUBuffer buffer;   ///< It needs STORAGE usage.
  int64_t offset;      ///< In bytes.
  int64_t size;        ///< The bytes from `offset` on that it may take, or -1 for all.
  WGEMMShape shape;    ///< Needed for a and b, or q and k, where they vary.
  WGEMMShape strides;  ///< Needed where they vary.
  WGEMMPackedWeights packedWeights;  ///< Only for b.
  size_t partCount;
  const WGEMMBufferPart* parts;
} WGEMMOperand;
#define WGEMM_OPERAND_INIT(slot, buffer) \
  {sizeof(WGEMMOperand), (slot), (buffer), 0, -1, WGEMM_SHAPE_INIT, WGEMM_SHAPE_INIT, NULL, 0, NULL}

/// The actual sizes of an operand whose sizes vary.
typedef struct WGEMMSize {
  size_t structSize;
  WGEMMSlot slot;
  WGEMMShape shape;
  WGEMMShape strides;
} WGEMMSize;
#define WGEMM_SIZE_INIT(slot) {sizeof(WGEMMSize), (slot), WGEMM_SHAPE_INIT, WGEMM_SHAPE_INIT}

/// The sizes of one run. It never grows.
typedef struct WGEMMSizes {
  size_t count;
  const WGEMMSize* values;
} WGEMMSizes;

/// A dense, row-major operand in host memory.
typedef struct WGEMMHostOperand {
  size_t structSize;
  WGEMMSlot slot;
  WGEMMDType dtype;
  const void* data;
  size_t byteCount;
  WGEMMShape shape;
} WGEMMHostOperand;
#define WGEMM_HOST_OPERAND_INIT(slot, data, byteCount) \
  {sizeof(WGEMMHostOperand), (slot), WGEMMDType_F32, (data), (byteCount), WGEMM_SHAPE_INIT}

/// What a bound operation gives, or a run gave.
typedef struct WGEMMResultInfo {
  size_t structSize;
  WGEMMDType dtype;
  WGEMMShape shape;
  /// Begins with the name of its family. It lives until the handle is resized, destroyed or freed.
  const char* kernel;
} WGEMMResultInfo;
#define WGEMM_RESULT_INFO_INIT \
  {sizeof(WGEMMResultInfo), WGEMMDType_Undefined, WGEMM_SHAPE_INIT, NULL}

// Contexts

/// Borrows your device. The adapter may be null; it names the vendor and its subgroup matrices.
WGEMMError wgemmCreateContext(WGPUInstance instance, WGPUDevice device, WGPUAdapter adapter,
                              WGEMMContext* context);

/// Gives what is worth adding to your own WGPUDeviceDescriptor. `featureCount` holds the capacity
/// of `features` before the call, and the number that were written after it. 16 are enough.
WGEMMError wgemmGetRecommendedRequest(WGPUAdapter adapter, size_t* featureCount,
                                      WGPUFeatureName* features, WGPULimits* limits);

typedef struct WGEMMOpenOptions {
  size_t structSize;
  WGEMMBool defaultLimits;  ///< WebGPU's default limits and no optional feature, as in a page.
  const char* adapter;      ///< Part of an adapter's name; by default the fastest kind.
} WGEMMOpenOptions;
#define WGEMM_OPEN_OPTIONS_INIT {sizeof(WGEMMOpenOptions), 0, NULL}

/// For a program that has no device yet: requests one with all that wgemm can use.
WGEMMError wgemmOpenContext(const WGEMMOpenOptions* options, WGEMMContext* context);

/// The context holds these WebGPU handles. Add a reference to keep one for longer.
WGEMMError wgemmContextGetInstance(WGEMMContext context, WGPUInstance* instance);
WGEMMError wgemmContextGetDevice(WGEMMContext context, WGPUDevice* device);

/// The callback is told of each setting that a call accepts but that has no effect. It runs on the
/// thread of that call. Null removes it.
typedef void (*WGEMMWarningCallback)(const char* message, void* userdata);
WGEMMError wgemmContextSetWarningCallback(WGEMMContext context, WGEMMWarningCallback callback,
                                          void* userdata);

// Compiling

typedef struct WGEMMOptions {
  size_t structSize;
  const char* label;   ///< Names the operation in errors, and in a debugger.
  const char* kernel;  ///< Forces a family ("tiled"), and any of its settings ("tiled:split=2").
  int64_t maxDispatchFlops;  ///< Longer work is cut into several dispatches. 0 suits the vendor.
  int64_t maxShaders;        ///< A cap on the problem's shaders, or 0 for the default.
  WGEMMBool shippedTuning;   ///< Use wgemm's own tuning table, where yours has no entry.
  WGEMMBool lazy;  ///< The operation is usable after its first kernel, and the others follow.
  size_t typicalSizeCount;
  const WGEMMSizes* typicalSizes;  ///< Kernels are chosen for these alone. All sizes still run.
} WGEMMOptions;
#define WGEMM_OPTIONS_INIT {sizeof(WGEMMOptions), NULL, NULL, 0, 0, 1, 0, 0, NULL}

WGEMMError wgemmContextCompile(WGEMMContext context, const WGEMMProblem* problem,
                               const WGEMMOptions* options, WGEMMOp* op);

/// Compiles in the background. `wgemmPendingOpGet` gives the planner's and the compiler's errors.
WGEMMError wgemmContextCompileAsync(WGEMMContext context, const WGEMMProblem* problem,
                                    const WGEMMOptions* options, WGEMMPendingOp* pending);
/// Never blocks. Poll it: it is what moves on to another kernel if a shader does not compile.
WGEMMError wgemmPendingOpIsReady(WGEMMPendingOp pending, WGEMMBool* ready);
/// Blocks until it is ready.
WGEMMError wgemmPendingOpGet(WGEMMPendingOp pending, WGEMMOp* op);

/// For a lazy operation: these ask whether all its kernels have compiled, and wait until they have.
WGEMMError wgemmOpIsReady(WGEMMOp op, WGEMMBool* ready);
WGEMMError wgemmOpWait(WGEMMOp op);

// Binding and encoding

/// For a problem with `constantB`: records the packing of b. Once the pass is submitted, b's buffer
/// may be destroyed.
WGEMMError wgemmOpPack(WGEMMOp op, WGPUComputePassEncoder pass, const WGEMMOperand* b,
                       WGEMMPackedWeights* weights);

/// The output's type and shape at these sizes, and the bytes that its buffer needs.
WGEMMError wgemmOpGetOutput(WGEMMOp op, size_t sizeCount, const WGEMMSize* sizes, WGEMMDType* dtype,
                            WGEMMShape* shape, int64_t* bytes);

/// The scratch that a bind needs. With a buffer for the output, give all the operands, as to a
/// bind. Without one, the answer is enough for whatever is left out.
WGEMMError wgemmOpGetScratchBytes(WGEMMOp op, size_t operandCount, const WGEMMOperand* operands,
                                  int64_t* bytes);

/// Checks the operands, and makes bind groups. It never compiles, submits or waits.
WGEMMError wgemmOpBind(WGEMMOp op, size_t operandCount, const WGEMMOperand* operands,
                       WGEMMBoundOp* bound);
/// The same, and makes the bind groups of every size that these buffers can hold.
WGEMMError wgemmOpBindResizable(WGEMMOp op, size_t operandCount, const WGEMMOperand* operands,
                                WGEMMBoundOp* bound);
/// For what `wgemmOpBindResizable` gave. It takes every shape and stride that a bind would need,
/// and refuses those of a slot that the problem lacks. What has been encoded keeps its sizes, and
/// after an error the sizes are as before. No other thread may use the operation meanwhile.
WGEMMError wgemmBoundOpResize(WGEMMBoundOp bound, size_t sizeCount, const WGEMMSize* sizes);
WGEMMError wgemmBoundOpGetInfo(WGEMMBoundOp bound, WGEMMResultInfo* info);

/// Sets the pass's pipeline and bind group 0, and dispatches. It allocates and compiles nothing.
WGEMMError wgemmBoundOpEncode(WGEMMBoundOp bound, WGPUComputePassEncoder pass);
/// A long product has several dispatches. Submitted one by one, in order, each stays under a GPU's
/// watchdog. An index past the end encodes nothing.
WGEMMError wgemmBoundOpGetDispatchCount(WGEMMBoundOp bound, size_t* count);
WGEMMError wgemmBoundOpEncodeDispatch(WGEMMBoundOp bound, WGPUComputePassEncoder pass,
                                      size_t index);

// One call on host memory

/// Uploads, runs, waits and reads back. The operands decide which tensors the problem has, and
/// their types and shapes, so leave its own tensors null.
WGEMMError wgemmContextRun(WGEMMContext context, const WGEMMProblem* problem,
                           const WGEMMOptions* options, size_t operandCount,
                           const WGEMMHostOperand* operands, WGEMMHostResult* result);
WGEMMError wgemmHostResultGetInfo(WGEMMHostResult result, WGEMMResultInfo* info);
/// The data is dense and row-major, and lives as long as the result.
WGEMMError wgemmHostResultGetData(WGEMMHostResult result, const void** data, size_t* byteCount);

// Tuning and calibration

/// Merges a table, in the JSON of docs/tuning.md, into the context's. Operations that are compiled
/// from then on follow it. Errors begin with `name`, which may be null.
WGEMMError wgemmContextAddTuning(WGEMMContext context, const char* json, size_t byteCount,
                                 const char* name);
/// Gives the context's table as JSON, to be stored. Free it with `wgemmFreeString`.
WGEMMError wgemmContextGetTuning(WGEMMContext context, char** json);
void wgemmFreeString(char* string);

/// Is told the fastest kernel so far, and the share of the budget that is spent, after each trial.
/// It returns false to end the search early.
typedef WGEMMBool (*WGEMMTuneCallback)(const char* kernel, double seconds, double fraction,
                                       void* userdata);

typedef struct WGEMMTuneOptions {
  size_t structSize;
  double seconds;      ///< After this long no new kernel is begun.
  WGEMMSizes sizes;    ///< A varying size that is not given is as large as can be bound.
  const char* family;  ///< If not null, the only family whose kernels may challenge.
  WGEMMTuneCallback onTrial;
  void* userdata;
} WGEMMTuneOptions;
#define WGEMM_TUNE_OPTIONS_INIT {sizeof(WGEMMTuneOptions), 10, {0, NULL}, NULL, NULL, NULL}

/// Searches for the fastest kernel on this device, and adds it to the context's table.
WGEMMError wgemmContextTune(WGEMMContext context, const WGEMMProblem* problem,
                            const WGEMMTuneOptions* options);

/// What was measured of a device. A figure of 0 was not measured; tuning.h describes each.
typedef struct WGEMMCalibration {
  size_t structSize;
  int64_t computeUnits;
  double flopsPerSecond;
  double matrixFlopsPerSecond;
  double bytesPerSecond;
  double launchSeconds;
  int64_t workgroupBytesPerUnit;
  int64_t registersPerThread;
  double spread;
} WGEMMCalibration;
#define WGEMM_CALIBRATION_INIT {sizeof(WGEMMCalibration), 0, 0, 0, 0, 0, 0, 0, 0}

/// Measures the device in about a second, and adds the result to the context's table, unless no
/// figure was steady. `calibration` may be null.
WGEMMError wgemmContextCalibrate(WGEMMContext context, WGEMMCalibration* calibration);
/// Tells whether the context's table has a calibration for this device. If so, and `calibration`
/// is not null, it is filled in.
WGEMMError wgemmContextGetCalibration(WGEMMContext context, WGEMMBool* found,
                                      WGEMMCalibration* calibration);

// Lifetimes. All of these do nothing with null, or with a handle of another kind.

/// These give back the GPU's resources at once, whoever else holds the handle, which must still be
/// released. After a context's, nothing of it compiles, binds or encodes. After an operation's, it
/// no longer binds or packs, but what it has bound goes on working. Destroy a bound operation only
/// after the last submit that holds it.
void wgemmContextDestroy(WGEMMContext context);
void wgemmOpDestroy(WGEMMOp op);
void wgemmBoundOpDestroy(WGEMMBoundOp bound);

void wgemmErrorRelease(WGEMMError error);
void wgemmContextAddRef(WGEMMContext context);
void wgemmContextRelease(WGEMMContext context);
void wgemmPendingOpAddRef(WGEMMPendingOp pending);
void wgemmPendingOpRelease(WGEMMPendingOp pending);
void wgemmOpAddRef(WGEMMOp op);
void wgemmOpRelease(WGEMMOp op);
void wgemmPackedWeightsAddRef(WGEMMPackedWeights weights);
void wgemmPackedWeightsRelease(WGEMMPackedWeights weights);
void wgemmBoundOpAddRef(WGEMMBoundOp bound);
void wgemmBoundOpRelease(WGEMMBoundOp bound);
void wgemmHostResultAddRef(WGEMMHostResult result);
void wgemmHostResultRelease(WGEMMHostResult result);

#ifdef __cplusplus
}  // extern "C"
#endif

#endif  // WGEMM_WGEMM_C_H_

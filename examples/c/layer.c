// A linear layer as an engine runs it, in C: compile, pack the weights, bind, resize and encode.
#include <stdio.h>
#include <stdlib.h>
#include <wgemm/wgemm_c.h>

enum { kMaxTokens = 16, kInputs = 3, kOutputs = 2 };

static void check(WGEMMError error) {
  if (error == NULL) return;
  fprintf(stderr, "layer: %s\n", wgemmErrorGetMessage(error));
  wgemmErrorRelease(error);
  exit(EXIT_FAILURE);
}

static WGPUBuffer createBuffer(WGPUDevice device, size_t bytes, WGPUBufferUsage usage) {
  const WGPUBufferDescriptor descriptor = {.usage = usage | WGPUBufferUsage_CopyDst, .size = bytes};
  return wgpuDeviceCreateBuffer(device, &descriptor);
}

static void onMapped(WGPUMapAsyncStatus status, WGPUStringView message, void* done, void* unused) {
  (void)unused;
  if (status != WGPUMapAsyncStatus_Success) {
    fprintf(stderr, "layer: %.*s\n", (int)message.length, message.data);
    exit(EXIT_FAILURE);
  }
  *(int*)done = 1;
}

static const float* waitForValues(WGPUInstance instance, WGPUBuffer buffer, size_t bytes) {
  int done = 0;
  const WGPUBufferMapCallbackInfo callback = {
      .mode = WGPUCallbackMode_AllowProcessEvents, .callback = onMapped, .userdata1 = &done};
  wgpuBufferMapAsync(buffer, WGPUMapMode_Read, 0, bytes, callback);
  while (!done) wgpuInstanceProcessEvents(instance);
  return wgpuBufferGetConstMappedRange(buffer, 0, bytes);
}

// relu(x * transpose(weights)), for any number of tokens up to the limit.
static WGEMMOp compileLayer(WGEMMContext context) {
  WGEMMTensor x = WGEMM_TENSOR_INIT, weights = WGEMM_TENSOR_INIT;
  x.shape = WGEMM_DIMS(WGEMM_UP_TO(kMaxTokens), WGEMM_FIXED(kInputs));
  weights.shape = WGEMM_DIMS(WGEMM_FIXED(kOutputs), WGEMM_FIXED(kInputs));
  WGEMMEpilogue epilogue = WGEMM_EPILOGUE_INIT;
  epilogue.activation = WGEMMActivation_Relu;

  WGEMMMatmul matmul = WGEMM_MATMUL_INIT;
  matmul.a = &x;
  matmul.b = &weights;
  matmul.transB = 1;
  matmul.constantB = 1;
  matmul.epilogue = &epilogue;

  WGEMMOp op;
  check(wgemmContextCompile(context, &matmul.problem, NULL, &op));
  return op;
}

int main(void) {
  // An engine would lend its own device, with wgemmCreateContext.
  WGEMMContext context;
  WGPUInstance instance;
  WGPUDevice device;
  check(wgemmOpenContext(NULL, &context));
  check(wgemmContextGetInstance(context, &instance));
  check(wgemmContextGetDevice(context, &device));
  const WGEMMOp op = compileLayer(context);

  const float inputs[][kInputs] = {{1, 2, 3}, {6, 5, 4}};
  const float weights[kOutputs][kInputs] = {{1, 1, 1}, {1, 0, -1}};
  const size_t outputBytes = sizeof(float[kMaxTokens][kOutputs]);
  const WGPUBufferUsage storage = WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc;
  const WGPUBuffer x = createBuffer(device, sizeof(float[kMaxTokens][kInputs]), storage);
  const WGPUBuffer w = createBuffer(device, sizeof weights, storage);
  const WGPUBuffer y = createBuffer(device, outputBytes, storage);
  const WGPUBuffer readback = createBuffer(device, outputBytes, WGPUBufferUsage_MapRead);
  const WGPUQueue queue = wgpuDeviceGetQueue(device);
  wgpuQueueWriteBuffer(queue, x, 0, inputs, sizeof inputs);
  wgpuQueueWriteBuffer(queue, w, 0, weights, sizeof weights);

  const WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
  const WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);

  WGEMMPackedWeights packed;
  const WGEMMOperand stored = WGEMM_OPERAND_INIT(WGEMMSlot_B, w);
  check(wgemmOpPack(op, pass, &stored, &packed));

  WGEMMOperand operands[] = {WGEMM_OPERAND_INIT(WGEMMSlot_A, x),
                             WGEMM_OPERAND_INIT(WGEMMSlot_B, NULL),
                             WGEMM_OPERAND_INIT(WGEMMSlot_Out, y)};
  operands[0].shape = WGEMM_SHAPE(1, kInputs);
  operands[1].packedWeights = packed;
  WGEMMBoundOp bound;
  check(wgemmOpBindResizable(op, 3, operands, &bound));

  WGEMMSize size = WGEMM_SIZE_INIT(WGEMMSlot_A);
  size.shape = WGEMM_SHAPE(2, kInputs);
  check(wgemmBoundOpResize(bound, 1, &size));
  check(wgemmBoundOpEncode(bound, pass));

  wgpuComputePassEncoderEnd(pass);
  wgpuComputePassEncoderRelease(pass);
  wgpuCommandEncoderCopyBufferToBuffer(encoder, y, 0, readback, 0, outputBytes);
  const WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
  wgpuQueueSubmit(queue, 1, &commands);
  const float* values = waitForValues(instance, readback, outputBytes);
  printf("%g %g\n%g %g\n", values[0], values[1], values[2], values[3]);  // 6 0, and 15 2.

  wgpuCommandBufferRelease(commands);
  wgpuCommandEncoderRelease(encoder);
  wgpuQueueRelease(queue);
  const WGPUBuffer buffers[] = {x, w, y, readback};
  for (size_t i = 0; i < 4; ++i) wgpuBufferRelease(buffers[i]);
  wgemmBoundOpRelease(bound);
  wgemmPackedWeightsRelease(packed);
  wgemmOpRelease(op);
  wgemmContextRelease(context);
  return EXIT_SUCCESS;
}

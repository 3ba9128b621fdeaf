// The functions on host memory, for js/src/host.ts. Each takes JSON and one tensor for each slot.
#include <nlohmann/json.hpp>

#include "api/one_call.h"
#include "json/forms.h"
#include "problem/declaration.h"
#include "wasm/mailbox.h"

namespace wgemm::wasm {
namespace {

Operands<HostTensor> readTensors() {
  NumberReader in;
  Operands<HostTensor> operands;
  for (const Slot slot : kHostSlots) {
    if (in.integer(slot, "present") == 0) continue;
    const auto dtype = static_cast<DType>(in.integer(slot, "dtype"));
    const auto address = static_cast<std::uintptr_t>(in.integer(slot, "data"));
    const auto size = static_cast<std::size_t>(in.integer(slot, "data"));
    const std::span data(reinterpret_cast<const std::byte*>(address), size);
    operands[slot] = HostTensor(dtype, data, in.list(slot, "shape"));
    operands[slot].strides = in.list(slot, "strides");
  }
  return operands;
}

void writeArray(NumberWriter& out, const HostArray& array) {
  out.add(array.dtype);
  out.add(reinterpret_cast<std::uintptr_t>(array.data.data()));
  out.add(array.data.size());
  out.addList(array.shape);
}

}  // namespace

/// Takes the settings of a one-call helper. Gives its problem, and the one that many shapes share,
/// if there is one.
WGEMM_EXPORT(hostDescribe)(double maxBufferSize) {
  return statusOf([&] {
    const AnyProblem own = withVaryingRows(
        withPartsThatFit(describeOperands(problemFromJson(readRequest()), readTensors()),
                         static_cast<std::int64_t>(maxBufferSize)));
    nlohmann::json reply;
    reply["own"] = problemToJson(own);
    if (const auto shared = withVaryingShape(own)) reply["shared"] = problemToJson(*shared);
    mailbox().text = reply.dump();
  });
}

WGEMM_EXPORT(hostVerify)(std::uint32_t samples) {
  return statusOf([&] {
    const Verification result = verify(problemFromJson(readRequest()), readTensors(), samples);
    mailbox().text = nlohmann::json(result).dump();
  });
}

/// Takes the options, and the weights as b. The arrays that it gives last until the next call.
WGEMM_EXPORT(hostQuantize)() {
  return statusOf([] {
    static QuantizedWeights result;
    const auto options = readRequest().get<QuantizeOptions>();
    result = quantize(readTensors().b, options);
    NumberWriter out;
    out.add(options.bits);
    out.add(options.blockSize);
    writeArray(out, result.b);
    writeArray(out, result.scales);
    out.add(result.zeroPoints.has_value());
    if (result.zeroPoints) writeArray(out, *result.zeroPoints);
  });
}

}  // namespace wgemm::wasm

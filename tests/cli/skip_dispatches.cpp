// Preloaded into the program, this drops every dispatch, so that every kernel is wrong.
#include <cstdint>

extern "C" void wgpuComputePassEncoderDispatchWorkgroups(void* /*pass*/, std::uint32_t /*x*/,
                                                         std::uint32_t /*y*/, std::uint32_t /*z*/) {
}

// What every kernel on subgroup matrices must know of the device.
#pragma once

#include "kernels/shader_builder.h"

namespace wgemm {

/// Says why the device has no matrices that work, or is empty.
std::string whyNoMatrices(const Target& target);
std::span<const MatrixConfig> offeredMatrices(const DeviceCaps& caps);
/// Whether the device has working matrices of the same types that do more at once.
bool isOutdone(const MatrixConfig& config, const Target& target);
/// Nothing tells which syntax an implementation takes, except that it refuses the other.
bool takesLegacySyntax(const MatrixConfig& config, const Target& target);
/// Returns the `Kernel::needs` of all kernels on these matrices.
std::string needsOf(const MatrixConfig& config, bool legacy);

/// Returns the size that subgroups have, or failing that the largest that they may have.
int subgroupSize(const Target& target);
/// Direct3D 12 wants each matrix in workgroup memory to start on a multiple of 128 bytes.
bool alignsMatrices(const DeviceCaps& caps);

/// Pins the subgroup size where it can, and provides `SUBGROUP_SIZE` and `SUBGROUP_SIZE_KNOWN`.
void enableMatrices(ShaderBuilder& shader, const Target& target);

}  // namespace wgemm

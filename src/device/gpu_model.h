// One GPU, as the cost model sees it. The figures steer the choice of kernels, and never a result.
#pragma once

namespace wgemm {

/// A multiprocessor, compute unit or core. The GPUs of one design differ mostly in how many they
/// have.
struct ComputeUnit {
  // In one cycle.
  double lanes = 128;         ///< Multiply-adds in f32.
  double dotProductCost = 4;  ///< Of `dot4I8Packed`, in those multiply-adds.
  double matrixMultiplies = 128;
  double f16SumsSpeedup = 1;  ///< Of the matrices.
  double workgroupBytes = 64;
  double cacheBytes = 48;

  // What its resident workgroups share.
  int threads = 1024;
  int registers = 32768;
  int workgroupStorage = 65536;

  int threadRegisters = 96;  ///< Beyond these a thread spills.
  int latencyCycles = 700;   ///< Of a read from device memory.
  int mostMatrixRows = 1024;
};

struct GpuModel {
  [[nodiscard]] double flopsPerSecond() const { return 2 * units * unit.lanes * cyclesPerSecond; }

  ComputeUnit unit;
  int units = 1;
  double cyclesPerSecond = 1e9;
  double memoryBytesPerSecond = 50e9;
  double launchSeconds = 8e-6;
  double lastCacheBytes = 4e6;
};

}  // namespace wgemm

// The fields of what is measured and tuned, as in fields.h.
#pragma once

#include "json/fields.h"
#include "tune/ladder.h"
#include "tune/workload.h"

namespace wgemm {

void forEachField(Is<TuningEntry> auto& self, auto&& visit) {
  WGEMM_FIELD(adapter);
  WGEMM_FIELD(implementation);
  WGEMM_FIELD(features);
  WGEMM_FIELD(kind);
  WGEMM_FIELD(sizes);
  WGEMM_FIELD(kernel);
  WGEMM_FIELD(seconds);
  WGEMM_FIELD(defaultKernel);
  WGEMM_FIELD(defaultSeconds);
}

void forEachField(Is<Calibration> auto& self, auto&& visit) {
  WGEMM_FIELD(adapter);
  WGEMM_FIELD(implementation);
  WGEMM_FIELD(computeUnits);
  WGEMM_FIELD(flopsPerSecond);
  WGEMM_FIELD(matrixFlopsPerSecond);
  WGEMM_FIELD(bytesPerSecond);
  WGEMM_FIELD(launchSeconds);
  WGEMM_FIELD(workgroupBytesPerUnit);
  WGEMM_FIELD(registersPerThread);
  WGEMM_FIELD(spread);
}

void forEachField(Is<TuningTable> auto& self, auto&& visit) {
  WGEMM_FIELD(entries);
  WGEMM_FIELD(calibrations);
}

void forEachField(Is<Placement> auto& self, auto&& visit) {
  WGEMM_FIELD(shape);
  WGEMM_FIELD(strides);
}

void forEachField(Is<TuneOptions> auto& self, auto&& visit) {
  WGEMM_FIELD(seconds);
  WGEMM_FIELD(sizes);
  WGEMM_FIELD(family);
}

void forEachField(Is<SweepOptions> auto& self, auto&& visit) {
  WGEMM_FIELD(size);
  WGEMM_FIELD(rungs);
  WGEMM_FIELD(seconds);
}

void forEachField(Is<Trial> auto& self, auto&& visit) {
  WGEMM_FIELD(kernel);
  WGEMM_FIELD(seconds);
  WGEMM_FIELD(error);
}

void forEachField(Is<Tuned> auto& self, auto&& visit) {
  WGEMM_FIELD(entry);
  WGEMM_FIELD(trials);
  WGEMM_FIELD(flops);
  WGEMM_FIELD(cancelled);
}

void forEachField(Is<Measurement> auto& self, auto&& visit) {
  WGEMM_FIELD(kernel);
  WGEMM_FIELD(verification);
  WGEMM_FIELD(seconds);
  WGEMM_FIELD(timestamps);
  WGEMM_FIELD(flops);
  WGEMM_FIELD(bytes);
  WGEMM_FIELD(resources);
}

void forEachField(Is<Rung> auto& self, auto&& visit) {
  WGEMM_FIELD(name);
  WGEMM_FIELD(description);
  WGEMM_FIELD(kernel);
  WGEMM_FIELD(error);
  WGEMM_FIELD(seconds);
  WGEMM_FIELD(gigaflopsPerSecond);
  WGEMM_FIELD(speedUp);
  WGEMM_FIELD(shareOfPeak);
  WGEMM_FIELD(shareOfBandwidth);
  WGEMM_FIELD(resources);
  WGEMM_FIELD(wrong);
}

void forEachField(Is<Peaks> auto& self, auto&& visit) {
  WGEMM_FIELD(flopsPerSecond);
  WGEMM_FIELD(matrixFlopsPerSecond);
  WGEMM_FIELD(bytesPerSecond);
}

void forEachField(Is<Sweep> auto& self, auto&& visit) {
  WGEMM_FIELD(size);
  WGEMM_FIELD(peaks);
  WGEMM_FIELD(rungs);
  WGEMM_FIELD(cancelled);
}

void forEachField(Is<RandomOperand> auto& self, auto&& visit) {
  WGEMM_FIELD(dtype);
  WGEMM_FIELD(shape);
  WGEMM_FIELD(strides);
  WGEMM_FIELD(bytes);
  WGEMM_FIELD(blockFormat);
}

void forEachField(Is<Workload> auto& self, auto&& visit) {
  WGEMM_FIELD(problem);
  WGEMM_FIELD(operands);
  WGEMM_FIELD(copies);
  WGEMM_FIELD(flops);
  WGEMM_FIELD(bytes);
  WGEMM_FIELD(hasLength);
  WGEMM_FIELD(parts);
}

void forEachField(Is<ProbeRun> auto& self, auto&& visit) {
  WGEMM_FIELD(shader);
  WGEMM_FIELD(workgroups);
  WGEMM_FIELD(rounds);
  WGEMM_FIELD(dispatches);
  WGEMM_FIELD(bufferBytes);
}

void forEachField(Is<Probe> auto& self, auto&& visit) {
  WGEMM_FIELD(peak);
  WGEMM_FIELD(shader);
  WGEMM_FIELD(run);
  WGEMM_FIELD(work);
}

void forEachField(Is<Step> auto& self, auto&& visit) {
  WGEMM_FIELD(name);
  WGEMM_FIELD(description);
  WGEMM_FIELD(problem);
  WGEMM_FIELD(kernel);
}

void forEachField(Is<Ladder> auto& self, auto&& visit) {
  WGEMM_FIELD(size);
  WGEMM_FIELD(probes);
  WGEMM_FIELD(steps);
}

}  // namespace wgemm

// Written by `./run bench selection fit`.
#include "plan/coefficients.h"

namespace wgemm {

// clang-format off
const Coefficients kFitted{
  .loops = {{
    {
      .registerShare = 0.738,
      .registerBase = 7.64,
      .instruction = 1.11,
      .workgroupByte = 1.15,
      .lookup = 0.79,
      .finish = 1.02,
      .stepLatency = 0.621,
      .missLatency = 1.09,
      .exposedTransit = 1.21,
      .stall = 1.2,
      .finishStall = 11.7,
    },
    {
      .registerShare = 0.998,
      .registerBase = 4.99,
      .instruction = 1.03,
      .workgroupByte = 1.34,
      .lookup = 1.34,
      .finish = 0.261,
      .stepLatency = 0.605,
      .missLatency = 0.229,
      .exposedTransit = 0.435,
      .stall = 0.843,
      .finishStall = 14.8,
    },
    {
      .registerShare = 0.8,
      .registerBase = 26.9,
      .instruction = 2.35,
      .workgroupByte = 1.37,
      .lookup = 1.04,
      .finish = 0.811,
      .stepLatency = 0.519,
      .missLatency = 0.619,
      .exposedTransit = 0.473,
      .stall = 0.36,
      .finishStall = 7.37,
    },
  }},
  .registerDoubt = 0.0799,
  .spill = 7.05,
  .longCode = 5.34e-06,
  .rolledSum = 0.00401,
  .storageByte = 0.557,
  .partialLineByte = 0.0161,
  .storedRow = 0.286,
  .firstLatency = 0.112,
  .laterRead = 0.416,
  .tailWait = 0.729,
  .acrossSteps = 2.78,
  .acrossLatency = 0.724,
  .partsOverlap = 0.22,
  .waitingOverlap = 0.621,
  .memoryOverlap = 0.488,
  .missedByte = 0.914,
  .cachedByte = 0.264,
  .writtenByte = 1.4,
  .partialSumByte = 1.03,
  .copiedByte = 6.29,
  .narrowStore = 0.567,
  .seamBytes = 15.3,
  .burstOverhead = 18.1,
  .launch = 1.08,
  .passLaunch = 1.07,
  .sliceLatency = 0.145,
};
// clang-format on

}  // namespace wgemm

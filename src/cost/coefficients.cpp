// Written by `./run bench selection fit`.
#include "cost/coefficients.h"

namespace wgemm {

// clang-format off
const Coefficients kFitted{
  .loops = {{
    {
      .registerShare = 0.746,
      .registerBase = 7.44,
      .instruction = 1.08,
      .workgroupByte = 1.08,
      .lookup = 0.76,
      .epilogue = 1.12,
      .stepLatency = 0.622,
      .missLatency = 1.29,
      .exposedTransit = 1.27,
      .stall = 1.22,
      .epilogueStall = 11.8,
    },
    {
      .registerShare = 0.997,
      .registerBase = 5.3,
      .instruction = 1.12,
      .workgroupByte = 1.39,
      .lookup = 1.36,
      .epilogue = 0.254,
      .stepLatency = 0.49,
      .missLatency = 0.27,
      .exposedTransit = 0.666,
      .stall = 0.859,
      .epilogueStall = 14,
    },
    {
      .registerShare = 0.833,
      .registerBase = 21.5,
      .instruction = 2.39,
      .workgroupByte = 1.35,
      .lookup = 1.01,
      .epilogue = 0.73,
      .stepLatency = 0.515,
      .missLatency = 0.705,
      .exposedTransit = 0.581,
      .stall = 0.384,
      .epilogueStall = 7.22,
    },
  }},
  .registerDoubt = 0.0768,
  .spill = 6.62,
  .longCode = 5.35e-06,
  .rolledSum = 0.00408,
  .storageByte = 0.342,
  .partialLineByte = 0.0164,
  .storedRow = 0.978,
  .firstLatency = 0.129,
  .laterRead = 0.449,
  .tailWait = 0.7,
  .acrossSteps = 2.8,
  .acrossLatency = 0.756,
  .partsOverlap = 0.198,
  .waitingOverlap = 0.589,
  .memoryOverlap = 0.456,
  .missedByte = 0.945,
  .cachedByte = 0.277,
  .writtenByte = 1.53,
  .partialSumByte = 1.07,
  .narrowStore = 0.938,
  .seamBytes = 27.2,
  .burstOverhead = 14.8,
  .launch = 1.09,
  .passLaunch = 1.07,
  .sliceLatency = 0.151,
};
// clang-format on

}  // namespace wgemm

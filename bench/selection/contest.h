// The kernels that were timed on one layer at one size, as the cost model sees them.
#pragma once

#include <memory>

#include "plan/ranking.h"
#include "recording.h"

namespace wgemm::selection {

class Contest {
 public:
  struct Entry {
    Timing timing;
    Candidate candidate;
    OpCounts counts;
    MemoryUse use;
    ProblemShape shape;  ///< In the kernel's mapping.
    bool isOffered;      ///< The planner lists it; the others are what only `tune` would find.
  };

  /// Leaves out the kernels that do not apply to `target`, which must outlive it.
  Contest(const RecordedLayer& layer, const RecordedSize& size, const Target& target);

  /// On the first GPU of the target's profile.
  [[nodiscard]] double estimate(const Entry& entry, const Coefficients& coefficients) const;

  /// Of the timed kernels that the planner offers, the one that it ranks first.
  [[nodiscard]] const Entry& choice() const;
  [[nodiscard]] const Entry& fastest() const;
  /// The speed of `choice` over that of `fastest`.
  [[nodiscard]] double share() const { return fastest().timing.seconds / choice().timing.seconds; }

  [[nodiscard]] ProblemShape extents() const { return shapeOf(actual_.canonical()); }

  std::vector<Entry> entries;

 private:
  const Target* target_;
  std::shared_ptr<const Operation> operation_;
  MappedNests largest_, actual_;
  std::vector<Candidate> offered_;
};

/// Of the layers that are held out, or of the others.
std::vector<Contest> contestsOf(const Recording& recording, bool heldOut, const Target& target);

struct Shares {
  double geometricMean = 1, worst = 1;
};
Shares sharesOf(std::span<const Contest> contests);

/// The device as a planner sees it that is told less than its name.
DeviceCaps withVendorOnly(DeviceCaps caps);
DeviceCaps withoutName(DeviceCaps caps);
/// As in a stock Chromium on NVIDIA's GPUs.
DeviceCaps withoutMatrices(DeviceCaps caps);

}  // namespace wgemm::selection

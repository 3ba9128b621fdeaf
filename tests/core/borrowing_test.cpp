// What a device takes from entries and calibrations whose key is not quite its own.
#include "devices.h"
#include "table/key.h"
#include "table/lookup.h"
#include "tune/search.h"

namespace wgemm::test {
namespace {

/// No cost model would choose these.
const std::string kOdd = "tiled:tile=24x40x8,block=2x4,vector=2,pad=3,prefetch=0,leave=0,unroll=1";
const std::string kOtherOdd = "naive:tile=3x5";

DeviceCaps named(const std::string& vendor, const std::string& description) {
  DeviceCaps caps = hopper();
  caps.vendor = vendor;
  caps.description = description;
  caps.implementation = "wgpu-native";
  caps.subgroupMatrix = false;
  return caps;
}

DeviceCaps inChromium(const std::string& vendor, const std::string& architecture = "") {
  DeviceCaps caps = named(vendor, "");
  caps.architecture = architecture;
  caps.implementation = "dawn";
  caps.shaderF16 = false;
  return caps;
}

DeviceCaps onDawn() {
  DeviceCaps caps = hopper();
  caps.implementation = "dawn";
  return caps;
}

const DeviceCaps kNamedH100 = named("nvidia", "NVIDIA H100 80GB HBM3");
const DeviceCaps kNamedRtx = named("nvidia", "NVIDIA GeForce RTX 4090");
const Matmul kSquare = matmul(1024, 1024, 1024);

/// An entry for `kernel` and a calibration, as this device would make them.
TuningTable madeOn(const DeviceCaps& caps, const std::string& kernel = kOdd,
                   const Problem& problem = kSquare) {
  Search search(problem, caps, {});
  search.report({kernel, 1e-3});
  Calibration calibration = calibrationKeyOf(caps);
  calibration.computeUnits = 100;
  return {{search.result()}, {calibration}};
}

TuningTable joined(TuningTable table, const TuningTable& more) {
  table.merge(more);
  return table;
}

std::vector<Verdict> explained(const TuningTable& table, const DeviceCaps& caps,
                               const Problem& problem = kSquare) {
  return Planner(problem, caps, {.shippedTuning = false}, {}, table).explain();
}

bool lends(const TuningTable& table, const DeviceCaps& caps) {
  const bool takesEntry = explained(table, caps).front().kernel == kOdd;
  EXPECT_EQ(calibrationFor(table, caps) != nullptr, takesEntry);
  return takesEntry;
}

TEST(Borrowing, ATableGoesFromABrowserToTheNamedGpuAndBack) {
  for (const auto& [vendor, architecture, description] :
       std::initializer_list<std::array<const char*, 3>>{
           {"nvidia", "", "NVIDIA H100 80GB HBM3"},
           {"nvidia", "lovelace", "NVIDIA GeForce RTX 4090"},
           {"nvidia", "turing", "Tesla T4"},
           {"amd", "rdna-3", "AMD Radeon RX 7900 XTX (RADV NAVI31)"},
           {"intel", "gen-12lp", "Intel(R) Iris(R) Xe Graphics"},
           {"apple", "metal-3", "Apple M2"},
           {"qualcomm", "adreno-7xx", "Adreno (TM) 740"},
           {"arm", "valhall", "Mali-G710"},
           {"google", "swiftshader", "SwiftShader Device (Subzero)"}}) {
    SCOPED_TRACE(description);
    EXPECT_TRUE(lends(madeOn(inChromium(vendor, architecture)), named(vendor, description)));
    EXPECT_TRUE(lends(madeOn(named(vendor, description)), inChromium(vendor, architecture)));
  }
}

TEST(Borrowing, ExplainSaysWhatIsBorrowedAndFromWhere) {
  const TuningTable table = madeOn(inChromium("nvidia"));
  EXPECT_EQ(explained(table, kNamedH100).front().reason,
            "the tuning table names it, in a borrowed entry that was tuned on nvidia under dawn "
            "with subgroups, 48 KiB");
  EXPECT_TRUE(contains(explained(table, kNamedH100, matmul(64, 64, 64)).front().reason,
                       "by a borrowed calibration that was measured on nvidia under dawn"));
  EXPECT_EQ(explained(table, inChromium("nvidia")).front().reason, "the tuning table names it");
}

TEST(Borrowing, NothingComesFromAGpuThatIsKnownToBeAnother) {
  EXPECT_FALSE(lends(madeOn(kNamedRtx), named("nvidia", "NVIDIA GeForce RTX 3050")));
  EXPECT_FALSE(lends(madeOn(inChromium("amd", "rdna-3")), kNamedRtx));
  EXPECT_FALSE(lends(madeOn(kNamedRtx), inChromium("amd", "rdna-3")));
  EXPECT_FALSE(lends(madeOn(inChromium("nvidia", "ampere")), inChromium("nvidia", "lovelace")));
  DeviceCaps withArchitecture = kNamedRtx;
  withArchitecture.architecture = "lovelace";
  EXPECT_FALSE(lends(madeOn(inChromium("nvidia", "ampere")), withArchitecture));
  EXPECT_TRUE(lends(madeOn(inChromium("nvidia", "lovelace")), withArchitecture));
}

TEST(Borrowing, ADeviceWithNoVendorNeitherLendsNorBorrows) {
  EXPECT_FALSE(lends(madeOn(inChromium("")), kNamedRtx));
  EXPECT_FALSE(lends(madeOn(kNamedRtx), inChromium("")));
}

TEST(Borrowing, ThereIsNoGuessingAmongSeveralGpus) {
  const TuningTable browser = madeOn(inChromium("nvidia"));
  EXPECT_FALSE(lends(joined(madeOn(kNamedH100), madeOn(kNamedRtx)), inChromium("nvidia")));
  EXPECT_FALSE(lends(joined(browser, madeOn(inChromium("nvidia", "ampere"))), kNamedRtx));
  // The browser may have run on the other card.
  EXPECT_FALSE(lends(joined(browser, madeOn(kNamedH100)), kNamedRtx));
  EXPECT_TRUE(lends(joined(browser, madeOn(named("intel", "Intel(R) UHD 770"))), kNamedRtx));
}

TEST(Borrowing, TheDevicesOwnEntryAndCalibrationWin) {
  DeviceCaps sameName = onDawn();
  sameName.description = kNamedH100.description;
  for (const DeviceCaps& other : {inChromium("nvidia"), sameName}) {
    const TuningTable own = madeOn(kNamedH100, kOtherOdd);
    EXPECT_TRUE(lends(madeOn(other), kNamedH100));
    for (const TuningTable& table : {joined(own, madeOn(other)), joined(madeOn(other), own)}) {
      EXPECT_EQ(explained(table, kNamedH100).front().kernel, kOtherOdd);
      EXPECT_EQ(*calibrationFor(table, kNamedH100), own.calibrations[0]);
    }
  }
}

TEST(Borrowing, TheShippedTableServesOnlyWhatItWasMadeOn) {
  const auto isTuned = [](const DeviceCaps& caps) {
    return contains(Planner(matmul(4096, 4096, 4096), caps).explain().front().reason, "tuning");
  };
  DeviceCaps hidden = onDawn();
  hidden.description = "";
  EXPECT_TRUE(isTuned(onDawn()));
  EXPECT_FALSE(isTuned(hidden));
  EXPECT_FALSE(isTuned(kNamedH100));
}

TEST(Borrowing, AnEntryTunedWithoutMatricesDoesNotHideThem) {
  const Matmul large = matmul(1024, 1024, 1024, DType::f16);
  const std::vector<Verdict> verdicts =
      explained(madeOn(inChromium("nvidia"), kOdd, large), onDawn(), large);
  EXPECT_TRUE(verdicts.front().kernel.starts_with("subgroup_matrix"));
  EXPECT_TRUE(contains(verdicts.back().reason, "with only subgroups, 48 KiB, which ruled out"));

  const Matmul row = matmul(1, 4096, 4096, DType::f16);
  EXPECT_EQ(explained(madeOn(inChromium("nvidia"), kOdd, row), onDawn(), row).front().kernel, kOdd);
}

TEST(Borrowing, AnEntryThatNeedsAMissingFeatureIsSkipped) {
  const Matmul large = matmul(1024, 1024, 1024, DType::f16);
  const TuningTable table = madeOn(onDawn(), explained({}, onDawn(), large).front().kernel, large);
  const std::vector<Verdict> verdicts = explained(table, inChromium("nvidia"), large);
  EXPECT_TRUE(verdicts.front().kernel.starts_with("tiled"));
  EXPECT_TRUE(contains(verdicts.back().reason, "tuning table is skipped"));
}

TEST(Borrowing, AllowingF16SumsKeepsTheEntryThatWonWithoutThem) {
  const Matmul exact = matmul(1024, 1024, 1024, DType::f16);
  Matmul allowed = exact;
  allowed.precision.f16Sums = true;
  const TuningTable without = madeOn(onDawn(), kOdd, exact);
  const TuningTable with = madeOn(onDawn(), kOtherOdd, allowed);
  const Verdict borrowed = explained(without, onDawn(), allowed).front();
  EXPECT_EQ(borrowed.kernel, kOdd);
  EXPECT_TRUE(contains(borrowed.reason, "tuned without f16Sums"));
  EXPECT_EQ(explained(joined(without, with), onDawn(), allowed).front().kernel, kOtherOdd);
  EXPECT_NE(explained(with, onDawn(), exact).front().kernel, kOtherOdd);
}

TEST(Borrowing, APermissionThatGainsNothingKeepsTheEntryThatWonWithoutIt) {
  for (const std::int64_t side : {256, 4096}) {
    Matmul problem = matmul(side, side, side);
    const TuningTable without = madeOn(onDawn(), kOdd, problem);
    problem.precision.splitF32 = true;
    const Verdict chosen = explained(without, onDawn(), problem).front();
    EXPECT_EQ(chosen.kernel == kOdd, side == 256);
    EXPECT_EQ(contains(chosen.reason, "tuned without splitF32"), side == 256);
  }
}

TEST(Borrowing, ACalibrationThatFoundNothingReplacesAndHidesNothing) {
  const TuningTable empty{.calibrations = {calibrationKeyOf(kNamedRtx)}};
  EXPECT_EQ(joined(madeOn(kNamedRtx), empty).calibrations, madeOn(kNamedRtx).calibrations);
  TuningTable table = madeOn(inChromium("nvidia"));
  table.calibrations.push_back(empty.calibrations[0]);
  EXPECT_EQ(calibrationFor(table, kNamedRtx)->adapter, "nvidia");
}

}  // namespace
}  // namespace wgemm::test

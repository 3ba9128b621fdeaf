#include "files/tuning_file.h"

#include <cstdlib>
#include <thread>

#include "files/input.h"
#include "files/output.h"
#include "options/warning.h"
#include "support/fail.h"
#include "table/key.h"

namespace wgemm::cli {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// A folder beside the file: making one is atomic on every system, and on network drives.
class Lock {
 public:
  explicit Lock(const std::string& path) : folder_(fs::weakly_canonical(path) += ".lock") {
    std::error_code error;
    while (!fs::create_directory(folder_, error)) {
      // The holder may let go between the attempt and the library's look at why it failed.
      if (error && error != std::errc::file_exists) {
        failInvalid("{}: it could not be locked for writing: {}", path, error.message());
      }
      const auto taken = fs::last_write_time(folder_, error);
      // A writer needs milliseconds, so this one was killed.
      if (!error && std::chrono::abs(fs::file_time_type::clock::now() - taken) > 30s &&
          !fs::remove(folder_, error) && error) {
        failInvalid("{}: its old lock {} could not be removed: {}", path, folder_.string(),
                    error.message());
      }
      std::this_thread::sleep_for(5ms);
    }
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() {
    std::error_code ignored;
    fs::remove(folder_, ignored);
  }

 private:
  fs::path folder_;
};

}  // namespace

std::string defaultTuningPath() {
  for (const auto& [variable, below] :
       {std::pair("XDG_CACHE_HOME", ""), std::pair("LOCALAPPDATA", ""),
        std::pair("HOME", ".cache")}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder != 0) {
      return (fs::path(folder) / below / "wgemm" / "tuning.json").string();
    }
  }
  return {};
}

TuningTable readTuning(const std::string& path) {
  std::error_code ignored;
  if (!fs::exists(path, ignored)) return {};
  const std::string text = readText(path);
  return text.empty() ? TuningTable() : TuningTable::parse(text, path);
}

TuningTable readTuningWithWarnings(const std::string& path) {
  TuningTable table = readTuning(path);
  warn(misspeltFeatures(table, path));
  return table;
}

void checkWritable(const std::string& path) {
  std::error_code ignored;
  fs::create_directories(fs::path(path).parent_path(), ignored);
  const StagedFile neverCommitted(path, {std::span<const std::byte>()});
}

void mergeIntoFile(const std::string& path, const TuningTable& newer) {
  checkWritable(path);
  const Lock lock(path);
  TuningTable table = readTuning(path);
  table.merge(newer);
  const std::string text = toJson(table);
  StagedFile(path, {std::as_bytes(std::span(text))}).commit();
}

}  // namespace wgemm::cli

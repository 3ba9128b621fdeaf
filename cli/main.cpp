#include <cstdio>
#include <exception>
#include <new>

#include "commands/commands.h"

namespace wgemm::cli {
namespace {

void addCommands(const Command& program) {
  for (const auto add :
       {addMatmul, addMatmulInteger, addConvolutions, addAttention, addQuantize, addDevices,
        addExplain, addEmit, addBench, addSweep, addTune, addCalibrate, addDemo}) {
    add(program);
  }
}

int report(const char* message) {
  std::fflush(stdout);
  std::fprintf(stderr, "wgemm: %s\n", message);
  return 1;
}

}  // namespace
}  // namespace wgemm::cli

int main(int argc, char** argv) {
  using wgemm::cli::report;
  try {
    const int status = wgemm::cli::runCommandLine(argc, argv, wgemm::cli::addCommands);
    return std::fflush(stdout) == 0 ? status : report("standard output could not be written");
  } catch (const std::bad_alloc&) {
    return report("the host is out of memory");
  } catch (const std::exception& error) {
    return report(error.what());
  }
}

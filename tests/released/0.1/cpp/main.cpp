// A program that was written for release 0.1. Its argument is the path of fixtures/tuning.json.
#include <exception>

#include "check.h"

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  client::checkNames();
  client::checkAggregates();
  client::checkHost();
  client::checkPlanner();

  const wgemm::Context context = wgemm::Context::open();
  client::checkOneCall(context);
  client::checkEngine(context.instance());
  client::checkStoredTuning(context, argv[1]);
  client::checkMeasuring(context);
  return client::failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "unexpected exception: %s\n", error.what());
  return 1;
}

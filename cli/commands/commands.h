// Each adds its command to the program.
#pragma once

#include <memory>

#include "options/command.h"

namespace wgemm::cli {

void addMatmul(const Command& program);
void addMatmulInteger(const Command& program);
void addConvolutions(const Command& program);
void addAttention(const Command& program);
void addQuantize(const Command& program);
void addDevices(const Command& program);
void addExplain(const Command& program);
void addEmit(const Command& program);
void addBench(const Command& program);
void addSweep(const Command& program);
void addTune(const Command& program);
void addCalibrate(const Command& program);
void addDemo(const Command& program);

/// `State` has `addOptions(command)`, and `run()` for when they have been read into it.
template <class State>
void addCommand(const Command& program, const std::string& name, const std::string& help) {
  const Command command = program.subcommand(name, help);
  const auto state = std::make_shared<State>();
  state->addOptions(command);
  command.onRun([state] { state->run(); });
}

}  // namespace wgemm::cli

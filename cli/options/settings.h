// The options that several commands share. Each writes into a target that outlives the parse.
#pragma once

#include "options/command.h"
#include "wgemm/plan.h"

namespace wgemm::cli {

/// Everything about a problem but its tensors.
void addSettings(const Command& command, Matmul& matmul);
void addSettings(const Command& command, Conv2d& conv);

void addKernelOption(const Command& command, Options& options);
void addJsonFlag(const Command& command, bool& json);

}  // namespace wgemm::cli

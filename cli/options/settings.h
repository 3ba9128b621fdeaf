// The options that several commands share. Each writes into a target that outlives the parse.
#pragma once

#include <map>

#include "options/command.h"
#include "wgemm/plan.h"

namespace wgemm::cli {

/// The option by which each number that may go unread was given, under the name of its field.
using GivenOptions = std::map<std::string_view, std::string>;

/// Everything about a problem but its tensors.
void addSettings(const Command& command, Matmul& matmul, GivenOptions& given);
void addSettings(const Command& command, Conv1d& conv, GivenOptions& given);
void addSettings(const Command& command, Conv2d& conv, GivenOptions& given);
/// Call `fitToRank` once a's shape is known.
void addSettings(const Command& command, ConvTranspose& conv, GivenOptions& given);
void addSettings(const Command& command, Attention& attention, GivenOptions& given);
/// The same for a product of bytes, which has no accuracy to give up.
void addIntegerSettings(const Command& command, Matmul& matmul, GivenOptions& given);

/// A warning for each option that was given and that the problem does not read.
std::vector<std::string> unusedOptions(const AnyProblem& problem, const GivenOptions& given);

/// Repeats the numbers that were given once for all dimensions or sides, for an a of `rank` axes.
void fitToRank(ConvTranspose& conv, std::size_t rank);

/// --trans-b says nothing false of blocks, so it gets a warning where the library would refuse it.
void dropTransposeOfBlocks(Matmul& matmul, std::vector<std::string>& warnings);

void addKernelOption(const Command& command, Options& options);
void addJsonFlag(const Command& command, bool& json);

}  // namespace wgemm::cli

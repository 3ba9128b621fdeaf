// For the runtimes, which ask more of a planner than its public methods answer.
#pragma once

#include "plan/operation_planner.h"

namespace wgemm {

const OperationPlanner& internalsOf(const Planner& planner);

}  // namespace wgemm

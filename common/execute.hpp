#pragma once

#include "common/operands.hpp"
#include "common/plan.hpp"

namespace lanesort::detail {

void execute(const checked_call& checked, void (*call)(const void* planner, plan& out), const void* planner);

// Runs `planner(plan&)` on the call's queue. Every kernel is loaded and all scratch is held before the first
// launch, so a refusal changes nothing. Under `prepare` it stops there.
template <class Planner>
void execute(const checked_call& checked, const Planner& planner) {
  execute(
      checked, [](const void* erased, plan& out) { (*static_cast<const Planner*>(erased))(out); }, &planner);
}

}  // namespace lanesort::detail

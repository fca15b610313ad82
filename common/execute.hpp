#pragma once

#include <lanesort/queue.hpp>

#include "common/plan.hpp"

namespace lanesort::detail {

void execute(const queue& q, void (*call)(const void* planner, plan& out), const void* planner);

// Runs `planner(plan&)` on a queue. Every kernel is loaded and all scratch is held before the first launch,
// so a refusal changes nothing. Under `prepare` it stops there.
template <class Planner>
void execute(const queue& q, const Planner& planner) {
  execute(
      q, [](const void* erased, plan& out) { (*static_cast<const Planner*>(erased))(out); }, &planner);
}

}  // namespace lanesort::detail

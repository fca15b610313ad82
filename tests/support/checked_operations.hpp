#pragma once

// Operations of operations.hpp with a reference on the host. Between them they reach every kernel.

#include "tests/support/operations.hpp"

namespace lanesort::test {

struct checked_operation {
  const operation* chosen;
  // Takes what each operand held before the call and after it.
  void (*check)(const std::vector<host_array>& before, const std::vector<host_array>& after);
};

const std::vector<checked_operation>& checked_operations();

}  // namespace lanesort::test

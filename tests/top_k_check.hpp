#pragma once

// Runs a top-k call and compares it with the first k of the reference's stable sort.

#include <optional>

#include "tests/support/guarded.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {

enum class top_k_call { top_k, arg_top_k, top_k_by_key };

struct top_k_case {
  host_array keys;
  i64 k;
  int axis = -1;
  bool largest = true;
  bool sorted = true;
  nan_order nans = nan_order::largest;
  std::optional<host_array> lengths = {};
  top_k_call call = top_k_call::top_k;
  dtype payload = dtype::int32;            // of the indices or the values
  std::optional<u64> placement_seed = {};  // gives each operand random strides
  std::optional<host_array> valid = {};    // broadcasts to the keys
};

// The indices that the call must give when sorted, as int64.
host_array reference_top_k(const top_k_case& task);

// The padding's key, as one element.
host_array losing_key(dtype type, bool largest);

// The keys or the values at such indices, and the contract's padding where an index is -1.
host_array selected_keys(const host_array& keys, const host_array& indices, int axis, bool largest);
host_array selected_values(const host_array& values, const host_array& indices, int axis);

void check_top_k(const queue& q, const top_k_case& task);

}  // namespace lanesort::test

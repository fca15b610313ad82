#pragma once

// One call of a sort, described by values, and its check against the reference.

#include <optional>

#include "tests/support/data.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {

enum class sort_call { sort, argsort, sort_with_indices, sort_by_key };

inline constexpr std::array sort_calls{sort_call::sort, sort_call::argsort, sort_call::sort_with_indices,
                                       sort_call::sort_by_key};

struct sort_case {
  sort_call call = sort_call::sort_with_indices;
  dtype key = dtype::float32;
  dtype payload = dtype::int32;  // of the indices or the values
  dims shape;
  sort_options options;
  distribution data = distribution::special;
  bool strided = false;  // each operand with random strides of its own
  bool in_place = false;
  u64 seed = 0;

  bool writes_keys() const { return call != sort_call::argsort; }
  bool writes_payload() const { return call != sort_call::sort; }
};

std::ostream& operator<<(std::ostream& out, const sort_case& c);

// Makes the call, with those of the operands that it takes.
void call_sort(const queue& q, const sort_case& c, const any_view& keys, const any_view& values,
               const any_view& keys_out, const any_view& payload_out);

// The same on fresh dense arrays, for a recording queue.
void plan_sort_case(const queue& q, const sort_case& c);

// The lengths of the last axis on both sides of each change of kernel, up to `limit`.
std::vector<i64> lengths_around_changes(const detail::device_profile& profile, sort_case c, i64 limit);

// Checks the outputs, and that nothing else was written. `keys` replaces the case's shape and data.
void check_sort(const target& on, const sort_case& c);
void check_sort(const target& on, sort_case c, const host_array& keys);

}  // namespace lanesort::test

#pragma once

// Deals the groups of a group_norm to the teams of kernels/reduce/normalize_groups.h.

#include <optional>

#include "common/reduce/tuning.hpp"

namespace lanesort::detail {

// Groups, measured in accesses.
struct group_work {
  u64 groups, length;
  u64 row;  // the accesses of a group that lie in the output before the next group starts
  u64 vector_length, access_bytes;
  u64 batch;  // the accesses in flight
  u64 summary_bytes;
};

// As in `normalize_groups_arguments`.
struct teams {
  u64 inner, slots, phases, parts, run;
};

// Returns nothing if a group would have more parts than a team can merge quickly.
std::optional<teams> form_teams(const device_profile& device, const group_tuning& tuning,
                                const group_work& work);

}  // namespace lanesort::detail

#pragma once

// The offsets of every call that works by segment; see kernels/base/offsets.h.

#include "common/runtime/plan.hpp"
#include "generated/find_descents_kernel.hpp"
#include "generated/offset_floors_kernel.hpp"

namespace lanesort::detail {

// All the blocks of a search run at once.
constexpr occupancy search_occupancy(const parameter_values& /*values*/) { return {512, 4}; }

inline constexpr kernel find_descents_kernel(find_descents_file, search_occupancy);
inline constexpr kernel offset_floors_kernel(offset_floors_file);

// Throws unless the view has the type and the shape of offsets.
void check_offsets(const any_view& offsets);

// The kernels read signed offsets, so unsigned ones get a wider copy in scratch.
any_view plan_signed_offsets(plan& out, const any_view& offsets);

// A batch is one segment, until the caller says otherwise.
offset_list list_of(const any_view& offsets, u64 keys);

// What `learns_of_descent` takes. A list that one block can search gets no launch.
struct descent_search {
  region descents;
  u32 blocks = 0;
};

descent_search plan_find_descents(plan& out, const offset_list& list, const any_view& offsets);

// Returns the floors of the list's batches. It also clears `cleared` counters, and sets the one after them to
// whether any offset descends.
region plan_offset_floors(plan& out, const offset_list& list, const any_view& offsets, region counters,
                          u32 cleared);

}  // namespace lanesort::detail

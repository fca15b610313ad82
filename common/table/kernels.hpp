#pragma once

// The kernels of `order_by` and `unique`.

#include "common/runtime/instantiate.hpp"
#include "common/runtime/kernel.hpp"
#include "generated/close_runs_kernel.hpp"
#include "generated/expand_groups_kernel.hpp"
#include "generated/find_first_ties_kernel.hpp"
#include "generated/fit_fields_kernel.hpp"
#include "generated/fit_scales_kernel.hpp"
#include "generated/group_inverse_kernel.hpp"
#include "generated/lead_groups_kernel.hpp"
#include "generated/list_runs_kernel.hpp"
#include "generated/list_ties_kernel.hpp"
#include "generated/look_up_inverse_kernel.hpp"
#include "generated/measure_columns_kernel.hpp"
#include "generated/number_rows_kernel.hpp"
#include "generated/pack_rows_kernel.hpp"
#include "generated/place_rows_kernel.hpp"
#include "generated/scatter_inverse_kernel.hpp"
#include "generated/take_rows_kernel.hpp"
#include "generated/tally_keys_kernel.hpp"
#include "generated/write_tally_kernel.hpp"

namespace lanesort::detail {

// The keys that a thread loads at once.
constexpr int streamed_items(int key_bytes) { return key_bytes == 8 ? 8 : 16; }
inline constexpr int scattered_items = 8;

template <int blocks>
constexpr occupancy table_blocks(const parameter_values& /*values*/) {
  return {256, blocks};
}

inline constexpr kernel measure_columns_kernel(measure_columns_file, table_blocks<4>);
inline constexpr kernel fit_fields_kernel(fit_fields_file);
inline constexpr kernel pack_rows_kernel(pack_rows_file, table_blocks<3>);
inline constexpr kernel list_ties_kernel(list_ties_file, table_blocks<5>);
inline constexpr kernel place_rows_kernel(place_rows_file);
inline constexpr kernel fit_scales_kernel(fit_scales_file);
inline constexpr kernel number_rows_kernel(number_rows_file, table_blocks<3>);
inline constexpr kernel take_rows_kernel(take_rows_file, table_blocks<8>);
inline constexpr kernel lead_groups_kernel(lead_groups_file, table_blocks<4>);
inline constexpr kernel expand_groups_kernel(expand_groups_file);

inline constexpr kernel find_first_ties_kernel(find_first_ties_file, table_blocks<4>);
inline constexpr kernel list_runs_kernel(list_runs_file, [](const parameter_values& values) {
  return occupancy{256, values[0] == 8 ? 4 : 8};
});
inline constexpr kernel close_runs_kernel(close_runs_file);
inline constexpr kernel group_inverse_kernel(group_inverse_file, [](const parameter_values&) {
  return occupancy{512, 3};
});
inline constexpr kernel scatter_inverse_kernel(scatter_inverse_file, [](const parameter_values&) {
  return occupancy{1024, 2};
});
inline constexpr kernel tally_keys_kernel(tally_keys_file);
inline constexpr kernel write_tally_kernel(write_tally_file);
inline constexpr kernel look_up_inverse_kernel(look_up_inverse_file, table_blocks<4>);

}  // namespace lanesort::detail

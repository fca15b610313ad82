#pragma once

#include "common/runtime/instantiate.hpp"
#include "generated/join_pieces_kernel.hpp"
#include "generated/move_rows_kernel.hpp"
#include "generated/number_keys_kernel.hpp"
#include "generated/rank_rows_kernel.hpp"
#include "generated/reduce_tiles_kernel.hpp"
#include "generated/split_path_kernel.hpp"
#include "generated/take_sorted_kernel.hpp"
#include "generated/top_k_chunks_kernel.hpp"
#include "generated/top_k_teams_kernel.hpp"

namespace lanesort::detail {

// As many blocks as the shared memory of their trees allows.
constexpr occupancy reduce_tiles_occupancy(const parameter_values& values) {
  const int summary_bytes = values[1];
  return {256, summary_bytes == 8 ? 4 : 6};
}

constexpr occupancy move_rows_occupancy(const parameter_values& bytes) {
  return {256, bytes[0] <= 4 ? 8 : 4};
}

constexpr occupancy teams_occupancy(const parameter_values& key_bytes_first) {
  return {256, key_bytes_first[0] == 8 ? 2 : 4};
}

inline constexpr kernel split_path_kernel(split_path_file);
inline constexpr kernel reduce_tiles_kernel(reduce_tiles_file, reduce_tiles_occupancy);
inline constexpr kernel join_pieces_kernel(join_pieces_file);
inline constexpr kernel rank_rows_kernel(rank_rows_file);
inline constexpr kernel move_rows_kernel(move_rows_file, move_rows_occupancy);
inline constexpr kernel top_k_teams_kernel(top_k_teams_file, teams_occupancy);
inline constexpr kernel top_k_chunks_kernel(top_k_chunks_file);
inline constexpr kernel number_keys_kernel(number_keys_file);
inline constexpr kernel take_sorted_kernel(take_sorted_file);

}  // namespace lanesort::detail

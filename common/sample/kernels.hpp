#pragma once

#include "generated/draw_token_kernel.hpp"
#include "generated/philox_kernel.hpp"
#include "generated/sieve_logits_kernel.hpp"
#include "generated/survey_logits_kernel.hpp"
#include "generated/write_probabilities_kernel.hpp"

namespace lanesort::detail {

constexpr occupancy streaming_occupancy(const parameter_values& /*values*/) { return {256, 4}; }
constexpr occupancy writing_occupancy(const parameter_values& /*values*/) { return {256, 3}; }
constexpr occupancy lane_occupancy(const parameter_values& /*values*/) { return {512, 2}; }

// A block of `draw_token` that is ALONE takes so many registers that no other fits beside it. Its blocks
// start wherever the launch before them drains first, and would otherwise pair up there while others stay
// idle.
constexpr occupancy draw_occupancy(const parameter_values& values) { return {512, values[2] != 0 ? 1 : 2}; }

inline constexpr kernel survey_logits_kernel(survey_logits_file, streaming_occupancy);
inline constexpr kernel sieve_logits_kernel(sieve_logits_file, lane_occupancy);
inline constexpr kernel draw_token_kernel(draw_token_file, draw_occupancy);
inline constexpr kernel write_probabilities_kernel(write_probabilities_file, writing_occupancy);
inline constexpr kernel philox_kernel(philox_file);

}  // namespace lanesort::detail

#pragma once

#include "common/reduce/fold.hpp"
#include "generated/integer_sum_kernel.hpp"
#include "generated/measure_moments_kernel.hpp"
#include "generated/merge_moments_kernel.hpp"
#include "generated/normalize_groups_kernel.hpp"
#include "generated/normalize_kernel.hpp"
#include "generated/short_integer_sum_kernel.hpp"
#include "generated/short_sum_kernel.hpp"
#include "generated/sum_kernel.hpp"

namespace lanesort::detail {

inline constexpr fold_kernel sum_kernel(sum_file);
inline constexpr fold_kernel integer_sum_kernel(integer_sum_file);
inline constexpr fold_kernel measure_moments_kernel(measure_moments_file);
inline constexpr fold_kernel merge_moments_kernel(merge_moments_file);
inline constexpr kernel short_sum_kernel(short_sum_file);
inline constexpr kernel short_integer_sum_kernel(short_integer_sum_file);
inline constexpr kernel normalize_kernel(normalize_file);
inline constexpr kernel normalize_groups_kernel(normalize_groups_file);

}  // namespace lanesort::detail

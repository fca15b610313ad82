#pragma once

#include "common/reduce/fold.hpp"
#include "kernels/normalize.h"

namespace lanesort::detail {

inline constexpr std::array<const char*, max_parameters> share_parameters{"WIDE", "BYTES", "BFLOAT"};

inline constexpr fold_kernel sum_kernel("sum", share_parameters, share_occupancy);
inline constexpr fold_kernel measure_moments_kernel("measure_moments", share_parameters, share_occupancy);
inline constexpr fold_kernel merge_moments_kernel("merge_moments", share_parameters, share_occupancy);
inline constexpr kernel<normalize_arguments, 5> normalize_kernel("normalize", share_parameters,
                                                                 share_occupancy);

}  // namespace lanesort::detail

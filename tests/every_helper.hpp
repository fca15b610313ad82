#pragma once

#include "generated/every_helper_kernel.hpp"

namespace lanesort::detail {

inline constexpr kernel every_helper_kernel(every_helper_file);

}  // namespace lanesort::detail

#pragma once

#include "common/arithmetic.hpp"
#include "common/runtime/plan.hpp"
#include "generated/clear_counters_kernel.hpp"

namespace lanesort::detail {

inline constexpr kernel clear_counters_kernel(clear_counters_file);

inline void plan_clear_counters(plan& out, region counters, u64 count) {
  const u32 threads = std::min(256U, out.device.max_threads);
  out.add(clear_counters_kernel, {}, {divide_up<u64>(count, u64{4} * threads), threads}, {count}, {counters});
}

}  // namespace lanesort::detail

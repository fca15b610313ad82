// Order statistics of lanes that a team of threads sorts in registers.

#include <algorithm>

#include "common/arithmetic.hpp"
#include "common/kth/kernels.hpp"
#include "common/kth/kth.hpp"
#include "common/order/items.hpp"

namespace lanesort::detail {

void plan_kth_network(plan& out, const kth_call& call) {
  const bool with_positions = call.task.index_bytes != 0;
  const auto shared_bytes = [&](u32 threads) {
    return kth_network_items(threads) * item_bytes(call.key_bytes, with_positions);
  };
  u32 threads = std::bit_floor(std::min(kth_tuning_of(out.device).network_threads, out.device.max_threads));
  while (threads > WARP && shared_bytes(threads) > out.device.shared_bytes) threads /= 2;

  const u32 team_bits = log2_up(divide_up<u64>(call.length(), KTH_NETWORK_ITEMS));
  out.add(kth_network_kernel,
          {static_cast<int>(call.key_bytes), with_positions,
           items_are_doubles(out.device, call.key_bytes, with_positions), KTH_NETWORK_ITEMS},
          {divide_up<u64>(call.lanes(), threads >> team_bits), threads, shared_bytes(threads)},
          {call.task, call.lanes(), team_bits, is_whole_vectors(call.task.shape, KTH_KEYS, 0, 4)},
          {.keys = call.keys, .k = call.k, .out = call.out, .indices_out = call.indices_out});
}

}  // namespace lanesort::detail

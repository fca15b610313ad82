// The instances of the order statistics.

#include "common/kth/kernels.hpp"
#include "common/runtime/instantiate.hpp"
#include "generated/kth_block_kernel.cuh"
#include "generated/kth_finish_kernel.cuh"
#include "generated/kth_network_kernel.cuh"
#include "generated/kth_pick_kernel.cuh"
#include "generated/kth_round_kernel.cuh"
#include "generated/kth_sample_kernel.cuh"
#include "generated/kth_sieve_kernel.cuh"

#define LANESORT_BUILD_KTH_TILES(stem) \
  for_each_value(key_widths{},         \
                 [&]<int bytes>() { LANESORT_BUILD_TEMPLATE(stem, bytes, kth_tile_items(bytes)); })

namespace lanesort::detail {

LANESORT_INSTANCES(kth_network) {
  LANESORT_BUILD_DOUBLE_TEMPLATE(kth_network, key_widths, both_ways, false, KTH_NETWORK_ITEMS);
  LANESORT_BUILD_TEMPLATE(kth_network, 4, true, true, KTH_NETWORK_ITEMS);
}

LANESORT_INSTANCES(kth_block) { LANESORT_BUILD_KTH_TILES(kth_block); }

LANESORT_INSTANCES(kth_sample) { LANESORT_BUILD_KTH_TILES(kth_sample); }

LANESORT_INSTANCES(kth_sieve) { LANESORT_BUILD_KTH_TILES(kth_sieve); }

LANESORT_INSTANCES(kth_round) { LANESORT_BUILD_KTH_TILES(kth_round); }

LANESORT_INSTANCES(kth_finish) { LANESORT_BUILD_KTH_TILES(kth_finish); }

LANESORT_INSTANCES(kth_pick) { LANESORT_BUILD_SINGLE_TEMPLATE(kth_pick, key_widths); }

}  // namespace lanesort::detail

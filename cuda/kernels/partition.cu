// The instances of the passes of the sample sorts and the radix sort.

#include "common/sort/kernels.hpp"
#include "generated/histogram_kernel.cuh"
#include "generated/list_chunks_kernel.cuh"
#include "generated/reorder_kernel.cuh"
#include "generated/sample_kernel.cuh"
#include "generated/scan_chunks_kernel.cuh"
#include "generated/serial_histogram_kernel.cuh"
#include "generated/serial_reorder_kernel.cuh"
#include "generated/split_runs_kernel.cuh"

namespace lanesort::detail {

LANESORT_INSTANCES(sample) {
  LANESORT_BUILD_SINGLE_TEMPLATE(sample, wide_key_widths, tile_items);
  LANESORT_BUILD_SINGLE_TEMPLATE(sample, wide_key_widths, shallow_tile_items);
}

LANESORT_INSTANCES(split_runs) {
  LANESORT_BUILD_SINGLE_TEMPLATE(split_runs, wide_key_widths, tile_items);
  LANESORT_BUILD_SINGLE_TEMPLATE(split_runs, wide_key_widths, shallow_tile_items);
}

LANESORT_INSTANCES(histogram) {
  LANESORT_BUILD_DOUBLE_TEMPLATE(histogram, key_widths, partition_items);
  LANESORT_BUILD_TEMPLATE(histogram, 4, deep_reorder_items);
}

LANESORT_INSTANCES(list_chunks) { LANESORT_BUILD_TEMPLATE(list_chunks); }

LANESORT_INSTANCES(scan_chunks) { LANESORT_BUILD_TEMPLATE(scan_chunks); }

LANESORT_INSTANCES(reorder) {
  LANESORT_BUILD_SINGLE_TEMPLATE(reorder, wide_key_widths, 0, false, reorder_items(first, 0));
  LANESORT_BUILD_SINGLE_TEMPLATE(reorder, wide_key_widths, 0, false, 8);
  LANESORT_BUILD_TEMPLATE(reorder, 4, 4, true, 8);
  LANESORT_BUILD_TEMPLATE(reorder, 4, 0, false, deep_reorder_items);
  LANESORT_BUILD_SINGLE_TEMPLATE(reorder, key_widths, 0, true, reorder_items(first, 0));
  LANESORT_BUILD_DOUBLE_TEMPLATE(reorder, key_widths, value_widths, true, reorder_items(first, second));
}

LANESORT_INSTANCES(serial_histogram) { LANESORT_BUILD_SINGLE_TEMPLATE(serial_histogram, key_widths); }

LANESORT_INSTANCES(serial_reorder) { LANESORT_BUILD_SINGLE_TEMPLATE(serial_reorder, key_widths); }

}  // namespace lanesort::detail

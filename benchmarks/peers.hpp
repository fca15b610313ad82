#pragma once

// The compiled peers. Each is instantiated for a few types only, and gives an empty result for the others.
// Operands are dense; an empty view stands for no values.

#include <lanesort/lanesort.hpp>

#include <cstdint>
#include <functional>
#include <vector>

namespace lanesort::bench {

struct peer_call {
  std::function<void()> run;
  std::function<void()> restore;  // puts back the input of a peer that sorts in place; not timed
};

struct sort_operands {
  any_view keys, values, keys_out, values_out;
};

// cub::DeviceRadixSort of the low `bits`, with its scratch allocated beforehand.
peer_call cub_radix_sort(const queue& q, const sort_operands& operands, int bits);

// cub::DeviceRunLengthEncode, where all is int32.
peer_call cub_run_length_encode(const queue& q, const any_view& keys, const any_view& keys_out,
                                const any_view& counts_out, const any_view& count_out);

// cub::DeviceSegmentedSort, stable, with int32 offsets and its scratch allocated beforehand.
peer_call cub_segmented_sort(const queue& q, const sort_operands& operands, const any_view& offsets);

// cub::DeviceSegmentedReduce of one float or three in a row, likewise.
peer_call cub_segmented_sum(const queue& q, const any_view& x, const any_view& offsets, const any_view& out);

// cub::DeviceSelect::Flagged of 4-byte elements, with an int32 count.
peer_call cub_select_flagged(const queue& q, const any_view& x, const any_view& keep, const any_view& out,
                             const any_view& count);

// cub::DeviceMerge of the `first` keys and the rest.
peer_call cub_merge(const queue& q, const sort_operands& operands, std::int64_t first);

// cub::DeviceScan::InclusiveSum.
peer_call cub_inclusive_sum(const queue& q, const any_view& x, const any_view& out);

// boost::compute::sort or sort_by_key, in the outputs.
peer_call boost_compute_sort(const queue& q, const sort_operands& operands);

// The standard library on one thread, with a copy of the keys on the host. Lanes are dense rows.

// std::sort of each lane.
peer_call std_sort(const queue& q, const any_view& keys, std::int64_t length);

// std::stable_sort of each lane's indices.
peer_call std_argsort(const queue& q, const any_view& keys, std::int64_t length);

// std::stable_sort of the pairs of a key and a 32-bit value, between each two offsets.
peer_call std_sort_pairs(const queue& q, const any_view& keys, const std::vector<std::int64_t>& offsets);

// The indices of each lane's largest k, in order: by std::partial_sort, or by std::nth_element and std::sort.
peer_call std_top_k(const queue& q, const any_view& keys, std::int64_t length, std::int64_t k, bool by_heap);

}  // namespace lanesort::bench

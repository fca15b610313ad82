#include <algorithm>

#include "common/arithmetic.hpp"
#include "common/layout/layout.hpp"
#include "common/select/top_k.hpp"

namespace lanesort::detail {

top_k_job divert_to_next_round(plan& out, top_k_job& job, u64 chunks, u64 chunk_length) {
  selection& select = job.select;
  const u64 lanes = lane_count(select.shape);
  const u64 last_chunk = lane_length(select.shape) - (chunks - 1) * chunk_length;
  const u64 slots = lanes * chunks * select.k;
  const u64 key_bytes = round_up<u64>(slots * static_cast<u64>(job.key_bytes), scratch_alignment);
  const u64 payload_bytes = round_up<u64>(slots * select.payload_bytes, scratch_alignment);

  top_k_job next = job;
  const u64 filled_bytes = select.has_valid != 0 ? slots : lanes * sizeof(i32);
  next.keys = out.scratch(static_cast<i64>(key_bytes + payload_bytes + filled_bytes));
  next.values = next.keys + static_cast<i64>(key_bytes);
  // The first round says which slots it has filled: by a mask if it has one, and otherwise by lengths.
  next.lengths = next.valid = next.values + static_cast<i64>(payload_bytes);
  next.select.lengths = {.lane_stride = 1};
  next.select.valid = {.lane_stride = static_cast<i64>(chunks * select.k), .stride = 1};
  if (select.has_valid != 0) next.select.has_lengths = false;
  if (select.payload == PAYLOAD_POSITIONS) next.select.payload = PAYLOAD_INDICES;
  next.select.shape.axis[0].extent = chunks * select.k;
  const stride_column dense = dense_strides_of(next.select.shape);
  next.select.shape.axis[0].extent = (chunks - 1) * select.k + std::min(select.k, last_chunk);
  set_strides(next.select.shape, TOP_K_KEYS, dense);
  set_strides(next.select.shape, TOP_K_VALUES, dense);

  job.keys_out = next.keys;
  job.payload_out = next.values;
  select.has_keys_out = true;
  select.sorted = true;
  set_strides(select.shape, TOP_K_KEYS_OUT, dense);
  set_strides(select.shape, TOP_K_PAYLOAD_OUT, dense);
  return next;
}

}  // namespace lanesort::detail

#pragma once

// The end of the sample sort: each bucket is sorted on the chip, and those that exceed a tile as
// kernels/sort/oversize/oversize.h describes.

#include "common/sort/partition.hpp"

namespace lanesort::detail {

// A small sort whose buckets have room in this tile needs one launch less.
tile_shape largest_merged_tile(const device_profile& device, const sort_task& task);

class bucket_finisher {
 public:
  // `task` has the payload's width between passes as that of its values. Takes the scratch for the lists.
  bucket_finisher(plan& out, const sort_task& task, u32 bucket_bits, u32 tile_keys);

  // The last pass writes where the buckets end, and behind that its lists.
  region bucket_ends() const { return bucket_ends_; }
  u32 buckets() const { return static_cast<u32>(task_.lanes << bucket_bits_); }
  region lists() const { return bucket_ends_ + i64{8} * buckets(); }
  const oversize_limits& limits() const { return limits_; }

  // The buckets lie in `home`, and `other` is free and has the same strides. One of them may be the outputs'
  // memory.
  void add_launches(const lane_storage& home, const lane_storage& other, bool home_is_output,
                    bool joins_buckets) const;

 private:
  plan& out_;
  const sort_task& task_;
  u32 bucket_bits_;
  tile_shape tile_;            // of a block that sorts a bucket
  bool merges_alone_ = false;  // whether `oversize_merge` also sorts the buckets that fit
  u32 merge_threads_ = 0;
  oversize_limits limits_{};
  u32 radix_threads_ = 0;
  u64 stretch_room_ = 0;  // 0 if no bucket can be radix sorted
  region bucket_ends_;
};

}  // namespace lanesort::detail

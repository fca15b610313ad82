#pragma once

// The order of the contract, in plain comparisons. It shares nothing with the library's order words.

#include "tests/support/host_array.hpp"

namespace lanesort::test {

// How keys that compare equal but differ in their bits are placed.
enum class tie_rule {
  by_position,  // every call that carries indices or values
  by_bits,      // the keys-only sorts: -0 is below +0, and NaNs and trues rank by their bits
};

class key_comparison {
 public:
  struct key {
    long double value;
    u64 bits;
  };

  key_comparison(dtype type, const sort_options& options, tie_rule ties = tie_rule::by_position);

  key decode(u64 bits) const;

  // Whether `a` must come out ahead of `b`, wherever each came from.
  bool before(const key& a, const key& b) const;

 private:
  bool less(const key& a, const key& b) const;

  dtype type_;
  sort_options options_;
  tie_rule ties_;
};

// The row-major positions of an array's elements, lane after lane.
struct lane_map {
  lane_map(const dims& shape, const axes& along);

  i64 length = 1;
  i64 count = 1;
  std::vector<i64> positions;

  i64 position(i64 lane, i64 index) const {
    return positions[static_cast<std::size_t>(lane * length + index)];
  }
};

// What `argsort` must give, as int64, by std::stable_sort.
host_array reference_order(const host_array& keys, const sort_options& options,
                           tie_rule ties = tie_rule::by_position);

// Each lane of `source` at the indices in the same lane of `indices`, in the shape of `indices`.
// A negative index gives zeros.
host_array take_along(const host_array& source, const host_array& indices, const axes& along);

// The first `count` elements of each lane.
host_array first_along(const host_array& source, int axis, i64 count);

}  // namespace lanesort::test

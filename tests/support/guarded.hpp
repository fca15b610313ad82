#pragma once

// Strided views inside a buffer of known bytes, so that a write outside the view shows.

#include "tests/support/data.hpp"

namespace lanesort::test {

// Where the elements of a view lie, in elements from its lowest.
struct placement {
  dims strides;
  i64 shift = 0;  // from an address aligned to 256 bytes
};

placement dense_placement(const dims& shape);

// Axes in any order, some reversed, some with gaps, at any alignment. No two elements coincide.
placement random_placement(const dims& shape, random_source& random);

// Calls `visit(index, offset)` for each element in row-major order.
void for_each_offset(const dims& shape, const dims& strides, const std::function<void(i64, i64)>& visit);

// Elements go in and out by dense transfers and host loops, so no kernel takes part in a check.
class guarded_view {
 public:
  // An input that holds `contents`.
  guarded_view(const queue& q, const host_array& contents, const placement& where);

  // An output that holds noise.
  guarded_view(const queue& q, dtype type, const dims& shape, const placement& where);

  const any_view& view() const { return view_; }

  // The view's elements now. Fails the test if anything else in the buffer has changed.
  host_array read() const;

  // Fails the test if any byte has changed.
  void check_untouched(const char* what) const;

 private:
  queue queue_;
  host_array before_;  // the whole buffer
  device_array buffer_;
  any_view view_;
};

}  // namespace lanesort::test

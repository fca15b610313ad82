#pragma once

#include <lanesort/view.hpp>

#include "kernels/base/integers.h"

namespace lanesort::detail {

// An address on the device. A kernel gets a null pointer for `region{}`.
struct region {
  void* handle = nullptr;
  i64 offset = 0;  // in bytes

  explicit operator bool() const { return handle != nullptr; }
  region operator+(i64 bytes) const { return {handle, offset + bytes}; }
};

// Where a view's first element lies.
inline region region_of(const any_view& view) {
  return {view.memory().handle, view.memory().origin + view.offset() * size_of(view.dtype())};
}

// The same for an operand that a call may lack.
inline region region_if(const any_view* view) { return view != nullptr ? region_of(*view) : region{}; }

}  // namespace lanesort::detail

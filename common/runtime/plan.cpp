#include "common/runtime/plan.hpp"

#include "common/arithmetic.hpp"
#include "common/failure.hpp"
#include "common/layout/shapes.hpp"

namespace lanesort::detail {

region plan::scratch(i64 bytes) {
  if (bytes == 0) return {};
  bytes = round_up(bytes, scratch_alignment);
  if (top_.offset != 0 && bytes > device.max_allocation - top_.offset) top_ = {top_.buffer + 1, 0};
  if (top_.buffer == max_scratch_buffers) {
    fail(errc::out_of_memory, "the call needs more scratch than ", max_scratch_buffers, " buffers of ",
         device.max_allocation, " bytes");
  }
  top_.offset += bytes;
  return scratch_buffer(top_.buffer, top_.offset) + (top_.offset - bytes);
}

// Planners never ask a view for its backend, so it is left at the default.
any_view plan::scratch_view(dtype type, const dims& shape) {
  const region place = scratch(element_count(shape) * size_of(type));
  const i64 misaligned = place.offset % size_of(type);  // only in a caller's CUDA scratch at an odd address
  const memory held{.handle = static_cast<char*>(place.handle) + misaligned};
  return {held, type, shape, dense_strides(shape), place.offset / size_of(type), false};
}

}  // namespace lanesort::detail

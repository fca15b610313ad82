#pragma once

// Borrows an application's OpenCL queues and buffers. Nothing is copied.

#include <lanesort/lanesort.hpp>

#include <cstdint>
#include <string_view>

// Declared as CL/cl.h declares them, so that the application alone chooses its OpenCL headers and version.
// NOLINTBEGIN(bugprone-reserved-identifier)
struct _cl_command_queue;
struct _cl_context;
struct _cl_mem;
// NOLINTEND(bugprone-reserved-identifier)

namespace lanesort {

/// A queue on an in-order `cl_command_queue`, which it retains.
LANESORT_API queue from_opencl(_cl_command_queue* commands);

/// A view of a `cl_mem` buffer or sub-buffer, which it does not retain. Strides and the offset count
/// elements. Kernels read their outputs too, so a `CL_MEM_WRITE_ONLY` buffer is refused.
LANESORT_API any_view from_opencl(_cl_mem* buffer, dtype type, const dims& shape, const dims& strides,
                                  std::int64_t offset = 0);

template <class T>
view<T> from_opencl(_cl_mem* buffer, const dims& shape, const dims& strides, std::int64_t offset = 0) {
  return view<T>(from_opencl(buffer, dtype_of<T>, shape, strides, offset));
}

template <class T>
view<T> from_opencl(_cl_mem* buffer, const dims& shape) {
  return from_opencl<T>(buffer, shape, dense_strides(shape));
}

/// The `cl_command_queue` and the `cl_context` of an OpenCL queue.
LANESORT_API _cl_command_queue* opencl_queue(const queue& q);
LANESORT_API _cl_context* opencl_context(const queue& q);

/// The `cl_mem` of an OpenCL view, whose first element lies `offset()` elements into it.
LANESORT_API _cl_mem* opencl_buffer(const any_view& elements);

/// Evaluates an OpenCL C expression in `a`, `b` and `c` for each element, such as "a > 0 ? a : a * b". The
/// inputs broadcast and may differ in type; a 16-bit float reads as `float`. The result is converted to the
/// type of `out`. An expression that does not compile throws, with the build log.
LANESORT_API void transform(const queue& q, std::string_view expression, const any_view& a,
                            const any_view& out);
LANESORT_API void transform(const queue& q, std::string_view expression, const any_view& a, const any_view& b,
                            const any_view& out);
LANESORT_API void transform(const queue& q, std::string_view expression, const any_view& a, const any_view& b,
                            const any_view& c, const any_view& out);

}  // namespace lanesort

#pragma once

// Borrows an application's CUDA streams and memory. Nothing is copied, and nothing is owned.

#include <lanesort/lanesort.hpp>

#include <type_traits>

// Declared as the toolkit declares them, so that this header needs none of the toolkit's.
// NOLINTBEGIN(bugprone-reserved-identifier)
struct CUstream_st;
struct __half;
struct __nv_bfloat16;
// NOLINTEND(bugprone-reserved-identifier)

namespace lanesort {

namespace detail {

template <>
struct same_bits<__half> {
  using type = half;
};

template <>
struct same_bits<__nv_bfloat16> {
  using type = bfloat16;
};

LANESORT_API queue borrow_cuda_stream(CUstream_st* stream, int device, bool per_thread_default);

}  // namespace detail

// The two meanings of stream 0 get two symbols, since one program may hold code built both ways.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
inline namespace per_thread_default_stream {
inline constexpr bool stream_0_is_per_thread = true;
#else
inline namespace legacy_default_stream {
inline constexpr bool stream_0_is_per_thread = false;
#endif

/// A queue on a `cudaStream_t` of `device`, which is the current device if left out.
inline queue from_cuda(CUstream_st* stream, int device = -1) {
  return detail::borrow_cuda_stream(stream, device, stream_0_is_per_thread);
}

}  // namespace

/// A view of device memory whose first element is at `data`. Strides count elements. A call refuses the view
/// if its queue's device cannot reach that address.
LANESORT_API any_view from_cuda(void* data, dtype type, const dims& shape, const dims& strides);

template <class T>
view<T> from_cuda(T* data, const dims& shape, const dims& strides) {
  return view<T>(from_cuda(const_cast<std::remove_const_t<T>*>(data), dtype_of<T>, shape, strides));
}

template <class T>
view<T> from_cuda(T* data, const dims& shape) {
  return from_cuda(data, shape, dense_strides(shape));
}

/// The `cudaStream_t` of a CUDA queue.
LANESORT_API CUstream_st* cuda_stream(const queue& q);

/// The address of a CUDA view's first element.
LANESORT_API void* cuda_pointer(const any_view& elements);

template <class T>
T* cuda_pointer(const view<T>& elements) {
  return static_cast<T*>(cuda_pointer(detail::erased(elements)));
}

}  // namespace lanesort

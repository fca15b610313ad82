#pragma once

#include <lanesort/queue.hpp>
#include <lanesort/view.hpp>

#include <array>

namespace lanesort::detail {

// The kernels of a user's functor. The library plans their launches, but the application makes them: they are
// registered with its CUDA runtime, and the library has another. Each call returns a cudaError_t.
class cuda_functor {
 public:
  struct configuration {
    unsigned blocks, threads, shared_bytes;
    void* stream;
    const void* arguments;  // a map_arguments
    void* const* pointers;  // to the output and three inputs
  };

  static constexpr int max_threads = 256;

  virtual int load(bool wide, bool tiled) const = 0;
  virtual int launch(bool wide, bool tiled, const configuration& how) const = 0;

 protected:
  ~cuda_functor() = default;
};

// Absent inputs are null.
LANESORT_API void transform_with(const queue& q, const cuda_functor& functor,
                                 const std::array<const any_view*, 3>& inputs, const any_view& out);

}  // namespace lanesort::detail

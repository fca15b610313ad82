#include "tests/support/gate.hpp"

#include <doctest/doctest.h>
#include <lanesort/cuda.hpp>
#include <lanesort/opencl.hpp>

#include <chrono>

#if LANESORT_WITH_CUDA
#include <cuda_runtime_api.h>
#endif
#if LANESORT_WITH_OPENCL
#include <CL/cl.h>
#endif

namespace lanesort::test {

gate::gate(const queue& q) {
  std::function<void()> on_opening = [] {};
#if LANESORT_WITH_OPENCL
  if (q.device().backend() == backend::opencl) {
    cl_event opened = clCreateUserEvent(opencl_context(q), nullptr);
    REQUIRE(clEnqueueBarrierWithWaitList(opencl_queue(q), 1, &opened, nullptr) == CL_SUCCESS);
    on_opening = [opened] {
      clSetUserEventStatus(opened, CL_COMPLETE);
      clReleaseEvent(opened);
    };
  }
#endif
  opening_ = std::async(std::launch::async, [on_opening, told = told_.get_future()] {
    const bool in_time = told.wait_for(std::chrono::seconds(5)) == std::future_status::ready;
    on_opening();
    return in_time;
  });
#if LANESORT_WITH_CUDA
  if (q.device().backend() == backend::cuda) {
    using future = std::shared_future<bool>;
    const cudaHostFn_t wait = [](void* held) { std::unique_ptr<future>(static_cast<future*>(held))->wait(); };
    REQUIRE(cudaLaunchHostFunc(cuda_stream(q), wait, new future(opening_)) == cudaSuccess);
  }
#endif
}

}  // namespace lanesort::test

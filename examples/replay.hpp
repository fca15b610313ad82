#pragma once

// Repeats a sequence of lanesort's calls: on CUDA as one captured graph, and on OpenCL call by call.

#include <lanesort/cuda.hpp>

#include <functional>
#include <memory>
#include <stdexcept>

#ifdef WITH_CUDA_GRAPHS
#include <cuda_runtime.h>
#endif

class replay {
 public:
  // The queue gets scratch of its own, so that the calls allocate nothing.
  replay(const lanesort::queue& q, const std::function<void(const lanesort::queue&)>& calls)
      : scratch_(q, {lanesort::prepare(q, calls)}), launch_([=] { calls(q); }) {
    q.set_scratch(scratch_);
#ifdef WITH_CUDA_GRAPHS
    if (q.device().backend() != lanesort::backend::cuda) return;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t instance = nullptr;
    check(cudaStreamBeginCapture(lanesort::cuda_stream(q), cudaStreamCaptureModeGlobal));
    calls(q);
    check(cudaStreamEndCapture(lanesort::cuda_stream(q), &graph));
    check(cudaGraphInstantiate(&instance, graph));
    check(cudaGraphDestroy(graph));
    launch_ = [q, kept = std::shared_ptr<CUgraphExec_st>(instance, cudaGraphExecDestroy)] {
      check(cudaGraphLaunch(kept.get(), lanesort::cuda_stream(q)));
    };
#endif
  }

  void operator()() const { launch_(); }

 private:
#ifdef WITH_CUDA_GRAPHS
  static void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
  }
#endif

  lanesort::array<std::byte> scratch_;
  std::function<void()> launch_;
};

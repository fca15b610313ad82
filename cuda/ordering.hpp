#pragma once

// Order between CUDA streams, any of which may be capturing a graph. The streams' device must be current.

#include <cuda_runtime_api.h>

#include "common/backend.hpp"

namespace lanesort::detail {

// These serve the members of `backend_queue` with the same names.
u64 capture_of(cudaStream_t stream);
marker mark_stream(cudaStream_t stream);
bool make_stream_wait(cudaStream_t stream, const marker& point);
void keep_for_graph_of(cudaStream_t stream, const std::shared_ptr<owned_memory>& memory);

}  // namespace lanesort::detail

#include "cuda/ordering.hpp"

#include "common/runtime/fork.hpp"
#include "common/runtime/owned_memory.hpp"
#include "cuda/runtime.hpp"

namespace lanesort::detail {
namespace {

// The legacy default stream cannot be used at all while a stream that is ordered with it captures.
constexpr u64 barred_by_capture = ~u64{0};

struct recorded_event {
  recorded_event() {
    check(cudaGetDevice(&device), "name the current device");
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
  }
  recorded_event(const recorded_event&) = delete;
  recorded_event& operator=(const recorded_event&) = delete;
  ~recorded_event() {
    if (!in_forked_child()) destroy_on(device, [&] { cudaEventDestroy(event); });
  }

  int device = 0;
  cudaEvent_t event = nullptr;
  u64 capture = 0;
};

}  // namespace

u64 capture_of(cudaStream_t stream) {
  cudaStreamCaptureStatus state = cudaStreamCaptureStatusNone;
  unsigned long long id = 0;
  const cudaError_t status = cudaStreamGetCaptureInfo(stream, &state, &id);
  if (status == cudaErrorStreamCaptureImplicit) {
    cudaGetLastError();
    return barred_by_capture;
  }
  check(status, "ask whether the stream is capturing");
  return state == cudaStreamCaptureStatusNone ? 0 : id + 1;
}

marker mark_stream(cudaStream_t stream) {
  const u64 capture = capture_of(stream);
  if (capture == barred_by_capture) return {};
  const relaxed_capture relaxed;
  auto point = std::make_shared<recorded_event>();
  point->capture = capture;
  check(cudaEventRecord(point->event, stream), "record an event");
  return point;
}

bool make_stream_wait(cudaStream_t stream, const marker& point) {
  const auto& recorded = *static_cast<const recorded_event*>(point.get());
  if (recorded.capture == capture_of(stream)) {
    check(cudaStreamWaitEvent(stream, recorded.event), "wait for another stream");
    return recorded.capture == 0;
  }
  if (recorded.capture != 0) return false;

  // A graph cannot depend on work outside it, so that work has to end before the graph is made.
  const relaxed_capture relaxed;
  check(cudaEventSynchronize(recorded.event), "wait for another stream");
  return true;
}

void keep_for_graph_of(cudaStream_t stream, const std::shared_ptr<owned_memory>& memory) {
  using reference = std::shared_ptr<owned_memory>;
  cudaStreamCaptureStatus state = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  check(cudaStreamGetCaptureInfo(stream, &state, nullptr, &graph), "find the graph that is being captured");
  if (state != cudaStreamCaptureStatusActive) return;

  // CUDA calls this once the graph, its copies and their launches are gone, on a thread that may not call
  // CUDA.
  const cudaHostFn_t drop = [](void* held) {
    const std::unique_ptr<reference> last(static_cast<reference*>(held));
    postpone_release(std::move(*last));
  };
  auto held = std::make_unique<reference>(memory);
  cudaUserObject_t object = nullptr;
  check(cudaUserObjectCreate(&object, held.get(), drop, 1, cudaUserObjectNoDestructorSync),
        "tie an array to the graph");
  static_cast<void>(held.release());
  check(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove), "tie an array to the graph");
}

}  // namespace lanesort::detail

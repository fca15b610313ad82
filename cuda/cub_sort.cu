// The instances of common/sort/cub_sort.hpp.

// This copy of CUB must not meet the application's, which may be of another version.
#define THRUST_CUB_WRAPPED_NAMESPACE lanesort_private
#define CCCL_DISABLE_NVTX

#include <cub/device/device_radix_sort.cuh>

#include <memory>

#include "common/sort/cub_sort.hpp"
#include "cuda/library_call.hpp"
#include "cuda/runtime.hpp"

namespace lanesort::detail {
namespace {

using cub_radix_sort = lanesort_private::cub::DeviceRadixSort;
using buffer_pointers = std::array<void*, MAX_OPERANDS + 1>;
constexpr int scratch_place = MAX_OPERANDS;

// The memory of the calls that `load` captures and never runs. CUDA checks the addresses of their memsets.
__device__ char stand_in[1 << 15];

// Captures what `calls` enqueues into a graph, and drops that.
template <class Calls>
void capture_and_drop(const Calls& calls) {
  cudaStream_t made = nullptr;
  check(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking), "create a stream");
  const auto drop = [](cudaStream_t stream) {
    cudaGraph_t graph = nullptr;
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
    cudaStreamDestroy(stream);
  };
  const std::unique_ptr<CUstream_st, decltype(drop)> stream(made, drop);
  check(cudaStreamBeginCapture(made, cudaStreamCaptureModeRelaxed), "begin a capture");
  calls(made);
}

template <class Key, class Value, bool descending>
struct cub_sort {
  // With null for its scratch, CUB only sets `bytes`.
  static void call(const cub_sort_arguments& a, void* const* buffers, std::size_t& bytes,
                   cudaStream_t stream) {
    const auto with = [&](auto... operands) {
      void* scratch = buffers[scratch_place];
      if constexpr (std::is_void_v<Value> && descending) {
        return cub_radix_sort::SortKeysDescending(scratch, bytes, operands..., a.length, a.first_bit,
                                                  a.end_bit, stream);
      } else if constexpr (std::is_void_v<Value>) {
        return cub_radix_sort::SortKeys(scratch, bytes, operands..., a.length, a.first_bit, a.end_bit,
                                        stream);
      } else if constexpr (descending) {
        return cub_radix_sort::SortPairsDescending(scratch, bytes, operands..., a.length, a.first_bit,
                                                   a.end_bit, stream);
      } else {
        return cub_radix_sort::SortPairs(scratch, bytes, operands..., a.length, a.first_bit, a.end_bit,
                                         stream);
      }
    };
    const auto* keys = static_cast<const Key*>(buffers[KEYS]);
    auto* keys_out = static_cast<Key*>(buffers[KEYS_OUT]);
    if constexpr (std::is_void_v<Value>) {
      check(with(keys, keys_out), "sort with CUB");
    } else {
      check(with(keys, keys_out, static_cast<const Value*>(buffers[VALUES]),
                 static_cast<Value*>(buffers[PAYLOAD_OUT])),
            "sort with CUB");
    }
  }

  static i64 scratch_bytes(const void* arguments) {
    std::size_t bytes = 0;
    call(*static_cast<const cub_sort_arguments*>(arguments), buffer_pointers{}.data(), bytes, nullptr);
    return static_cast<i64>(bytes);
  }

  static void enqueue(const void* arguments, void* const* buffers, cudaStream_t stream) {
    const auto& given = *static_cast<const cub_sort_arguments*>(arguments);
    auto bytes = static_cast<std::size_t>(given.scratch_bytes);
    call(given, buffers, bytes, stream);
  }

  // CUB has no call that only loads its kernels, but capturing a launch loads one. A short lane has a kernel
  // of its own, and a sort by one bit clears only the start of its scratch.
  static void load() {
    void* memory = nullptr;
    check(cudaGetSymbolAddress(&memory, stand_in), "load CUB's kernels");
    buffer_pointers buffers;
    buffers.fill(memory);
    capture_and_drop([&](cudaStream_t stream) {
      for (const u32 length : {1U, 1U << 14}) {
        cub_sort_arguments arguments{length, 0, 1, 0};
        arguments.scratch_bytes = scratch_bytes(&arguments);
        enqueue(&arguments, buffers.data(), stream);
      }
    });
  }

  static constexpr library_call functions{load, scratch_bytes, enqueue};
};

template <class Key, class Value>
void add_both_directions(instance_list& list) {
  constexpr int key_bytes = sizeof(Key),
                value_bytes = std::is_void_v<Value>
                                  ? 0
                                  : sizeof(std::conditional_t<std::is_void_v<Value>, char, Value>);
  constexpr bool is_signed = std::is_signed_v<Key>;
  if constexpr (has_cub_sort(key_bytes, value_bytes, is_signed)) {
    list.push_back({{key_bytes, value_bytes, is_signed, false}, &cub_sort<Key, Value, false>::functions});
    list.push_back({{key_bytes, value_bytes, is_signed, true}, &cub_sort<Key, Value, true>::functions});
  }
}

template <class... Keys>
void add_keys(instance_list& list) {
  (add_both_directions<Keys, void>(list), ...);
  (add_both_directions<Keys, u32>(list), ...);
  (add_both_directions<Keys, u64>(list), ...);
}

}  // namespace

void list_cub_sort(instance_list& list) { add_keys<u8, u16, u32, i32, u64, i64>(list); }

}  // namespace lanesort::detail

#include <cuda_fp16.h>
#include <cub/device/device_merge.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cub/device/device_select.cuh>
#include <lanesort/cuda.hpp>

#include <climits>
#include <cstdint>
#include <memory>

#include "benchmarks/cuda/check.hpp"
#include "benchmarks/peers.hpp"

namespace lanesort::bench {
namespace {

using value = std::uint32_t;

template <class T>
T* pointer(const any_view& elements) {
  return static_cast<T*>(cuda_pointer(elements));
}

// `call(scratch, bytes)` is a CUB algorithm, which only sets `bytes` when `scratch` is null.
peer_call with_scratch(const queue& q, const std::function<cudaError_t(void*, std::size_t&)>& call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes));
  const auto scratch = std::make_shared<array<std::byte>>(q, dims{bytes});
  return {[=]() mutable { check(call(cuda_pointer(*scratch), bytes)); }};
}

template <class Key>
peer_call sort_keys(const queue& q, const sort_operands& o, int bits) {
  return with_scratch(q, [=, stream = cuda_stream(q)](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, pointer<const Key>(o.keys),
                                          pointer<Key>(o.keys_out), static_cast<int>(o.keys.size()), 0, bits,
                                          stream);
  });
}

template <class Key>
peer_call sort_pairs(const queue& q, const sort_operands& o, int bits) {
  return with_scratch(q, [=, stream = cuda_stream(q)](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(
        scratch, bytes, pointer<const Key>(o.keys), pointer<Key>(o.keys_out), pointer<const value>(o.values),
        pointer<value>(o.values_out), static_cast<int>(o.keys.size()), 0, bits, stream);
  });
}

struct add_rows {
  __device__ float operator()(float a, float b) const { return a + b; }
  __device__ float3 operator()(float3 a, float3 b) const { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
};

template <class Row>
peer_call sum_segments(const queue& q, const any_view& x, const any_view& offsets, const any_view& out) {
  return with_scratch(q, [=, stream = cuda_stream(q)](void* scratch, std::size_t& bytes) {
    const int* starts = pointer<const int>(offsets);
    return cub::DeviceSegmentedReduce::Reduce(scratch, bytes, pointer<const Row>(x), pointer<Row>(out),
                                              static_cast<int>(offsets.size() - 1), starts, starts + 1,
                                              add_rows{}, Row{}, stream);
  });
}

}  // namespace

peer_call cub_radix_sort(const queue& q, const sort_operands& operands, int bits) {
  if (operands.keys.size() > INT_MAX) return {};
  if (operands.values.empty()) {
    switch (operands.keys.dtype()) {
      case dtype::uint8: return sort_keys<std::uint8_t>(q, operands, bits);
      case dtype::uint32: return sort_keys<std::uint32_t>(q, operands, bits);
      case dtype::uint64: return sort_keys<std::uint64_t>(q, operands, bits);
      case dtype::float16: return sort_keys<__half>(q, operands, bits);
      case dtype::float32: return sort_keys<float>(q, operands, bits);
      case dtype::float64: return sort_keys<double>(q, operands, bits);
      default: return {};
    }
  }
  if (size_of(operands.values.dtype()) != sizeof(value)) return {};
  switch (operands.keys.dtype()) {
    case dtype::uint32: return sort_pairs<std::uint32_t>(q, operands, bits);
    case dtype::uint64: return sort_pairs<std::uint64_t>(q, operands, bits);
    default: return {};
  }
}

peer_call cub_run_length_encode(const queue& q, const any_view& keys, const any_view& keys_out,
                                const any_view& counts_out, const any_view& count_out) {
  if (keys.dtype() != dtype::int32 || counts_out.dtype() != dtype::int32) return {};
  return with_scratch(q, [=, stream = cuda_stream(q)](void* scratch, std::size_t& bytes) {
    return cub::DeviceRunLengthEncode::Encode(scratch, bytes, pointer<const int>(keys),
                                              pointer<int>(keys_out), pointer<int>(counts_out),
                                              pointer<int>(count_out), static_cast<int>(keys.size()), stream);
  });
}

peer_call cub_segmented_sort(const queue& q, const sort_operands& o, const any_view& offsets) {
  if (o.keys.dtype() != dtype::float32 || size_of(o.values.dtype()) != sizeof(value)) return {};
  return with_scratch(q, [=, stream = cuda_stream(q)](void* scratch, std::size_t& bytes) {
    const int* starts = pointer<const int>(offsets);
    return cub::DeviceSegmentedSort::StableSortPairs(
        scratch, bytes, pointer<const float>(o.keys), pointer<float>(o.keys_out),
        pointer<const value>(o.values), pointer<value>(o.values_out), static_cast<int>(o.keys.size()),
        static_cast<int>(offsets.size() - 1), starts, starts + 1, stream);
  });
}

peer_call cub_segmented_sum(const queue& q, const any_view& x, const any_view& offsets, const any_view& out) {
  if (x.size() == x.shape()[0]) return sum_segments<float>(q, x, offsets, out);
  return x.size() == 3 * x.shape()[0] ? sum_segments<float3>(q, x, offsets, out) : peer_call{};
}

peer_call cub_select_flagged(const queue& q, const any_view& x, const any_view& keep, const any_view& out,
                             const any_view& count) {
  if (x.rank() != 1 || size_of(x.dtype()) != sizeof(value) || x.size() > INT_MAX) return {};
  return with_scratch(q, [=, stream = cuda_stream(q)](void* scratch, std::size_t& bytes) {
    return cub::DeviceSelect::Flagged(scratch, bytes, pointer<const value>(x), pointer<const bool>(keep),
                                      pointer<value>(out), pointer<int>(count), static_cast<int>(x.size()),
                                      stream);
  });
}

peer_call cub_merge(const queue& q, const sort_operands& o, std::int64_t first) {
  if (o.keys.dtype() != dtype::uint32 || o.keys.size() > INT_MAX) return {};
  const int of_a = static_cast<int>(first), of_b = static_cast<int>(o.keys.size() - first);
  return with_scratch(q, [=, stream = cuda_stream(q)](void* scratch, std::size_t& bytes) {
    auto *keys = pointer<std::uint32_t>(o.keys), *out = pointer<std::uint32_t>(o.keys_out);
    const ::cuda::std::less<> less;
    if (o.values.empty())
      return cub::DeviceMerge::MergeKeys(scratch, bytes, keys, of_a, keys + of_a, of_b, out, less, stream);
    auto* values = pointer<value>(o.values);
    return cub::DeviceMerge::MergePairs(scratch, bytes, keys, values, of_a, keys + of_a, values + of_a, of_b,
                                        out, pointer<value>(o.values_out), less, stream);
  });
}

peer_call cub_inclusive_sum(const queue& q, const any_view& x, const any_view& out) {
  if (x.dtype() != dtype::float32 || x.size() > INT_MAX) return {};
  return with_scratch(q, [=, stream = cuda_stream(q)](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, pointer<const float>(x), pointer<float>(out),
                                         static_cast<int>(x.size()), stream);
  });
}

}  // namespace lanesort::bench

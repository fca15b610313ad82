#include <algorithm>
#include <cstdint>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "benchmarks/peers.hpp"

namespace lanesort::bench {
namespace {

using i64 = std::int64_t;

template <class T>
std::shared_ptr<std::vector<T>> host_vector(i64 size) {
  return std::make_shared<std::vector<T>>(static_cast<std::size_t>(size));
}

// Hands `make` a copy of the keys.
template <class Make>
peer_call with_host_keys(const queue& q, const any_view& keys, Make make) {
  const auto as = [&](auto key) -> peer_call {
    const auto host = host_vector<decltype(key)>(keys.size());
    download(q, keys, host->data());
    return make(host);
  };
  switch (keys.dtype()) {
    case dtype::uint8: return as(std::uint8_t{});
    case dtype::uint16: return as(std::uint16_t{});
    case dtype::uint32: return as(std::uint32_t{});
    case dtype::uint64: return as(std::uint64_t{});
    case dtype::float32: return as(float{});
    case dtype::float64: return as(double{});
    default: return {};
  }
}

}  // namespace

peer_call std_sort(const queue& q, const any_view& keys, i64 length) {
  return with_host_keys(q, keys, [&](const auto& host) {
    const auto sort_lanes = [=] {
      for (auto lane = host->begin(); lane != host->end(); lane += length) std::sort(lane, lane + length);
    };
    return peer_call{sort_lanes, [=] { download(q, keys, host->data()); }};
  });
}

peer_call std_argsort(const queue& q, const any_view& keys, i64 length) {
  return with_host_keys(q, keys, [&](const auto& host) {
    return peer_call{[=, indices = host_vector<i64>(keys.size())] {
      for (i64 start = 0; start < std::ssize(*host); start += length) {
        const auto first = indices->begin() + start;
        const auto* lane = host->data() + start;
        std::iota(first, first + length, 0);
        std::stable_sort(first, first + length, [lane](i64 a, i64 b) { return lane[a] < lane[b]; });
      }
    }};
  });
}

peer_call std_sort_pairs(const queue& q, const any_view& keys, const std::vector<i64>& offsets) {
  return with_host_keys(q, keys, [&]<class Key>(const std::shared_ptr<std::vector<Key>>& host) {
    const auto pairs = host_vector<std::pair<Key, int>>(keys.size());
    const auto sort_segments = [=] {
      for (std::size_t i = 1; i < offsets.size(); ++i) {
        std::stable_sort(pairs->begin() + offsets[i - 1], pairs->begin() + offsets[i],
                         [](const auto& a, const auto& b) { return a.first < b.first; });
      }
    };
    const auto restore = [=] {
      for (std::size_t i = 0; i < host->size(); ++i) (*pairs)[i] = {(*host)[i], static_cast<int>(i)};
    };
    return peer_call{sort_segments, restore};
  });
}

peer_call std_top_k(const queue& q, const any_view& keys, i64 length, i64 k, bool by_heap) {
  return with_host_keys(q, keys, [&](const auto& host) {
    return peer_call{
        [=, indices = host_vector<int>(length), best = host_vector<int>(keys.size() / length * k)] {
          const auto first = indices->begin(), end = indices->end();
          for (i64 start = 0; start < std::ssize(*host); start += length) {
            const auto larger = [lane = host->data() + start](int a, int b) { return lane[a] > lane[b]; };
            std::iota(first, end, 0);
            if (by_heap) {
              std::partial_sort(first, first + k, end, larger);
            } else {
              std::nth_element(first, first + k, end, larger);
              std::sort(first, first + k, larger);
            }
            std::copy_n(first, k, best->begin() + start / length * k);
          }
        }};
  });
}

}  // namespace lanesort::bench

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "benchmarks/peers.hpp"

namespace lanesort::bench {
namespace {

template <class Key>
peer_call sort_copy(const queue& q, const any_view& keys) {
  const auto host = std::make_shared<std::vector<Key>>(static_cast<std::size_t>(keys.size()));
  return {[=] { std::sort(host->begin(), host->end()); }, [=] { download(q, keys, host->data()); }};
}

}  // namespace

peer_call std_sort(const queue& q, const any_view& keys) {
  switch (keys.dtype()) {
    case dtype::uint8: return sort_copy<std::uint8_t>(q, keys);
    case dtype::uint16: return sort_copy<std::uint16_t>(q, keys);
    case dtype::uint32: return sort_copy<std::uint32_t>(q, keys);
    case dtype::uint64: return sort_copy<std::uint64_t>(q, keys);
    case dtype::float32: return sort_copy<float>(q, keys);
    default: return {};
  }
}

}  // namespace lanesort::bench

// Orders Gaussian splats for a tiled rasteriser: by screen tile, and within a tile from near to far. The key
// has the tile above the 32 bits of the depth, and a bit range tells the sort that only 45 bits count.

#include <lanesort/lanesort.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <random>
#include <tuple>
#include <vector>

namespace ls = lanesort;

namespace {

constexpr std::size_t count = 200'000;
constexpr std::uint32_t tiles = 120 * 68;  // 1920 x 1080 pixels, in tiles of 16 x 16
constexpr int key_bits = 32 + 13;

struct splat {
  std::uint32_t tile;
  float depth;
};

// Positive floats are in the order of their bits.
std::uint64_t key_of(const splat& each) {
  std::uint32_t depth_bits = 0;
  std::memcpy(&depth_bits, &each.depth, sizeof depth_bits);
  return std::uint64_t{each.tile} << 32 | depth_bits;
}

}  // namespace

int main() try {
  std::mt19937 engine(1);
  std::vector<splat> splats(count);
  for (splat& each : splats) {
    each = {std::uniform_int_distribution<std::uint32_t>(0, tiles - 1)(engine),
            std::lognormal_distribution<float>(1, 1)(engine)};
  }
  std::vector<std::uint64_t> host_keys(count);
  std::transform(splats.begin(), splats.end(), host_keys.begin(), key_of);
  std::vector<std::uint32_t> expected(count);
  std::iota(expected.begin(), expected.end(), 0);

  const ls::queue q;
  const ls::array<std::uint64_t> keys = ls::upload(q, host_keys);
  const ls::array<std::uint32_t> ids = ls::upload(q, expected);
  ls::sort_by_key(q, keys, ids, keys, ids, {.bits = {0, key_bits}});

  std::stable_sort(expected.begin(), expected.end(), [&](std::uint32_t a, std::uint32_t b) {
    return std::tie(splats[a].tile, splats[a].depth) < std::tie(splats[b].tile, splats[b].depth);
  });
  const bool right = ls::download(q, ids) == expected;
  std::printf("%zu splats in %u tiles: %s\n", count, tiles, right ? "right" : "WRONG");
  return right ? 0 : 1;
} catch (const ls::error& failure) {
  std::puts(failure.what());
  return ls::devices().empty() ? 77 : 1;
}

// Orders Gaussian splats for a tiled rasteriser: by screen tile, and within a tile from near to far. The key
// has the tile above the 32 bits of the depth, and a bit range tells the sort that only 45 bits count. The
// number of visible splats changes with each frame and is known only on the device. Nothing is read back
// between the steps, and on CUDA they are one captured graph.

#include <lanesort/lanesort.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <functional>
#include <numeric>
#include <random>
#include <tuple>
#include <vector>

#include "replay.hpp"

namespace ls = lanesort;

namespace {

constexpr int capacity = 200'000;
constexpr std::uint32_t tiles = 120 * 68;  // 1920 x 1080 pixels, in tiles of 16 x 16
constexpr int key_bits = 32 + 13;

struct splat {
  std::uint32_t tile;
  float depth;
  bool visible = true;
};

// Positive floats are in the order of their bits.
std::uint64_t key_of(const splat& each) {
  std::uint32_t depth_bits = 0;
  std::memcpy(&depth_bits, &each.depth, sizeof depth_bits);
  return std::uint64_t{each.tile} << 32 | depth_bits;
}

std::vector<std::uint32_t> every_id() {
  std::vector<std::uint32_t> ids(capacity);
  std::iota(ids.begin(), ids.end(), 0);
  return ids;
}

std::vector<std::uint64_t> least_key_of_each_tile() {
  std::vector<std::uint64_t> keys;
  for (std::uint32_t tile = 0; tile <= tiles; ++tile) keys.push_back(key_of({tile, 0}));
  return keys;
}

// Tile t draws the splats `ids[ranges[t]]` up to, but not including, `ids[ranges[t + 1]]`.
struct binner {
  explicit binner(const ls::queue& q)
      : visible(q, {capacity}),
        all_keys(q, {capacity}),
        keys(q, {capacity}),
        all_ids(ls::upload(q, every_id())),
        ids(q, {capacity}),
        count(q, {1}),
        ranges(q, {tiles + 1}),
        tile_starts(ls::upload(q, least_key_of_each_tile())) {}

  void operator()(const ls::queue& q) const {
    ls::compact(q, all_keys, visible, keys, count);
    ls::compact(q, all_ids, visible, ids, count);
    ls::sort_by_key(q, keys, ids, keys, ids, {.bits = {0, key_bits}, .lengths = count});
    ls::searchsorted(q, keys, tile_starts, ranges, {.lengths = count});
  }

  ls::array<bool> visible;
  ls::array<std::uint64_t> all_keys, keys;
  ls::array<std::uint32_t> all_ids, ids;
  ls::array<std::int32_t> count, ranges;
  ls::array<std::uint64_t> tile_starts;
};

// Stands in for the renderer's kernel that projects the splats, and tests which are in view.
std::vector<splat> project(const ls::queue& q, const binner& frame, double in_view, std::mt19937& engine) {
  std::vector<splat> splats(capacity);
  for (splat& each : splats) {
    each = {std::uniform_int_distribution<std::uint32_t>(0, tiles - 1)(engine),
            std::lognormal_distribution<float>(1, 1)(engine), std::bernoulli_distribution(in_view)(engine)};
  }
  std::vector<std::uint64_t> keys(splats.size());
  std::transform(splats.begin(), splats.end(), keys.begin(), key_of);
  std::array<bool, capacity> visible{};
  std::transform(splats.begin(), splats.end(), visible.begin(), std::mem_fn(&splat::visible));
  ls::upload(q, keys.data(), frame.all_keys);
  ls::upload(q, visible.data(), frame.visible);
  return splats;
}

bool is_right(const ls::queue& q, const binner& frame, const std::vector<splat>& splats) {
  std::vector<std::uint32_t> ids;
  for (const std::uint32_t id : every_id()) {
    if (splats[id].visible) ids.push_back(id);
  }
  std::stable_sort(ids.begin(), ids.end(), [&](std::uint32_t a, std::uint32_t b) {
    return std::tie(splats[a].tile, splats[a].depth) < std::tie(splats[b].tile, splats[b].depth);
  });
  std::vector<std::int32_t> ranges(tiles + 1);
  for (const std::uint32_t id : ids) ++ranges[splats[id].tile + 1];
  std::partial_sum(ranges.begin(), ranges.end(), ranges.begin());
  return ls::download(q, frame.ranges) == ranges &&
         ls::download(q, frame.ids.slice(0, 0, ranges.back())) == ids;
}

}  // namespace

int main() try {
  const ls::queue q;
  const binner frame(q);
  const replay step(q, std::cref(frame));

  std::mt19937 engine(1);
  bool right = true;
  for (const double in_view : {0.75, 0.015}) {
    const std::vector<splat> splats = project(q, frame, in_view, engine);
    step();
    right = right && is_right(q, frame, splats);
  }
  std::printf("two frames of up to %d splats in %u tiles: %s\n", capacity, tiles, right ? "right" : "WRONG");
  return right ? 0 : 1;
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return ls::devices().empty() ? 77 : 1;
}

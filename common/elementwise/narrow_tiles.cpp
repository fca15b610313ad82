#include "common/elementwise/narrow_tiles.hpp"

#include <algorithm>

#include "common/arithmetic.hpp"
#include "common/layout/layout.hpp"

namespace lanesort::detail {
namespace {

// A side of this many elements uses whole cache lines and fills its tiles, so it needs no further axis.
constexpr u32 long_side = 128;

struct side_axes {
  std::array<u32, MAX_SIDE_AXES> axis{};
  u32 count = 0;
  u32 extent = 1;

  bool wants_more() const { return count < MAX_SIDE_AXES && extent < long_side; }
  bool has(u32 d) const { return std::find(axis.begin(), axis.begin() + count, d) != axis.begin() + count; }
  void add(const layout& shape, u32 d) {
    axis[count++] = d;
    extent *= static_cast<u32>(shape.axis[d].extent);
  }
};

// Side 0 follows the output's memory and side 1 the input's. The shorter grows first, until it meets the
// other.
std::array<side_axes, 2> choose_sides(const layout& shape, int turned) {
  side_axes x, y;
  x.add(shape, 0);
  y.add(shape, densest_axis(shape, turned));
  for (;;) {
    u32 next = 0;
    for (u32 d = 1; d < shape.rank; ++d) {
      if (!y.has(d) && is_denser(shape.axis[d], shape.axis[next], turned)) next = d;
    }
    const bool x_grows = x.wants_more() && x.count < shape.rank && !y.has(x.count);
    const bool y_grows = y.wants_more() && !x.has(next);
    if (y_grows && (!x_grows || y.extent < x.extent)) {
      y.add(shape, next);
    } else if (x_grows) {
      x.add(shape, x.count);
    } else {
      break;
    }
  }

  // Where both are still short, side 1 goes on along the output.
  for (u32 d = x.count; d < shape.rank && x.extent < long_side && y.wants_more(); ++d) {
    if (!y.has(d)) y.add(shape, d);
  }
  return {x, y};
}

// The fewest threads that cover `places` in as few tiles as `most` threads would. A long side keeps them all,
// and with them its alignment.
u32 balanced(u32 places, u32 most) {
  return places >= 8 * most ? most : divide_up(places, divide_up(places, most));
}

tile_side side_of(const side_axes& side, u32 length) {
  const u32 count = divide_up(side.extent, length);
  return {.count = count,
          .by_count = divisor_of(count),
          .length = length,
          .axes = side.count,
          .extent = side.extent};
}

// An odd number of words or of larger elements, so that a column spreads over the banks of shared memory.
u32 padded(u32 length, u32 element_bytes) {
  const u32 in_word = std::max(4 / element_bytes, 1U);
  return (divide_up(length, in_word) | 1) * in_word;
}

}  // namespace

u32 densest_axis(const layout& shape, int operand) {
  u32 densest = 0;
  for (u32 d = 1; d < shape.rank; ++d) {
    if (is_denser(shape.axis[d], shape.axis[densest], operand)) densest = d;
  }
  return densest;
}

narrow_tiles cut_narrow_tiles(const layout& shape, int turned, u32 most_threads, u32 accesses,
                              u32 element_bytes) {
  const auto [x, y] = choose_sides(shape, turned);
  narrow_tiles made{};
  layout& ordered = made.shape;
  for (u32 i = 0; i < x.count; ++i) ordered.axis[ordered.rank++] = shape.axis[x.axis[i]];
  for (u32 i = 0; i < y.count; ++i) ordered.axis[ordered.rank++] = shape.axis[y.axis[i]];
  for (u32 d = 0; d < shape.rank; ++d) {
    if (!x.has(d) && !y.has(d)) ordered.axis[ordered.rank++] = shape.axis[d];
  }

  // The output's grid moves along side 1, unless that is short. The cache joins small reads but not small
  // writes, so its rows get their threads first.
  const u32 row = std::min<u32>(element_bytes <= 4 ? 64 : 32, most_threads);
  const bool moves_along_y = y.extent >= std::min(x.extent, 4 * accesses);
  const u32 places_x = divide_up(x.extent, moves_along_y ? 1 : accesses);
  const u32 places_y = divide_up(y.extent, moves_along_y ? accesses : 1);
  const auto whole_steps = [&](u32 threads) {
    return threads < accesses ? threads : round_up(threads, accesses);
  };
  const u32 threads_y = moves_along_y
                            ? balanced(places_y, most_threads / whole_steps(balanced(places_x, row)))
                            : balanced(places_y, most_threads / 4);
  const u32 most_x = most_threads / threads_y;
  const u32 threads_x =
      balanced(places_x, moves_along_y && most_x >= accesses ? most_x / accesses * accesses : most_x);
  const u32 length_x = moves_along_y ? threads_x : threads_x * accesses;
  const u32 length_y = moves_along_y ? threads_y * accesses : threads_y;

  // Transposed inputs are read in whole lines of the tile, if there are enough lines to move through.
  const bool by_lines = length_x >= accesses;
  const u32 readers_x = by_lines ? divide_up(length_x, accesses) : threads_x;
  const u32 readers_y = by_lines ? length_y : threads_y;
  made.tiled = {.tiles = {side_of(x, length_x), side_of(y, length_y)},
                .grids = {{{threads_x, threads_y}, divisor_of(threads_x), moves_along_y},
                          {{readers_x, readers_y}, divisor_of(readers_y), !by_lines}},
                .pitch = padded(length_y, element_bytes)};
  made.threads = round_up<u32>(std::max(threads_x * threads_y, readers_x * readers_y), WARP);
  made.shared_elements = (by_lines ? readers_x * accesses : length_x) * made.tiled.pitch;
  return made;
}

}  // namespace lanesort::detail

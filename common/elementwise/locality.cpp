#include "common/elementwise/locality.hpp"

#include <algorithm>
#include <cstdlib>

#include "common/arithmetic.hpp"
#include "common/elementwise/narrow_tiles.hpp"

namespace lanesort::detail {
namespace {

constexpr i64 sector_bytes = 32, line_bytes = 128;

// About as many neighbours in the output as are read at one time, and so share what they fetch.
constexpr i64 window = 512;

// The bytes that a window of the output fetches of an input, in whole sectors.
i64 bytes_fetched(const layout& shape, int operand, i64 element_bytes) {
  struct step {
    i64 bytes, count;
  };
  std::array<step, MAX_RANK> steps{};
  std::size_t used = 0;
  for (i64 left = window; left > 1 && used < shape.rank; ++used) {
    const auto extent = static_cast<i64>(shape.axis[used].extent);
    steps[used] = {std::abs(shape.axis[used].stride[operand]) * element_bytes, std::min(extent, left)};
    left = divide_up(left, extent);
  }
  const std::span taken(steps.data(), used);
  std::ranges::sort(taken, {}, &step::bytes);

  // A short step lengthens each piece of memory that is read, and a long one multiplies the pieces.
  i64 piece_bytes = element_bytes, pieces = 1, covered = 1;
  for (const step& each : taken) {
    covered *= each.count;
    if (each.bytes <= std::max(piece_bytes, sector_bytes)) {
      piece_bytes += (each.count - 1) * each.bytes;
    } else {
      pieces *= each.count;
    }
  }
  // Whole rows may cover more than the window.
  return pieces * round_up(piece_bytes, sector_bytes) * window / covered;
}

i64 elements_spanned(const layout& shape, int operand) {
  i64 span = 0;
  for (const layout_axis& axis : std::span(shape.axis, shape.rank))
    span += static_cast<i64>(axis.extent - 1) * std::abs(axis.stride[operand]);
  return span;
}

}  // namespace

int turned_input(const map_tuning& tuning, const layout& shape, const operand_bytes& bytes) {
  int turned = 0;
  i64 most_fetched = 0;
  for (int k = 1; k < MAX_OPERANDS; ++k) {
    const i64 element_bytes = bytes[static_cast<std::size_t>(k)];
    if (densest_axis(shape, k) == 0 ||
        elements_spanned(shape, k) * element_bytes <= tuning.most_unturned_bytes)
      continue;
    const i64 fetched = bytes_fetched(shape, k, element_bytes);
    const bool is_cheap =
        tuning.cheap_fetch != 0 && fetched <= window * std::max(tuning.cheap_fetch, element_bytes + 1);
    if (!is_cheap && fetched > most_fetched) turned = k, most_fetched = fetched;
  }
  return turned;
}

bundling bundle_planes(std::span<layout_axis> across, const operand_bytes& bytes) {
  u32 planes = 1;
  int nearest = 0;
  i64 least_step = line_bytes;
  for (const layout_axis& axis : across) {
    planes *= static_cast<u32>(axis.extent);
    for (int k = 1; k < MAX_OPERANDS; ++k) {
      const i64 step = std::abs(axis.stride[k]) * bytes[static_cast<std::size_t>(k)];
      if (step != 0 && step < least_step) nearest = k, least_step = step;
    }
  }
  if (nearest == 0) return {1, divisor_of(1), planes};

  std::ranges::sort(across, {}, [&](const layout_axis& axis) {
    return std::pair(std::abs(axis.stride[nearest]), axis.stride[0]);
  });
  const u32 bundles = divide_up(planes, static_cast<u32>(2 * line_bytes / least_step));
  const u32 together = divide_up(planes, bundles);
  return {together, divisor_of(together), planes};
}

}  // namespace lanesort::detail

#include "common/elementwise/locality.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "common/arithmetic.hpp"
#include "common/layout/layout.hpp"

namespace lanesort::detail {
namespace {

constexpr i64 line_bytes = 128;

// About as many accesses as a block of a flat launch has in flight, which share the lines that they fetch.
constexpr i64 flat_window = 512;

// Neighbouring places of the index space: a count along each of some axes, the fastest first.
class patch {
 public:
  // Goes on through these axes for this many places, rounded up to whole rows.
  patch& then(std::span<const layout_axis> axes, i64 places) {
    for (const layout_axis& axis : axes) places = extend({&axis, static_cast<i64>(axis.extent)}, places);
    return *this;
  }

  patch first(i64 places) const {
    patch made;
    for (const step& each : std::span(steps_.data(), rank_)) places = made.extend(each, places);
    return made;
  }

  // The cache lines of an operand that the patch touches, for each of its places.
  float lines(int operand, i64 element_bytes) const {
    std::array<std::pair<i64, i64>, MAX_RANK> paces;
    for (std::size_t d = 0; d < rank_; ++d)
      paces[d] = {std::abs(steps_[d].axis->stride[operand]) * element_bytes, steps_[d].count};
    const std::span taken(paces.data(), rank_);
    std::ranges::sort(taken);

    // A short step lengthens each piece of memory, and a long one multiplies the pieces.
    i64 piece_bytes = element_bytes, pieces = 1, places = 1;
    for (const auto& [bytes, count] : taken) {
      places *= count;
      if (bytes <= std::max(piece_bytes, line_bytes)) {
        piece_bytes += (count - 1) * bytes;
      } else {
        pieces *= count;
      }
    }
    return static_cast<float>(pieces * divide_up(piece_bytes, line_bytes)) / static_cast<float>(places);
  }

 private:
  struct step {
    const layout_axis* axis;
    i64 count;
  };

  // Returns how many times the patch must then repeat.
  i64 extend(const step& most, i64 places) {
    if (places > 1) steps_[rank_++] = {most.axis, std::min(most.count, places)};
    return divide_up(places, most.count);
  }

  std::array<step, MAX_RANK> steps_;
  std::size_t rank_ = 0;
};

i64 elements_spanned(const layout& shape, int operand) {
  i64 span = 0;
  for (const layout_axis& axis : std::span(shape.axis, shape.rank))
    span += static_cast<i64>(axis.extent - 1) * std::abs(axis.stride[operand]);
  return span;
}

}  // namespace

bool may_turn(const map_tuning& tuning, const layout& shape, const operand_bytes& bytes, int input) {
  return densest_axis(shape, input) != 0 &&
         elements_spanned(shape, input) * bytes[static_cast<std::size_t>(input)] > tuning.most_unturned_bytes;
}

float flat_cost(const layout& shape, const operand_bytes& bytes, u32 vector_length) {
  const patch block = patch().then({shape.axis, shape.rank}, flat_window * vector_length);
  const patch warp = block.first(i64{WARP} * vector_length);
  const auto length = static_cast<float>(vector_length);
  float cost = vector_length == 1 ? map_costs.element : map_costs.vector / length;
  for (int k = 0; k < MAX_OPERANDS && bytes[static_cast<std::size_t>(k)] != 0; ++k) {
    const i64 element_bytes = bytes[static_cast<std::size_t>(k)], stride = shape.axis[0].stride[k];
    // Each element of a gathered vector is an access of its own, which may touch all of the warp's lines.
    const float accesses = stride == 0 || stride == 1 ? 1 : length;
    cost += block.lines(k, element_bytes) +
            map_costs.warp_line * std::min(accesses * warp.lines(k, element_bytes), 1.0F);
  }
  return cost;
}

float tiled_cost(const narrow_tiles& cut, const operand_bytes& bytes, u32 accesses) {
  const auto& [x, y] = cut.tiled.tiles;
  const std::span<const layout_axis> along_x(cut.shape.axis, x.axes),
      along_y(cut.shape.axis + x.axes, y.axes);
  const patch straight = patch().then(along_x, x.length).then(along_y, y.length);
  const patch turned = patch().then(along_y, y.length).then(along_x, x.length);
  const float occupied = static_cast<float>(x.extent) / static_cast<float>(x.count) *
                         static_cast<float>(y.extent) / static_cast<float>(y.count) /
                         static_cast<float>(cut.threads * accesses);
  float cost = map_costs.tile_slot / occupied;
  for (int k = 0; k < MAX_OPERANDS && bytes[static_cast<std::size_t>(k)] != 0; ++k) {
    const i64 element_bytes = bytes[static_cast<std::size_t>(k)];
    const patch& order = is_denser(along_y[0], along_x[0], k) ? turned : straight;
    cost += order.lines(k, element_bytes) + map_costs.warp_line * order.first(WARP).lines(k, element_bytes);
  }
  return cost;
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

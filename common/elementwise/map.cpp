#include "common/elementwise/map.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <optional>

#include "common/arithmetic.hpp"
#include "common/elementwise/locality.hpp"
#include "common/elementwise/narrow_tiles.hpp"
#include "common/elementwise/tuning.hpp"
#include "common/layout/layout.hpp"
#include "common/layout/short_layout.hpp"

namespace lanesort::detail {
namespace {

// What a CUDA kernel gets without asking, as a user's does.
constexpr u32 most_shared_bytes = 48 << 10;

// A part of the index space.
struct box {
  layout shape;
  std::array<region, MAX_OPERANDS> start;
};

class map_planner {
 public:
  map_planner(plan& out, const map_operation& work, const operand_bytes& bytes)
      : out_(out),
        work_(work),
        tuning_(map_tunings[out.device.row]),
        bytes_(bytes),
        widest_(static_cast<u32>(std::ranges::max(bytes))),
        threads_(std::bit_floor(std::min(tuning_.threads, out.device.max_threads))) {}

  // Halves the box until the kernel's 32-bit arithmetic is safe.
  void add(const box& whole) const {
    const std::optional<u32> axis = axis_to_halve(whole.shape);
    if (!axis) return add_short(whole);
    const u64 extent = whole.shape.axis[*axis].extent;
    const u64 middle = std::bit_floor(extent - 1);
    add(sliced(whole, *axis, 0, middle));
    add(sliced(whole, *axis, middle, extent));
  }

 private:
  u32 vector_length(bool wide) const { return LANESORT_VECTOR_LENGTH(widest_, wide); }
  u32 thread_elements(bool wide, bool tiled) const {
    return vector_length(wide) * LANESORT_MAP_ACCESSES(widest_, wide, tiled);
  }

  std::optional<u32> axis_to_halve(const layout& shape) const {
    u64 total = 0;
    u64 longest = 0;
    u32 found = 0;
    for (u32 d = 0; d < shape.rank; ++d) {
      i64 stride = 1;
      for (const i64 of_operand : shape.axis[d].stride) stride = std::max(stride, std::abs(of_operand));
      const u64 distance = (shape.axis[d].extent - 1) * static_cast<u64>(stride);
      total += distance;
      if (distance > longest) longest = distance, found = d;
    }
    if (std::max(total, lane_count(shape)) <= tuning_.launch_limit) return std::nullopt;
    return found;
  }

  box sliced(box part, u32 axis, u64 begin, u64 end) const {
    part.shape.axis[axis].extent = end - begin;
    for (std::size_t k = 0; k < MAX_OPERANDS; ++k) {
      part.start[k].offset += static_cast<i64>(begin) * part.shape.axis[axis].stride[k] * bytes_[k];
    }
    simplify(part.shape);
    return part;
  }

  void add_short(const box& part) const {
    const u64 count = lane_count(part.shape);
    const bool may_be_wide = widest_ <= WIDEST_IN_VECTOR && count >= tuning_.least_wide &&
                             part.shape.axis[0].stride[0] == 1 &&
                             (count >= tuning_.least_gathered || reads_whole_vectors(part));
    const bool has_flat_vectors =
        may_be_wide &&
        (rows_are_aligned(part) || (part.shape.axis[0].extent >= vector_length(true) &&
                                    strides_of(part.shape, 0) == dense_strides_of(part.shape)));
    const route way = cheapest_route(part.shape, has_flat_vectors);
    if (way.turned != 0) return add_tiles(part, way.turned, may_be_wide);
    if (!way.wide) return add_flat(part, 0, count, false);
    const u64 begin = elements_to_alignment(part);
    add_flat(part, begin, count - (count - begin) % vector_length(true), true);
  }

  struct route {
    int turned;  // the input that a tiled launch follows, or 0 for a flat launch
    bool wide;   // of a flat launch
  };

  static bool gathers(const layout& shape) {
    return std::ranges::any_of(shape.axis[0].stride, [](i64 stride) { return std::abs(stride) > 1; });
  }

  route cheapest_route(const layout& shape, bool has_flat_vectors) const {
    route best{0, has_flat_vectors};
    if (lane_count(shape) < tuning_.least_tiled) return best;
    float least_cost = std::numeric_limits<float>::infinity();
    const auto consider = [&](route way, float cost) {
      if (cost < least_cost) best = way, least_cost = cost;
    };
    const u32 accesses = thread_elements(false, true);
    for (int k = 1; k < MAX_OPERANDS; ++k) {
      if (!may_turn(tuning_, shape, bytes_, k)) continue;
      consider({k, false},
               tiled_cost(cut_narrow_tiles(shape, k, threads_, accesses, widest_), bytes_, accesses));
    }
    if (!tuning_.weighs_flat_launch || (best.turned == 0 && !(has_flat_vectors && gathers(shape))))
      return best;
    consider({0, false}, flat_cost(shape, bytes_, 1));
    if (has_flat_vectors) consider({0, true}, flat_cost(shape, bytes_, vector_length(true)));
    return best;
  }

  void add_tiles(const box& part, int turned, bool may_be_wide) const {
    box plane = part;
    const u32 fast = densest_axis(part.shape, turned);
    std::rotate(plane.shape.axis + 1, plane.shape.axis + fast, plane.shape.axis + fast + 1);
    // A wide tile has one axis on each side, so it would write very short rows in pieces that lie apart.
    const bool writes_pieces = fast != 1 && plane.shape.axis[0].extent < 16;
    const bool wide =
        may_be_wide && !writes_pieces && rows_are_aligned(plane) && suits_wide_tiles(plane, turned);
    if (!wide || !try_wide_tiles(plane)) add_narrow_tiles(part, turned);
  }

  u64 elements_to_alignment(const box& part) const {
    return static_cast<u64>(out_.bytes_to_alignment(part.start[0], vector_length(true) * bytes_[0]) /
                            bytes_[0]);
  }

  // Whether each input's vectors lie as the output's do, or repeat one element.
  bool reads_whole_vectors(const box& part) const {
    const u32 length = vector_length(true);
    for (std::size_t k = 1; k < MAX_OPERANDS && bytes_[k] != 0; ++k) {
      const i64 stride = part.shape.axis[0].stride[k];
      const auto lead =
          static_cast<u64>(out_.bytes_to_alignment(part.start[k], length * bytes_[k]) / bytes_[k]);
      const bool aligned =
          stride == 1 && lead == elements_to_alignment(part) &&
          (part.shape.rank == 1 || is_whole_vectors(part.shape, static_cast<int>(k), 0, length));
      if (stride != 0 && !aligned) return false;
    }
    return true;
  }

  bool rows_are_aligned(const box& part) const {
    return elements_to_alignment(part) == 0 && is_whole_vectors(part.shape, 0, 0, vector_length(true));
  }

  // For an input that runs along axis 1. Gathering its vectors pays only if they hold many elements.
  bool suits_wide_tiles(const box& plane, int turned) const {
    const u32 length = vector_length(true);
    const auto k = static_cast<std::size_t>(turned);
    return widest_ < 4 ? plane.shape.axis[1].extent % length == 0
                       : is_whole_vectors(plane.shape, turned, 1, length) &&
                             out_.bytes_to_alignment(plane.start[k], length * bytes_[k]) == 0;
  }

  // Whole vectors cover [begin, end).
  void add_flat(const box& part, u64 begin, u64 end, bool wide) const {
    const u64 count = lane_count(part.shape);
    const u64 vectors = (end - begin) / vector_length(wide);
    const bool small =
        vectors <= u64{out_.device.compute_units} * (wide ? tuning_.small_vectors : tuning_.small_elements);
    const u32 accesses = small ? 1 : LANESORT_MAP_ACCESSES(widest_, wide, false);
    const u32 threads = small ? std::min(threads_, tuning_.small_threads) : threads_;
    const bool crosses_rows =
        part.shape.rank > 1 && (begin | part.shape.axis[0].extent) % vector_length(wide) != 0;
    const map_arguments arguments{.accesses = accesses,
                                  .begin = static_cast<u32>(begin),
                                  .end = static_cast<u32>(end),
                                  .count = static_cast<u32>(count),
                                  .whole_vectors = wide && !crosses_rows && reads_whole_vectors(part),
                                  .crosses_rows = crosses_rows};
    launch(part, arguments, wide, false,
           {divide_up(vectors, threads * accesses) + (end - begin != count), threads});
  }

  // Gives room for `elements` to each input that runs along side 1, which starts with `axis`. Returns the
  // bytes of shared memory, if a block can have them.
  std::optional<u32> place_transposed(tiling& tiled, const layout& shape, u32 axis, u32 elements) const {
    u32 shared_bytes = 0;
    for (std::size_t k = 1; k < MAX_OPERANDS; ++k) {
      const bool transposed = is_denser(shape.axis[axis], shape.axis[0], static_cast<int>(k));
      tiled.transposed_at[k - 1] = transposed ? static_cast<i32>(shared_bytes) : NOT_TRANSPOSED;
      if (transposed) shared_bytes += round_up(elements * static_cast<u32>(bytes_[k]), 16);
    }
    if (shared_bytes > std::min(out_.device.shared_bytes, most_shared_bytes)) return std::nullopt;
    return shared_bytes;
  }

  // Takes the largest tile that fits, as square as the extents allow. False if a plane cannot occupy a warp.
  bool try_wide_tiles(const box& part) const {
    const layout_axis* axis = part.shape.axis;
    const u32 most_x = log2_up(axis[0].extent);
    const u32 most_y = log2_up(axis[1].extent);
    const u32 per_thread = thread_elements(true, true);
    for (u32 area = std::min(most_x + most_y, log2_up(threads_ * per_thread));
         1U << area >= WARP * per_thread; --area) {
      const u32 y = std::min(most_y, area - std::min(most_x, divide_up(area, 2)));
      const u32 x = area - y;
      tiling tiled{.tiles = {wide_side(axis[0], x), wide_side(axis[1], y)}};
      const auto shared_bytes = place_transposed(tiled, part.shape, 1, (1U << area) + (1U << x));
      if (!shared_bytes) continue;
      launch_tiles(part, tiled, true, 2, (1U << area) / per_thread, *shared_bytes);
      return true;
    }
    return false;
  }

  static tile_side wide_side(const layout_axis& axis, u32 side_log2) {
    const u64 count = divide_up(axis.extent, u64{1} << side_log2);
    return {.count = static_cast<u32>(count), .by_count = divisor_of(count), .side_log2 = side_log2};
  }

  // The loop ends, because a single warp's tile fits any device.
  void add_narrow_tiles(const box& part, int turned) const {
    for (u32 most_threads = threads_;; most_threads /= 2) {
      narrow_tiles cut =
          cut_narrow_tiles(part.shape, turned, most_threads, thread_elements(false, true), widest_);
      const tile_side* side = cut.tiled.tiles;
      const auto shared_bytes = place_transposed(cut.tiled, cut.shape, side[0].axes, cut.shared_elements);
      if (!shared_bytes) continue;
      return launch_tiles({cut.shape, part.start}, cut.tiled, false, side[0].axes + side[1].axes, cut.threads,
                          *shared_bytes);
    }
  }

  void launch_tiles(box part, tiling tiled, bool wide, u32 side_axes, u32 threads, u32 shared_bytes) const {
    tiled.bundles = bundle_planes(std::span(part.shape.axis, part.shape.rank).subspan(side_axes), bytes_);
    const u64 planes = round_up(tiled.bundles.all_planes, tiled.bundles.planes);
    launch(part, {.tiled = tiled}, wide, true,
           {planes * tiled.tiles[0].count * tiled.tiles[1].count, threads, shared_bytes});
  }

  void launch(const box& part, map_arguments arguments, bool wide, bool tiled, const grid_shape& grid) const {
    kernel_variant variant = work_.variant;
    variant.values[0] = wide;
    variant.values[1] = tiled;
    arguments.operation = work_.operation;
    arguments.rank = part.shape.rank;
    shorten_axes(part.shape, arguments.axis);
    out_.add({variant, grid, std::as_bytes(std::span(&arguments, 1)), part.start});
  }

  plan& out_;
  const map_operation& work_;
  const map_tuning& tuning_;
  operand_bytes bytes_;
  u32 widest_;
  u32 threads_;
};

}  // namespace

void plan_map(plan& out, const map_operation& work, const map_inputs& inputs, const any_view& destination) {
  operand_strides strides{};
  operand_bytes bytes{};
  box whole{};
  for (std::size_t k = 0; k < MAX_OPERANDS; ++k) {
    const any_view* operand = k == 0 ? &destination : inputs[k - 1];
    if (operand == nullptr) break;
    strides[k] = &operand->strides();
    bytes[k] = size_of(operand->dtype());
    whole.start[k] = region_of(*operand);
  }
  whole.shape = collapse(destination.shape(), strides);

  // The order of the elements is free, so walk the output forwards.
  for (layout_axis& axis : std::span(whole.shape.axis, whole.shape.rank)) {
    if (axis.stride[0] >= 0) continue;
    for (std::size_t k = 0; k < MAX_OPERANDS; ++k) {
      whole.start[k].offset += static_cast<i64>(axis.extent - 1) * axis.stride[k] * bytes[k];
      axis.stride[k] = -axis.stride[k];
    }
  }
  simplify(whole.shape);
  map_planner(out, work, bytes).add(whole);
}

}  // namespace lanesort::detail

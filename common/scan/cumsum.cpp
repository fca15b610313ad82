// Checks and plans `cumsum`; see kernels/scan/cumsum.h.

#include "common/scan/cumsum.hpp"

#include <lanesort/cumsum.hpp>

#include "common/arithmetic.hpp"
#include "common/elementwise/reals.hpp"
#include "common/layout/layout.hpp"
#include "common/runtime/execute.hpp"
#include "common/scan/chain.hpp"
#include "common/scan/tuning.hpp"

namespace lanesort {

using namespace detail;

namespace {

// What the sums are computed in. A count of trues must not wrap to false.
dtype number_type_of(dtype out) {
  if (is_float(out)) return real_type_of(out);
  return size_of(out) == 8 || out == dtype::boolean ? dtype::uint64 : dtype::uint32;
}

cumsum_operand describe_operand(const layout& shape, int operand, dtype type) {
  return {.bytes = static_cast<u32>(size_of(type)),
          .kind = type == dtype::float16    ? HALF_ELEMENTS
                  : type == dtype::bfloat16 ? BFLOAT16_ELEMENTS
                  : type == dtype::boolean  ? BOOL_ELEMENTS
                  : is_signed_integer(type) ? SIGNED_ELEMENTS
                                            : PLAIN_ELEMENTS,
          .across = lanes_are_denser(shape, operand)};
}

// Chooses the teams and the strip so that a warp's accesses use whole 32-byte sectors of memory, and then the
// shortest windows that need no more tiles than the longest would. Returns the tiles of a lane.
u64 shape_tiles(const device_profile& device, u32 window_bytes, u32 number_bytes, cumsum_arguments& a) {
  constexpr u64 least_neighbours = 8, least_items = 8;
  const cumsum_tuning& tuning = cumsum_tunings[device.row];
  const u64 length = a.shape.axis[0].extent,
            threads = std::bit_floor(std::min(tuning.threads, device.max_threads));
  const u64 room =
      std::min<u64>(window_bytes / number_bytes, device.shared_bytes / threads / number_bytes - 2);
  const u64 most_items = (room - 1) | 1;

  const bool any_across = a.in.across != 0 || a.out.across != 0,
             all_across = a.in.across != 0 && a.out.across != 0;
  const u64 stretch = std::min<u64>(tuning.stretch_bytes / std::max(a.in.bytes, 2U), threads);
  const u64 neighbours = any_across ? std::bit_ceil(std::min(a.shape.axis[1].extent, stretch)) : 1;
  // A thread with fewer elements would spend its time on the steps that it takes once for each tile.
  const u64 least_team = std::min(std::bit_floor(length / least_items),
                                  all_across ? least_neighbours / neighbours : least_neighbours);
  const u64 team =
      std::min(std::bit_ceil(std::max(divide_up(length, most_items), least_team)), threads / neighbours);
  const u64 strip = std::clamp(std::bit_ceil(a.lanes), divide_up<u64>(WARP, team), threads / team);

  const u64 tiles = divide_up(length, team * most_items);
  a.team_bits = log2_down(team);
  a.strip_bits = log2_down(strip);
  a.items = static_cast<u32>(divide_up(length, tiles * team)) | 1;
  a.pitch = a.items << a.team_bits | (any_across ? 1 : 0);
  return divide_up(length, team * a.items);
}

void check_types(dtype x, dtype out) {
  require(is_key(x), "x has type ", x, ", which is no number");
  const bool widens = !is_float(x) && (out == dtype::int32 || out == dtype::int64);
  require(out == x || widens, "out has type ", out, ", but x has ", x,
          is_float(x) ? "" : "; only int32 and int64 may differ from it");
}

}  // namespace

void detail::plan_cumsum(plan& out, const any_view& x, const any_view& destination, int axis,
                         bool exclusive) {
  const dtype number = number_type_of(destination.dtype());
  const auto number_bytes = static_cast<u32>(size_of(number));
  cumsum_arguments a{.shape = collapse(x.shape(), {&x.strides(), &destination.strides()},
                                       axis_set().set(static_cast<std::size_t>(axis))),
                     .chain = single_tile,
                     .exclusive = exclusive};
  a.lanes = lane_count(a.shape);
  a.in = describe_operand(a.shape, CUMSUM_IN, x.dtype());
  a.out = describe_operand(a.shape, CUMSUM_OUT, destination.dtype());
  const cumsum_tuning& tuning = cumsum_tunings[out.device.row];
  u64 tiles = shape_tiles(out.device, tuning.window_bytes, number_bytes, a);
  const u64 strips = divide_up(a.lanes, u64{1} << a.strip_bits);

  const auto launch = [&](region to, region of_chunks, region links) {
    out.add(cumsum_kernel, {size_of(number), is_float(number)},
            {strips * a.chunks, 1U << (a.team_bits + a.strip_bits),
             cumsum_slots(1U << a.strip_bits, a.pitch) * number_bytes},
            a, {.x = region_of(x), .out = to, .of_chunks = of_chunks, .links = links});
  };

  // Chunks cost a second read of the input, unless their blocks can wait for each other.
  const bool fills_device = 4 * strips >= u64{3} * out.device.compute_units;
  if (a.strip_bits == 0 && (out.device.has_forward_progress || !fills_device)) {
    return plan_chain(out, {a.lanes, tiles, number}, [&](const tile_chain& chain, region links) {
      a.chain = chain;
      a.chunks = chain.tiles;
      a.tiles = 1;
      launch(region_of(destination), {}, links);
    });
  }
  // So few blocks leave room for longer tiles, which keep more loads in flight. The strips stay as they are,
  // since a lane still needs several tiles.
  if (fills_device && tiles > 4 && strips <= u64{2} * out.device.compute_units) {
    tiles = shape_tiles(out.device, 2 * tuning.window_bytes, number_bytes, a);
  }
  const u64 blocks = u64{tuning.chunks_a_unit} * out.device.compute_units;
  a.tiles = static_cast<u32>(fills_device || tiles <= 2 ? tiles : divide_up(tiles, blocks / strips));
  a.chunks = static_cast<u32>(divide_up<u64>(tiles, a.tiles));
  if (a.chunks == 1) return launch(region_of(destination), {}, {});

  // Total each chunk, scan those totals, and then scan each chunk from the sum before it.
  const scratch_scope scope(out);
  const any_view of_chunks = out.scratch_view(number, {a.lanes, a.chunks});
  launch({}, region_of(of_chunks), {});
  plan_cumsum(out, of_chunks, of_chunks, 1, true);
  launch(region_of(destination), region_of(of_chunks), {});
}

void cumsum(const queue& q, const any_view& x, const any_view& out, const cumsum_options& options) {
  named("cumsum", [&] {
    check_types(x.dtype(), out.dtype());
    const int axis = checked_axis(options.axis, x.rank());
    check_same_shape({"x", &x}, {"out", &out});
    const checked_call checked(q, {{"x", &x}}, {{"out", &out, {&x}}});
    if (out.empty()) return;
    execute(checked, [&](plan& launches) {
      check_can_compute(launches.device, x.dtype());
      plan_cumsum(launches, x, out, axis, options.exclusive);
    });
  });
}

}  // namespace lanesort

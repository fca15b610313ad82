#include "common/reduce/normalize_groups.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "common/arithmetic.hpp"
#include "common/elementwise/narrow_tiles.hpp"
#include "common/elementwise/reals.hpp"
#include "common/layout/layout.hpp"
#include "common/reduce/kernels.hpp"
#include "common/reduce/teams.hpp"

namespace lanesort::detail {
namespace {

// The kernel counts groups, and finds its way within one, in 32 bits.
constexpr u64 index_limit = 1 << 30;

// The operands of the layouts here. `collapse` orders the axes by the first.
enum { of_out, of_x, of_channel, of_group };
constexpr std::array<int, GROUP_OPERANDS> kernel_operands{of_x, of_out, of_channel};

// A lane is a group, and the one or two other axes count the groups. Both follow the output's memory.
layout layout_of_groups(const group_norm_call& call) {
  dims shape = call.x.shape(), to = call.out.strides(), from = call.x.strides();
  dims channel = call.strides(0, 1), group = call.strides(call.options.groups, 1);
  shape[call.channel_axis] = call.options.groups;
  shape.push_back(call.group_channels());
  group.push_back(0);
  for (dims* strides : {&to, &from, &channel}) {
    strides->push_back((*strides)[call.channel_axis]);
    (*strides)[call.channel_axis] *= call.group_channels();
  }
  layout made = collapse(shape, {&to, &from, &channel, &group});
  for (layout_axis* axis = made.axis; axis != made.axis + made.rank; ++axis) {
    if (axis->stride[of_group] == 0) std::rotate(made.axis + made.lane_rank++, axis, axis + 1);
  }
  return made;
}

bool fits_kernel(const group_norm_call& call, const layout& shape) {
  u64 reach = static_cast<u64>(call.group_channels() *
                               std::max(std::abs(call.scale_stride()), std::abs(call.bias_stride())));
  for (const layout_axis& axis : std::span(shape.axis, shape.lane_rank)) {
    reach +=
        axis.extent * static_cast<u64>(std::max(std::abs(axis.stride[of_x]), std::abs(axis.stride[of_out])));
  }
  return shape.lane_rank >= 1 && shape.lane_rank <= MAX_GROUP_RANK &&
         std::max(reach, lane_count(shape)) < index_limit;
}

// The elements of a group that lie in the output before the next group starts.
u64 elements_in_a_row(const layout& shape) {
  u64 count = 1;
  for (const layout_axis& axis : std::span(shape.axis, shape.lane_rank)) {
    if (shape.lane_rank == shape.rank || is_denser(axis, shape.axis[shape.lane_rank], of_out))
      count *= axis.extent;
  }
  return count;
}

// Whether the passes of a fold, whose lanes are the positions of one channel, would be faster.
bool folds_faster(const group_tuning& tuning, const group_norm_call& call, const layout& shape,
                  const teams& dealt, bool wide) {
  if (call.x.size() < tuning.least_folded_elements || (wide && dealt.parts == 1)) return false;
  u64 positions = 1;
  for (const layout_axis& axis : std::span(shape.axis, shape.lane_rank)) {
    if (axis.stride[of_channel] == 0) positions = std::max(positions, axis.extent);
  }
  const bool large = dealt.parts > 1 || dealt.slots * dealt.phases * dealt.run > tuning.large_block;
  const bool channels_make_vectors =
      size_of(call.x.dtype()) == 2 && call.x.strides()[call.channel_axis] == 1 && call.channels() % 8 == 0;
  return (large && positions >= tuning.long_channel) ||
         (channels_make_vectors && positions >= 8 && call.x.size() >= 3 * tuning.least_folded_elements);
}

// Whether an input that would be faster to read from a copy is large enough to repay one.
bool copies_faster(const group_tuning& tuning, const group_norm_call& call, const layout& shape,
                   const teams& dealt) {
  const u32 fast = densest_axis(shape, of_x);
  const bool cached = dealt.parts == 1 && fast < shape.lane_rank && shape.axis[fast].extent >= 4;
  return call.x.size() >= (cached ? 4 : 1) * tuning.least_copied_elements;
}

// The fields that say where each access lies.
void describe_groups(normalize_groups_arguments& arguments, const layout& shape, u32 vector_length) {
  constexpr layout_axis absent{1, divisor_of(1), {}};
  const layout_axis& along_row = shape.lane_rank < shape.rank ? shape.axis[shape.lane_rank] : absent;
  const layout_axis& over_rows = shape.lane_rank + 1 < shape.rank ? shape.axis[shape.lane_rank + 1] : absent;
  arguments.rank = shape.lane_rank;
  arguments.row_groups = static_cast<u32>(along_row.extent);
  arguments.by_row_groups = along_row.by_extent;
  for (std::size_t k = 0; k < GROUP_OPERANDS; ++k) {
    const int operand = kernel_operands[k];
    arguments.group_stride[k] = along_row.stride[operand];
    arguments.row_stride[k] = over_rows.stride[operand];
    arguments.axis[0].carry[k] = static_cast<u32>(shape.axis[0].stride[operand] * vector_length);
    u64 period = 1;
    for (u32 d = 1; d < shape.lane_rank; ++d) {
      const layout_axis& faster = shape.axis[d - 1];
      period *= faster.extent;
      arguments.axis[d].by_period = divisor_of(period / vector_length);
      arguments.axis[d].carry[k] = static_cast<u32>(shape.axis[d].stride[operand] -
                                                    faster.stride[operand] * static_cast<i64>(faster.extent));
    }
  }
}

}  // namespace

bool try_normalize_groups(plan& out, const group_norm_call& call, region bias, bool may_copy) {
  const group_tuning& tuning = group_tunings[out.device.row];
  if (call.x.rank() == max_rank || call.x.size() > tuning.most_elements) return false;
  const layout shape = layout_of_groups(call);
  if (!fits_kernel(call, shape)) return false;

  const dtype type = call.x.dtype();
  const auto bytes = static_cast<u32>(size_of(type));
  const bool wide =
      bytes <= WIDEST_IN_VECTOR &&
      (call.x.size() >= tuning.least_wide_elements || lane_length(shape) >= tuning.least_wide_length) &&
      is_whole_vectors(shape, of_x, 0, 16 / bytes) && is_whole_vectors(shape, of_out, 0, 16 / bytes);
  const u32 vector_length = LANESORT_VECTOR_LENGTH(bytes, wide);
  const group_work work{.groups = lane_count(shape),
                        .length = lane_length(shape) / vector_length,
                        .row = divide_up(elements_in_a_row(shape), vector_length),
                        .vector_length = vector_length,
                        .access_bytes = vector_length * bytes,
                        .batch = static_cast<u64>(LANESORT_GROUP_ACCESSES(bytes, wide)),
                        .summary_bytes = u64{4} * static_cast<u64>(size_of(real_type_of(type)))};
  const std::optional<teams> dealt = form_teams(out.device, tuning, work);
  if (!dealt || folds_faster(tuning, call, shape, *dealt, wide) ||
      (may_copy && copies_faster(tuning, call, shape, *dealt)))
    return false;

  normalize_groups_arguments arguments{
      .inner = static_cast<u32>(dealt->inner),
      .slots = static_cast<u32>(dealt->slots),
      .phases = static_cast<u32>(dealt->phases),
      .by_inner = divisor_of(dealt->inner),
      .by_slots = divisor_of(dealt->slots),
      .parts = static_cast<u32>(dealt->parts),
      .run = static_cast<u32>(dealt->run),
      .by_parts = divisor_of(dealt->parts),
      .length = static_cast<u32>(work.length),
      .groups = static_cast<u32>(work.groups),
      .epsilon = call.epsilon(),
      .scale_stride = static_cast<i32>(call.scale_stride()),
      .bias_stride = static_cast<i32>(call.bias_stride()),
      .group_channels = static_cast<u32>(call.group_channels()),
      .spans_channels = call.scale != nullptr && shape.axis[0].stride[of_channel] != 0,
      .silu = call.options.silu};
  describe_groups(arguments, shape, vector_length);

  const auto threads = static_cast<u32>(round_up<u64>(dealt->slots * dealt->phases, WARP));
  const grid_shape grid{divide_up(work.groups, dealt->slots) * dealt->parts, threads,
                        static_cast<u32>(threads * work.summary_bytes)};
  const region parts =
      out.scratch(dealt->parts > 1 ? static_cast<i64>(work.groups * dealt->parts * work.summary_bytes) : 0);
  const auto launch = [&](u32 steps) {
    arguments.steps = steps;
    out.add(normalize_groups_kernel, {wide, size_of(type), type == dtype::bfloat16}, grid, arguments,
            {.x = region_of(call.x),
             .out = region_of(call.out),
             .scale = region_if(call.scale),
             .bias = bias,
             .parts = parts});
  };
  if (dealt->parts > 1) launch(GROUP_MEASURE);
  launch(dealt->parts > 1 ? GROUP_WRITE : GROUP_MEASURE | GROUP_WRITE);
  return true;
}

}  // namespace lanesort::detail

#include "common/reduce/fold.hpp"

#include <algorithm>

#include "common/arithmetic.hpp"
#include "common/layout/layout.hpp"
#include "common/reduce/tuning.hpp"

namespace lanesort::detail {
namespace {

// Dense, in the order of the source's memory. With `parts_first` a lane's parts lie side by side, where the
// next pass can join them with a short reduced axis; else they are the slowest axis.
stride_column summary_strides(const layout& shape, u64 parts, bool parts_first) {
  stride_column strides{};
  i64 next = parts_first ? static_cast<i64>(parts) : 1;
  for (u32 d = 1; d < shape.rank; ++d) {
    strides[d] = next;
    next *= static_cast<i64>(shape.axis[d].extent);
  }
  strides[0] = parts_first ? 1 : next;
  return strides;
}

// How a pass reads its lanes.
struct reading {
  layout lanes;
  bool wide = false;
  u32 tail = 0;  // as in `fold_arguments`
};

// A sum can also read vectors that do not divide a lane. Its order must not depend on the lanes' address, so
// neither does this.
reading reading_of_sum(const device_profile& device, const layout& lanes, i64 element_bytes) {
  if (allows_wide(lanes, 0, element_bytes)) return {lanes, true};
  if (element_bytes > WIDEST_IN_VECTOR || runs_across(lanes) || lanes.axis[0].stride[0] != 1) return {lanes};
  const auto bytes = static_cast<u64>(element_bytes), length = lane_length(lanes);
  reading shortened{lanes, true, static_cast<u32>(length % LANESORT_VECTOR_LENGTH(bytes, true))};
  layout_axis& along = shortened.lanes.axis[0];
  along.extent -= shortened.tail;
  along.by_extent = divisor_of(along.extent);

  // Single elements of 8 or 16 bits leave a large sum bound by its instructions, so misaligned vectors pay.
  const bool takes_any_row = bytes < 4 && length * bytes >= least_unaligned_lane_bytes &&
                             lane_count(lanes) * length >= reduce_tunings[device.row].least_unaligned;
  const bool is_long = length * bytes >= long_lane_bytes && allows_wide(shortened.lanes, 0, element_bytes);
  return takes_any_row || is_long ? shortened : reading{lanes};
}

}  // namespace

void plan_fold(plan& out, const fold_operation& work, layout shape, region source, region destination) {
  const scratch_scope scope(out);
  const i64 summary_bytes = work.later.input_bytes;
  std::array<region, 2> summaries{};  // The passes alternate between these, and each writes less.
  for (std::size_t number = 0;; ++number) {
    const fold_pass& pass = number == 0 ? work.first : work.later;
    const bool parts_first = is_reduced(shape.axis[0]);
    shape = with_best_lane(shape, 1, pass.input_bytes);
    const bool more_axes = std::any_of(shape.axis + 1, shape.axis + shape.rank, is_reduced);

    // Until the last pass, only the source's strides keep lanes apart.
    layout lanes = shape;
    if (more_axes) set_strides(lanes, 1, {});
    simplify(lanes);
    const bool is_sum = summary_bytes <= 8;
    const reading read = is_sum ? reading_of_sum(out.device, lanes, pass.input_bytes)
                                : reading{lanes, allows_wide(lanes, 0, pass.input_bytes)};
    const split_lanes dealt =
        split_work(out.device, read.lanes, pass.input_bytes, read.wide, static_cast<u32>(summary_bytes));
    const parameter_values variant{read.wide, size_of(pass.type), number_kind_of(pass.type)};
    fold_arguments arguments{
        .split = dealt.split, .epsilon = work.epsilon, .writes = work.writes, .tail = read.tail};
    if (!more_axes && dealt.parts == 1)
      return out.add(*pass.source, variant, dealt.grid, arguments,
                     {.source = source, .destination = destination});

    region& written = summaries[number % 2];
    if (!written) written = out.scratch(static_cast<i64>(dealt.parts * lane_count(lanes)) * summary_bytes);
    const stride_column strides = summary_strides(lanes, dealt.parts, parts_first);
    arguments.part_stride = strides[0];
    arguments.writes = WRITE_SUMMARY;
    set_strides(arguments.split.shape, 1, strides);
    out.add(*pass.source, variant, dealt.grid, arguments, {.source = source, .destination = written});

    source = written;
    set_strides(shape, 0, summary_strides(shape, dealt.parts, parts_first));
    shape.axis[0].extent = dealt.parts;
    shape.lane_rank = 0;
    simplify(shape);
  }
}

}  // namespace lanesort::detail

#include "common/reduce/fold.hpp"

#include <algorithm>

#include "common/arithmetic.hpp"
#include "common/elementwise/integers.hpp"
#include "common/layout/layout.hpp"
#include "common/reduce/tuning.hpp"

namespace lanesort::detail {
namespace {

bool is_reduced(const layout_axis& axis) { return axis.stride[1] == 0; }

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

// Shortens long lanes to whole vectors, if that lets a pass be wide. Returns how many elements it cut off.
u32 cut_tail(layout& lanes, i64 element_bytes) {
  const u64 length = lane_length(lanes);
  if (runs_across(lanes) || length * static_cast<u64>(element_bytes) < long_lane_bytes) return 0;
  const auto tail = static_cast<u32>(length % static_cast<u64>(LANESORT_VECTOR_LENGTH(element_bytes, true)));
  layout shortened = lanes;
  shortened.axis[0].extent -= tail;
  shortened.axis[0].by_extent = divisor_of(length - tail);
  if (!allows_wide(shortened, 0, element_bytes)) return 0;
  lanes = shortened;
  return tail;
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
    const u32 tail = is_sum ? cut_tail(lanes, pass.input_bytes) : 0;
    const bool wide = allows_wide(lanes, 0, pass.input_bytes);
    const split_lanes dealt =
        split_work(out.device, lanes, pass.input_bytes, wide, static_cast<u32>(summary_bytes));
    const int kind = is_float(pass.type) ? int{pass.type == dtype::bfloat16} : integer_kind_of(pass.type);
    const parameter_values variant{wide, size_of(pass.type), kind};
    if (!more_axes && dealt.parts == 1) {
      const fold_arguments last{
          .split = dealt.split, .epsilon = work.epsilon, .writes = work.writes, .tail = tail};
      return out.add(*pass.source, variant, dealt.grid, last, {.source = source, .destination = destination});
    }

    region& written = summaries[number % 2];
    if (!written) written = out.scratch(static_cast<i64>(dealt.parts * dealt.split.lanes) * summary_bytes);
    const stride_column strides = summary_strides(lanes, dealt.parts, parts_first);
    fold_arguments arguments{
        .split = dealt.split, .part_stride = strides[0], .writes = WRITE_SUMMARY, .tail = tail};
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

#include "common/elementwise/gather.hpp"

#include <lanesort/gather.hpp>

#include "common/arithmetic.hpp"
#include "common/elementwise/tuning.hpp"
#include "common/failure.hpp"
#include "common/layout/layout.hpp"
#include "common/layout/output_shapes.hpp"
#include "common/runtime/execute.hpp"

namespace lanesort {

using namespace detail;

namespace {

// The source's strides over the destination's shape, which are 0 on the axis and where it broadcasts.
dims strides_off_axis(const any_view& source, int axis) {
  dims strides = source.strides();
  for (int d = 0; d < source.rank(); ++d) {
    if (d == axis || source.shape()[d] == 1) strides[d] = 0;
  }
  return strides;
}

// Where one index serves a contiguous row, pairs of neighbours can move as elements of twice the width.
bool can_join_pairs(const gather_arguments& a) {
  return a.shape.axis[0].stride[GATHER_INDICES] == 0 && a.source_stride % 2 == 0 &&
         is_whole_vectors(a.shape, GATHER_OUT, 0, 2) && is_whole_vectors(a.shape, GATHER_SOURCE, 0, 2);
}

void join_pairs(gather_arguments& a) {
  a.count /= 2;
  a.source_stride /= 2;
  a.shape.axis[0].extent /= 2;
  for (u32 d = 1; d < a.shape.rank; ++d) {
    a.shape.axis[d].stride[GATHER_OUT] /= 2;
    a.shape.axis[d].stride[GATHER_SOURCE] /= 2;
  }
}

}  // namespace

void detail::plan_gather(plan& out, const any_view& source, const any_view& indices,
                         const any_view& destination, int axis, bool fill_zeros) {
  const dims source_strides = strides_off_axis(source, axis);
  const any_view spread = indices.broadcast_to(destination.shape());
  gather_arguments arguments{
      .shape = collapse(destination.shape(), {&destination.strides(), &spread.strides(), &source_strides}),
      .count = static_cast<u64>(destination.size()),
      .source_length = static_cast<u64>(source.shape()[axis]),
      .source_stride = source.strides()[axis],
      .index_bytes = static_cast<u32>(size_of(indices.dtype())),
      .fill = fill_zeros || source.dtype() == dtype::boolean ? 0 : ~0U};

  const region from = source.empty() ? region{} : region_of(source), to = region_of(destination);
  i64 bytes = size_of(source.dtype());
  while (bytes < 16 && can_join_pairs(arguments) && out.bytes_to_alignment(from, 2 * bytes) == 0 &&
         out.bytes_to_alignment(to, 2 * bytes) == 0) {
    join_pairs(arguments);
    bytes *= 2;
  }
  simplify(arguments.shape);

  const u32 threads = std::min(map_tunings[out.device.row].threads, out.device.max_threads);
  out.add(gather_kernel, {static_cast<int>(bytes)},
          {divide_up(arguments.count, u64{threads} * GATHERED_ITEMS), threads}, arguments,
          {to, region_of(indices), from});
}

void gather(const queue& q, const any_view& source, const any_view& indices, const any_view& out,
            const gather_options& options) {
  named("gather", [&] {
    check_same_type({"source", &source}, {"out", &out});
    check_indices({"indices", &indices}, 0);
    const dims wanted = gathered_shape(source.shape(), indices.shape(), options.axis);
    require(out.shape() == wanted, "out has shape ", out.shape(), ", but source of shape ", source.shape(),
            " and indices of shape ", indices.shape(), " give ", wanted);
    const checked_call checked(q, {{"source", &source}, {"indices", &indices}}, {{"out", &out}});
    if (out.empty()) return;
    const int axis = checked_axis(options.axis, source.rank());
    execute(checked,
            [&](plan& launches) { plan_gather(launches, source, indices, out, axis, options.fill_zeros); });
  });
}

}  // namespace lanesort

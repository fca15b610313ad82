// The public segmented sorts: each checks its operands and hands them to plan_segmented_sort.

#include <lanesort/segmented_sort.hpp>

#include "common/failure.hpp"
#include "common/runtime/execute.hpp"
#include "common/sort/offsets.hpp"
#include "common/sort/segmented.hpp"

namespace lanesort {
namespace {

using namespace detail;

checked_call check_segmented_sort(const queue& q, const sort_views& views, const any_view& offsets,
                                  const sort_options& options) {
  require(views.keys->rank() == 1, "keys must have rank 1, but has shape ", views.keys->shape());
  checked_axes(options.axis, 1);
  require(options.algorithm == sort_algorithm::automatic, "the algorithm must be automatic");
  require(!options.lengths, "it takes no lengths, as the offsets say where the keys end");
  check_offsets(offsets);
  return check_sort_call(q, views, {.nans = options.nans, .bits = options.bits}, &offsets);
}

void run_segmented_sort(const char* call, const queue& q, const sort_views& views, const any_view& offsets,
                        const sort_options& options) {
  named(call, [&] {
    const checked_call checked = check_segmented_sort(q, views, offsets, options);
    if (views.keys->empty() || offsets.size() == 1) return;
    execute(checked,
            [&](plan& out) { plan_segmented_sort(out, views, plan_signed_offsets(out, offsets), options); });
  });
}

}  // namespace

void segmented_sort(const queue& q, const any_view& keys, const any_view& offsets, const any_view& keys_out,
                    const sort_options& options) {
  run_segmented_sort("segmented_sort", q, {&keys, nullptr, &keys_out, nullptr}, offsets, options);
}

void segmented_sort_by_key(const queue& q, const any_view& keys, const any_view& values,
                           const any_view& offsets, const any_view& keys_out, const any_view& values_out,
                           const sort_options& options) {
  run_segmented_sort("segmented_sort_by_key", q, {&keys, &values, &keys_out, &values_out}, offsets, options);
}

}  // namespace lanesort

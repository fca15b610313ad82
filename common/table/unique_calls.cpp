// The public `unique`: checks its operands and hands them to plan_unique.

#include <limits>

#include "common/elementwise/per_lane.hpp"
#include "common/failure.hpp"
#include "common/runtime/execute.hpp"
#include "common/table/rows.hpp"
#include "common/table/unique.hpp"

namespace lanesort {
namespace {

using namespace detail;

void check_is_list(const input& out) {
  require(out.view->rank() == 1, out.name, " has shape ", out.view->shape(), ", but must have rank 1");
}

void check_counts(const input& counts, i64 keys) {
  check_indices(counts, 0);
  require(counts.view->dtype() == dtype::int64 || keys <= std::numeric_limits<i32>::max(), counts.name,
          " is int32, which cannot count ", keys, " keys; use int64");
}

checked_call check(const queue& q, const input& keys, const input& keys_out, const input& count_out,
                   const unique_outputs& outputs, const unique_options& options) {
  const input counts_out{"counts_out", view_if(outputs.counts_out)};
  const input first_out{"first_out", view_if(outputs.first_out)};
  const input inverse_out{"inverse_out", view_if(outputs.inverse_out)};
  const i64 size = keys.view->size();
  check_is_key(keys);
  check_same_type(keys, keys_out);
  check_is_list(keys_out);
  check_counts(count_out, size);
  require(count_out.view->size() == 1, "count_out has shape ", count_out.view->shape(),
          ", but must be one element");
  if (counts_out.view != nullptr) {
    check_counts(counts_out, size);
    check_is_list(counts_out);
  }
  if (first_out.view != nullptr) {
    check_indices(first_out, size);
    check_is_list(first_out);
  }
  if (inverse_out.view != nullptr) {
    check_indices(inverse_out, size);
    check_same_shape(keys, inverse_out);
  }
  if (options.lengths)
    check_per_lane<i64>("lengths", *options.lengths, keys.view->shape(),
                        checked_axes(all_axes, keys.view->rank()));
  return checked_call(q, {keys, {"lengths", view_if(options.lengths)}},
                      {{keys_out.name, keys_out.view, {keys.view}},
                       {count_out.name, count_out.view},
                       {counts_out.name, counts_out.view},
                       {first_out.name, first_out.view},
                       {inverse_out.name, inverse_out.view}});
}

}  // namespace

void unique(const queue& q, const any_view& keys, const any_view& keys_out, const any_view& count_out,
            const unique_outputs& outputs, const unique_options& options) {
  named("unique", [&] {
    const checked_call checked =
        check(q, {"keys", &keys}, {"keys_out", &keys_out}, {"count_out", &count_out}, outputs, options);
    execute(checked, [&](plan& out) { plan_unique(out, keys, keys_out, count_out, outputs, options); });
  });
}

}  // namespace lanesort

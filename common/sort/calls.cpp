// The public sorts: each checks its operands and hands them to plan_sort.

#include <lanesort/sort.hpp>

#include "common/execute.hpp"
#include "common/failure.hpp"
#include "common/sort/sort.hpp"

namespace lanesort {
namespace {

using namespace detail;

void run_sort(const char* call, const queue& q, const sort_views& views, const sort_options& options) {
  named(call, [&] {
    const checked_call checked = check_sort_call(q, views, options);
    if (!views.keys->empty()) execute(checked, [&](plan& out) { plan_sort(out, views, options); });
  });
}

}  // namespace

void sort(const queue& q, const any_view& keys, const any_view& keys_out, const sort_options& options) {
  run_sort("sort", q, {&keys, nullptr, &keys_out, nullptr}, options);
}

void argsort(const queue& q, const any_view& keys, const any_view& indices_out, const sort_options& options) {
  run_sort("argsort", q, {&keys, nullptr, nullptr, &indices_out}, options);
}

void sort_with_indices(const queue& q, const any_view& keys, const any_view& keys_out,
                       const any_view& indices_out, const sort_options& options) {
  run_sort("sort_with_indices", q, {&keys, nullptr, &keys_out, &indices_out}, options);
}

void sort_by_key(const queue& q, const any_view& keys, const any_view& values, const any_view& keys_out,
                 const any_view& values_out, const sort_options& options) {
  run_sort("sort_by_key", q, {&keys, &values, &keys_out, &values_out}, options);
}

}  // namespace lanesort

// The public `order_by`: checks its operands and hands them to plan_order_by.

#include <limits>

#include "common/elementwise/per_lane.hpp"
#include "common/failure.hpp"
#include "common/order/key_order.hpp"
#include "common/runtime/execute.hpp"
#include "common/table/order_by.hpp"

namespace lanesort {
namespace {

using namespace detail;

// What messages call the keys and the validity of each column.
const std::array<std::string, 2>& names_of_column(std::size_t number) {
  static const auto all = [] {
    std::array<std::array<std::string, 2>, max_columns> names;
    for (std::size_t c = 0; c < names.size(); ++c)
      names.at(c) = {describe("column ", c), describe("valid of column ", c)};
    return names;
  }();
  return all.at(number);
}

void check_column(const input& first, const input& keys, const input& valid, nan_order nans) {
  check_is_key(keys);
  make_key_order(keys.view->dtype(), false, nans, ties::by_position);
  require(keys.view->rank() == 1, keys.name, " has shape ", keys.view->shape(), ", but must have rank 1");
  check_same_shape(first, keys);
  if (valid.view == nullptr) return;
  require(valid.view->dtype() == dtype::boolean, valid.name, " has type ", valid.view->dtype(),
          ", but must be boolean");
  check_same_shape(keys, valid);
}

checked_call check(const queue& q, std::span<const column> columns, const any_view& indices_out,
                   const order_by_options& options) {
  require(!columns.empty() && columns.size() <= max_columns, "there are ", columns.size(),
          " columns, but there must be 1 to ", max_columns);
  std::array<input, 2 * max_columns + 1> inputs{};
  std::size_t count = 0;
  for (std::size_t c = 0; c < columns.size(); ++c, count += 2) {
    inputs.at(count) = {names_of_column(c)[0].c_str(), &columns[c].keys};
    inputs.at(count + 1) = {names_of_column(c)[1].c_str(), view_if(columns[c].valid)};
    check_column(inputs[0], inputs.at(count), inputs.at(count + 1), columns[c].nans);
  }
  const dims& shape = columns[0].keys.shape();
  if (shape[0] > std::numeric_limits<i32>::max())
    fail(errc::unsupported, "column 0 has ", shape[0], " rows, which is above the limit of 2^31 - 1");
  check_indices({"indices_out", &indices_out}, shape[0]);
  require(indices_out.rank() == 1 && indices_out.size() <= shape[0], "indices_out has shape ",
          indices_out.shape(), ", but column 0 has ", shape, "; it must have rank 1 and be no longer");
  if (options.lengths) check_per_lane<i64>("lengths", *options.lengths, shape, axis_set{1});
  inputs.at(count++) = {"lengths", view_if(options.lengths)};
  return checked_call(q, std::span(inputs).first(count), {{"indices_out", &indices_out}});
}

void run(const queue& q, std::span<const column> columns, const any_view& indices_out,
         const order_by_options& options) {
  named("order_by", [&] {
    const checked_call checked = check(q, columns, indices_out, options);
    if (!indices_out.empty())
      execute(checked, [&](plan& out) { plan_order_by(out, columns, indices_out, options); });
  });
}

}  // namespace

void order_by(const queue& q, std::initializer_list<column> columns, const any_view& indices_out,
              const order_by_options& options) {
  run(q, columns, indices_out, options);
}

void order_by(const queue& q, const std::vector<column>& columns, const any_view& indices_out,
              const order_by_options& options) {
  run(q, columns, indices_out, options);
}

}  // namespace lanesort

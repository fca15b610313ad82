// `order_by` and `unique`.

#include <nanobind/stl/tuple.h>

#include "define.hpp"

namespace lanesort::python {
namespace {

// A column's `descending`, `nans`, whether its `valid` follows its keys, and `nulls_first`.
using column_terms = std::tuple<bool, std::string_view, bool, bool>;

std::optional<any_view> view_or_none(nb::handle given) {
  return given.is_none() ? std::nullopt : std::optional<any_view>(nb::cast<const held_view&>(given));
}

// The arguments are the views of the columns, the output, a list of each column's terms, and the lengths.
std::size_t run_order_by(const shared_queue& place, std::optional<const held_view*> scratch,
                         const nb::args& arguments) {
  std::size_t next = 0;
  const auto next_view = [&]() -> operand { return nb::cast<const held_view&>(arguments[next++]); };
  std::vector<column> columns;
  for (const auto& [descending, nans, has_nulls, nulls_first] :
       nb::cast<std::vector<column_terms>>(arguments[arguments.size() - 2])) {
    columns.push_back({next_view(), descending, nans_of(nans), {}, nulls_first});
    if (has_nulls) columns.back().valid = next_view();
  }
  operand out = next_view();
  const order_by_options options{view_or_none(arguments[arguments.size() - 1])};
  return run(place, scratch.value_or(nullptr), [&](const queue& q) { order_by(q, columns, out, options); });
}

// `number` is an int64 of 0 or -1, so its first bytes are that number in any type.
void fill(const queue& q, const std::optional<any_view>& number, const std::optional<any_view>& out) {
  if (!number || !out || !is_key(out->dtype())) return;
  const std::int64_t offset = number->offset() * 8 / size_of(out->dtype());
  copy(q, any_view(number->memory(), out->dtype(), {}, {}, offset, true).broadcast_to(out->shape()), *out);
}

// The arguments are the keys; the distinct keys, those of the first indices, the inverse and the counts that
// are wanted, and the count; a tuple that says which are wanted; `consecutive`; the lengths; and the numbers
// that pad the lists and the inverse.
std::size_t run_unique(const shared_queue& place, std::optional<const held_view*> scratch,
                       const nb::args& arguments) {
  std::size_t next = 0;
  const auto next_view = [&]() -> operand { return nb::cast<const held_view&>(arguments[next++]); };
  const std::size_t end = arguments.size();
  const auto [has_first, has_inverse, has_counts] =
      nb::cast<std::tuple<bool, bool, bool>>(arguments[end - 5]);
  const unique_options options{nb::cast<bool>(arguments[end - 4]), view_or_none(arguments[end - 3])};
  const std::optional<any_view> of_lists = view_or_none(arguments[end - 2]);
  const std::optional<any_view> of_inverse = view_or_none(arguments[end - 1]);

  operand keys = next_view();
  operand keys_out = next_view();
  unique_outputs outputs;
  if (has_first) outputs.first_out = next_view();
  if (has_inverse) outputs.inverse_out = next_view();
  if (has_counts) outputs.counts_out = next_view();
  operand count_out = next_view();
  return run(place, scratch.value_or(nullptr), [&](const queue& q) {
    fill(q, of_lists, keys_out);
    fill(q, of_lists, outputs.first_out);
    fill(q, of_lists, outputs.counts_out);
    fill(q, of_inverse, outputs.inverse_out);
    unique(q, keys, keys_out, count_out, outputs, options);
  });
}

}  // namespace

void define_tables(nb::module_& module) {
  module.def("order_by", run_order_by, nb::arg(), nb::arg().none(), nb::arg("arguments"));
  module.def("unique", run_unique, nb::arg(), nb::arg().none(), nb::arg("arguments"));
}

}  // namespace lanesort::python

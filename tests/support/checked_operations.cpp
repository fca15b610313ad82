#include "tests/support/checked_operations.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "tests/support/floats.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/sampling.hpp"
#include "tests/support/scan_reference.hpp"
#include "tests/support/segments.hpp"
#include "tests/support/tables.hpp"
#include "tests/top_k_check.hpp"

namespace lanesort::test {
namespace {

using arrays = std::vector<host_array>;

const operation* named(const std::string& name) {
  const auto found = std::ranges::find(all_operations(), name, &operation::name);
  if (found == all_operations().end()) throw std::invalid_argument("no operation is named " + name);
  return &*found;
}

long double float_epsilon() { return epsilon_of(dtype::float32); }

host_array sorted_rows(const host_array& keys) {
  return take_along(keys, reference_order(keys, {}, tie_rule::by_bits), -1);
}

void check_flipped_copy(const arrays& before, const arrays& after) {
  const i64 length = before[0].shape()[1];
  host_array wanted = before[1];
  for (i64 i = 0; i < wanted.size(); ++i) {
    wanted.copy_element(i, before[0], i / length * length + length - 1 - i % length);
  }
  check_same("out", after[1], wanted);
}

void check_sorted_keys(const arrays& before, const arrays& after) {
  check_same("keys_out", after.back(), sorted_rows(before[0]));
}

void check_sorted_pairs(const arrays& before, const arrays& after) {
  const host_array order = reference_order(before[0], {});
  check_same("keys_out", after[0], take_along(before[0], order, -1));
  check_same("values_out", after[1], take_along(before[1], order, -1));
}

void check_sorted_segments(const arrays& before, const arrays& after) {
  const host_array& offsets = before[0];
  host_array wanted = before[2];
  auto end = static_cast<i64>(offsets.value(0));
  for (i64 segment = 1; segment < offsets.size(); ++segment) {
    const i64 start = std::exchange(end, std::max(end, static_cast<i64>(offsets.value(segment))));
    const i64 length = end - start;
    if (length == 0) continue;
    host_array keys(wanted.type(), {length});
    for (i64 i = 0; i < length; ++i) keys.copy_element(i, before[1], start + i);
    keys = sorted_rows(keys);
    for (i64 i = 0; i < length; ++i) wanted.copy_element(start + i, keys, i);
  }
  check_same("keys_out", after[2], wanted);
}

void check_largest(const arrays& before, const arrays& after) {
  const host_array order =
      first_along(reference_order(before[0], {.descending = true}), 1, after[1].shape()[1]);
  check_same("keys_out", after[1], take_along(before[0], order, -1));
  check_same("indices_out", after[2], order.converted(dtype::int32));
}

void check_ragged_lanes(const arrays& before, const arrays& after) {
  const host_array order =
      reference_top_k({.keys = before[0], .k = before[0].shape()[1], .lengths = before[2]});
  check_same("keys_out", after[0], selected_keys(before[0], order, -1, true));
  check_same("values_out", after[1], selected_values(before[1], order, -1));
}

void check_segment_sums(const arrays& before, const arrays& after) {
  check_reduced(after[2], before[1], numbers_in(before[0]), reduce_op::sum);
}

void check_best_of_segments(const arrays& before, const arrays& after) {
  numbers offsets = numbers_in(before[0]);
  if (after[4].shape()[0] == 1) offsets = {offsets.end()[-251], offsets.back()};
  const host_array order =
      reference_segmented_top_k(before[1], offsets, after[4].shape()[1], {.descending = true}, before[2]);
  const host_array keys = selected_keys(before[1], order.as(dtype::int64, {order.size()}), 0, true);
  check_same("keys_out", after[3], keys.as(keys.type(), order.shape()));
  check_same("indices_out", after[4], order);
}

void check_kept_rows(const arrays& before, const arrays& after) {
  host_array wanted = before[2];
  const i64 count = reference_compact(before[0], before[1], wanted);
  check_same("out", after[2], wanted);
  check_same("count_out", after[3], {std::vector{count}, {1}});
}

void check_largest_valid(const arrays& before, const arrays& after) {
  const host_array order = reference_top_k({.keys = before[0], .k = after[1].shape()[1], .valid = before[3]});
  check_same("keys_out", after[1], selected_keys(before[0], order, -1, true));
  check_same("indices_out", after[2], order.converted(dtype::int32));
}

void check_wrapped_sums(const arrays& before, const arrays& after) {
  const i64 length = before[0].shape()[1];
  host_array wanted(dtype::int64, before[1].shape());
  for (i64 i = 0; i < before[0].size(); ++i)
    wanted.set_bits(i / length, wanted.bits(i / length) + before[0].bits(i));
  check_same("out", after[1], wanted);
}

// The operands are [n, 3], and are sorted column after column.
void check_sorted_prefix(const arrays& before, const arrays& after) {
  const i64 rows = before[0].shape()[0];
  const auto place = [&](i64 position) { return position % rows * 3 + position / rows; };
  host_array prefix(before[0].type(), {static_cast<i64>(before[2].value(0))});
  for (i64 i = 0; i < prefix.size(); ++i) prefix.copy_element(i, before[0], place(i));
  const host_array order = reference_order(prefix, {});
  for (const std::size_t k : {0U, 1U}) {
    host_array wanted = before[k];
    for (i64 i = 0; i < order.size(); ++i)
      wanted.copy_element(place(i), before[k], place(static_cast<i64>(order.bits(i))));
    check_same(k == 0 ? "keys_out" : "values_out", after[k], wanted);
  }
}

void check_ordered_rows(const arrays& before, const arrays& after) {
  const host_array rows =
      reference_rows({{before[0]}, {before[1], true}}, static_cast<i64>(before[2].value(0)), after[3].size());
  check_same("indices_out", after[3], rows.converted(dtype::int32));
}

void check_counted_keys(const arrays& before, const arrays& after) {
  const reference_groups groups(before[0], before[0].size(), false);
  check_same("keys_out", after[1], overwritten(before[1], before[0], groups.firsts));
  check_same("count_out", after[2], overwritten(before[2], {std::ssize(groups.firsts)}));
  check_same("counts_out", after[3], overwritten(before[3], groups.counts));
}

void check_inverse(const arrays& before, const arrays& after) {
  const reference_groups groups(before[0], before[0].size(), false);
  check_same("keys_out", after[1], overwritten(before[1], before[0], groups.firsts));
  check_same("inverse_out", after[3], overwritten(before[3], groups.inverse));
}

void check_reciprocal_quantiles(const arrays& before, const arrays& after) {
  const host_array sorted = sorted_rows(before[0]);
  const i64 length = sorted.shape()[1], count = after[1].shape()[1];
  check_near(after[1], [&](i64 i) {
    const double rank = static_cast<double>(length - 1) / static_cast<double>(i % count + 1);
    const long double low = sorted.value(i / count * length + static_cast<i64>(rank));
    const long double high = sorted.value(i / count * length + static_cast<i64>(std::ceil(rank)));
    return expected{low + (high - low) * (rank - std::floor(rank)),
                    2 * float_epsilon() * (std::abs(low) + std::abs(high))};
  });
}

// OpenCL allows a quotient to be off by 2.5 units in the last place.
void check_quotients(const arrays& before, const arrays& after) {
  const i64 length = before[0].shape()[1];
  check_near(after[2], [&](i64 i) {
    const long double quotient = before[0].value(i) / before[1].value(i / length * length);
    return expected{quotient, 2.5L * float_epsilon() * std::abs(quotient)};
  });
}

void check_tiled_sums(const arrays& before, const arrays& after) {
  host_array wanted = before[2];
  for (i64 i = 0; i < wanted.size(); ++i) {
    wanted.set_bits(i, before[0].bits(i / 6 * 2 + i % 2) + before[1].bits(i % 3));
  }
  check_same("out", after[2], wanted);
}

void check_sigmoids(const arrays& before, const arrays& after) {
  check_near(after[0], [&](i64 i) {
    return expected{1 / (1 + std::exp(-before[0].value(i))), 4 * float_epsilon()};
  });
}

void check_row_sums(const arrays& before, const arrays& after) {
  const i64 length = before[0].shape()[1];
  check_near(after[1], [&](i64 row) {
    expected total;
    for (i64 i = row * length; i < (row + 1) * length; ++i) {
      total.value += before[0].value(i);
      total.slack += 16 * float_epsilon() * std::abs(before[0].value(i));
    }
    return total;
  });
}

// The image has eight channels on axis 1, so each of its two groups is half of it.
void check_normalized_halves(const arrays& before, const arrays& after) {
  const host_array& x = before[0];
  const i64 half = x.size() / 2;
  long double mean[2] = {}, variance[2] = {};
  for (i64 i = 0; i < x.size(); ++i) mean[i / half] += x.value(i) / half;
  for (i64 i = 0; i < x.size(); ++i) variance[i / half] += std::pow(x.value(i) - mean[i / half], 2) / half;
  check_near(after[3], [&](i64 i) {
    const long double standard =
        (x.value(i) - mean[i / half]) / std::sqrt(variance[i / half] + group_norm_options{}.epsilon);
    const long double scale = before[1].value(i / (half / 4));
    const long double y = standard * scale + before[2].value(i / (half / 4));
    return expected{y, 32 * float_epsilon() * ((std::abs(standard) + 1) * std::abs(scale) + std::abs(y))};
  });
}

void check_gathered_rows(const arrays& before, const arrays& after) {
  check_same("out", after[2], reference_gather(before[0], before[1], after[2].shape(), {.axis = 0}));
}

void check_sums_in_place(const arrays& before, const arrays& after) {
  check_running_sums(before[0], after[0]);
}

void check_places(const arrays& before, const arrays& after) {
  check_same("indices_out", after[2], reference_places(before[0], before[1], after[2].shape()));
}

void check_merged_pairs(const arrays& before, const arrays& after) {
  check_sorted_pairs({joined_along(before[0], before[2], 0), joined_along(before[1], before[3], 0)},
                     {after[4], after[5]});
}

}  // namespace

const std::vector<checked_operation>& checked_operations() {
  static const std::vector<checked_operation> list{
      {named("copy"), check_flipped_copy},
      {named("sort_by_key in place"), check_sorted_pairs},
      {named("bitonic sort"), check_sorted_keys},
      {named("sort of narrow keys in place"), check_sorted_keys},
      {named("sort of many short rows"), check_sorted_keys},
      {named("segmented_sort"), check_sorted_segments},
      {named("top_k of 8"), check_largest},
      {named("top_k of 300"), check_largest},
      {named("top_k of 5000"), check_largest},
      {named("top_k_by_key in place"), check_ragged_lanes},
      {named("segmented_reduce"), check_segment_sums},
      {named("segmented_top_k of 3"), check_best_of_segments},
      {named("segmented_top_k of 70000"), check_best_of_segments},
      {named("compact"), check_kept_rows},
      {named("top_k with a mask"), check_largest_valid},
      {named("sum of integers"), check_wrapped_sums},
      {named("radix sort_by_key with lengths"), check_sorted_prefix},
      {named("order_by"), check_ordered_rows},
      {named("order_by with a limit"), check_ordered_rows},
      {named("order_by of two columns that fit one key"), check_ordered_rows},
      {named("unique with counts"), check_counted_keys},
      {named("unique with the inverse"), check_inverse},
      {named("gather of rows"), check_gathered_rows},
      {named("cumsum in place"), check_sums_in_place},
      {named("searchsorted"), check_places},
      {named("merge_by_key"), check_merged_pairs},
      {named("3 quantiles"), check_reciprocal_quantiles},
      {named("40 quantiles"), check_reciprocal_quantiles},
      {named("divide by a column"), check_quotients},
      {named("add of two tiles"), check_tiled_sums},
      {named("sigmoid in place"), check_sigmoids},
      {named("sample"), check_drawn_tokens},
      {named("sample_probabilities in place"), check_nucleus},
      {named("uniform"), check_uniforms},
      {named("sum of rows"), check_row_sums},
      {named("group_norm with channel axis 1"), check_normalized_halves}};
  return list;
}

}  // namespace lanesort::test

#include "tests/support/segments.hpp"

#include <doctest/doctest.h>

#include <bit>
#include <cmath>
#include <limits>

#include "tests/support/floats.hpp"
#include "tests/support/reference.hpp"
#include "tests/top_k_check.hpp"

namespace lanesort::test {
namespace {

// The elements [begin, end) of one column.
struct column_piece {
  const host_array& x;
  i64 begin, end, step;
};

u64 wrapped_sum(const column_piece& piece) {
  u64 total = 0;
  for (i64 i = piece.begin; i < piece.end; i += piece.step) {
    const long double term = piece.x.value(i);
    total += term < 0 ? static_cast<u64>(static_cast<i64>(term)) : static_cast<u64>(term);
  }
  return total;
}

long double extreme(const column_piece& piece, bool greatest) {
  long double found = losing_key(piece.x.type(), greatest).value(0);
  for (i64 i = piece.begin; i < piece.end; i += piece.step) {
    const long double value = piece.x.value(i);
    if (std::isnan(value)) return value;
    found = greatest ? std::max(found, value) : std::min(found, value);
  }
  return found;
}

// A mean's slack allows for a division that is off by 2.5 units in the last place.
expected float_total(const column_piece& piece, bool mean) {
  const i64 rows = (piece.end - piece.begin) / piece.step;
  const auto terms = static_cast<long double>(rows);
  const long double bound =
      (std::log2(terms + 1) + (mean ? 35 : 32)) * epsilon_of(arithmetic_type(piece.x.type()));
  expected total;
  for (i64 i = piece.begin; i < piece.end; i += piece.step) {
    total.value += piece.x.value(i);
    total.slack += bound * std::abs(piece.x.value(i));
  }
  return mean ? expected{total.value / terms, total.slack / terms} : total;
}

bool is_same(long double a, long double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

}  // namespace

numbers offsets_of(const numbers& lengths, i64 first) {
  numbers offsets{first};
  for (const i64 length : lengths) offsets.push_back(offsets.back() + length);
  return offsets;
}

numbers random_offsets(random_source& random, i64 size, i64 most_segments) {
  const auto scales = static_cast<i64>(std::bit_width(static_cast<u64>(size)));
  const i64 top = random.between(0, scales), bottom = random.one_in(2) ? top : 0;
  const i64 end = random.one_in(3) ? random.between(size / 2, size) : size;
  numbers offsets{random.one_in(3) ? random.between(0, end / 2) : 0};
  while (offsets.back() < end && std::ssize(offsets) < most_segments) {
    if (random.one_in(40))
      offsets.resize(offsets.size() + static_cast<std::size_t>(random.between(0, most_segments / 2)),
                     offsets.back());
    offsets.push_back(
        std::min(end, offsets.back() + random.between(0, i64{1} << random.between(bottom, top))));
  }
  offsets.push_back(end);
  for (i64 faults = random.one_in(4) ? random.between(1, 5) : 0; faults > 0; --faults) {
    i64& offset = offsets.begin()[random.between(0, std::ssize(offsets) - 1)];
    offset = random.among(
        std::array{i64{-1}, offset / 2, offset + size / 8, size + 1, std::numeric_limits<i64>::min()});
  }
  return offsets;
}

numbers numbers_in(const host_array& offsets) {
  numbers all;
  for (i64 i = 0; i < offsets.size(); ++i) all.push_back(static_cast<i64>(offsets.value(i)));
  return all;
}

placement any_placement(const dims& shape, random_source& random) {
  return random.one_in(2) ? dense_placement(shape) : random_placement(shape, random);
}

guarded_view placed_offsets(const queue& q, const numbers& offsets, random_source& random) {
  const bool narrow =
      random.one_in(2) && std::ranges::all_of(offsets, [](i64 at) { return std::in_range<int>(at); });
  const host_array bounds(offsets, {offsets.size()});
  return {q, narrow ? bounds.converted(dtype::int32) : bounds, any_placement(bounds.shape(), random)};
}

host_array random_mask(random_source& random, const dims& shape) {
  const double share = random.among(std::array{0.0, 0.002, 0.03, 0.2, 0.5, 0.5, 0.97, 1.0});
  const i64 run = random.one_in(3) ? random.between(2, 700) : 1;
  host_array mask(dtype::boolean, shape);
  bool on = false;
  for (i64 i = 0; i < mask.size(); ++i) {
    if (i % run == 0) on = random.fraction() < share;
    if (on) mask.set_bits(i, random.one_in(4) ? u64{1} << random.between(1, 7) : 1);
  }
  return mask;
}

void check_reduced(const host_array& got, const host_array& x, const numbers& offsets, reduce_op op) {
  if (got.size() == 0) return;
  const i64 columns = got.size() / got.shape()[0];
  std::vector<expected> totals;
  i64 at = 0, wrong = -1;
  for_each_segment(offsets, x.shape()[0], [&](i64 begin, i64 end) {
    for (i64 column = 0; column < columns; ++column, ++at) {
      const column_piece piece{x, begin * columns + column, end * columns + column, columns};
      bool right = true;
      if (op == reduce_op::min || op == reduce_op::max) {
        right = is_same(got.value(at), extreme(piece, op == reduce_op::max)) &&
                (x.type() != dtype::boolean || got.bits(at) <= 1);
      } else if (!is_float(x.type())) {
        right = got.bits(at) == wrapped_sum(piece);
      } else {
        totals.push_back(float_total(piece, op == reduce_op::mean));
      }
      if (!right && wrong < 0) wrong = at;
    }
  });

  // What is not finite must match exactly, and then drops out.
  host_array finite = got;
  for (i64 i = 0; i < std::ssize(totals); ++i) {
    expected& total = totals.begin()[i];
    if (std::isfinite(total.value)) continue;
    if (!is_same(got.value(i), total.value)) wrong = i;
    finite.set_value(i, 0);
    total = {};
  }
  CHECK(wrong == -1);
  if (!totals.empty()) check_near(finite, [&](i64 i) { return totals.begin()[i]; });
}

host_array reference_segmented_top_k(const host_array& keys, const numbers& offsets, i64 k,
                                     const sort_options& order, const std::optional<host_array>& valid) {
  const key_comparison comparison(keys.type(), order);
  std::vector<key_comparison::key> decoded;
  for (i64 i = 0; i < keys.size(); ++i) decoded.push_back(comparison.decode(keys.bits(i)));
  numbers indices;
  for_each_segment(offsets, keys.size(), [&](i64 begin, i64 end) {
    numbers found;
    for (i64 i = begin; i < end; ++i) {
      if (!valid || valid->bits(i) != 0) found.push_back(i);
    }
    std::ranges::stable_sort(
        found, [&](i64 a, i64 b) { return comparison.before(decoded.begin()[a], decoded.begin()[b]); });
    found.resize(static_cast<std::size_t>(k), -1);
    indices.insert(indices.end(), found.begin(), found.end());
  });
  return {indices, {offsets.size() - 1, k}};
}

i64 reference_compact(const host_array& x, const host_array& keep, host_array& out) {
  i64 kept = 0;
  for (i64 row = 0; row < keep.size(); ++row) {
    if (keep.bits(row) == 0) continue;
    const i64 columns = x.size() / keep.size();
    for (i64 column = 0; column < columns && kept < out.shape()[0]; ++column) {
      out.copy_element(kept * columns + column, x, row * columns + column);
    }
    ++kept;
  }
  return kept;
}

}  // namespace lanesort::test

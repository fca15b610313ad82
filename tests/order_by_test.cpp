// `order_by` against a stable sort of the rows on the host.

#include <deque>

#include "tests/support/guarded.hpp"
#include "tests/support/recorder.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/tables.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {
namespace {

using table = std::vector<host_column>;

struct query {
  std::optional<i64> limit = {};
  std::optional<i64> length = {};
  u64 seed = 0;  // odd ones give every operand random strides
};

void check_order(const target& on, const table& columns, const query& asked = {}) {
  const i64 rows = columns[0].keys.size(), limit = asked.limit.value_or(rows);
  INFO(columns.size(), " columns, the first of ", name_of(columns[0].keys.type()), "; ", rows,
       " rows, length ", asked.length.value_or(rows), ", limit ", limit, ", seed ", asked.seed);
  random_source random(asked.seed);
  const auto place = [&](const dims& shape) {
    return asked.seed % 2 != 0 ? random_placement(shape, random) : dense_placement(shape);
  };
  std::deque<guarded_view> inputs;
  const auto put = [&](const host_array& x) { return inputs.emplace_back(on.q, x, place(x.shape())).view(); };
  std::vector<column> given;
  for (const host_column& each : columns) {
    given.push_back({put(each.keys), each.descending, each.nans, {}, each.nulls_first});
    if (each.valid) given.back().valid = put(*each.valid);
  }
  const dtype index = random.one_in(2) ? dtype::int32 : dtype::int64;
  order_by_options options;
  if (asked.length) options.lengths = put(host_array(std::vector{*asked.length}, {1}).converted(index));
  const guarded_view out(on.q, index, {limit}, place({limit}));
  order_by(on.q, given, out.view(), options);
  const i64 length = std::clamp<i64>(asked.length.value_or(rows), 0, rows);
  check_same("indices_out", out.read(), reference_rows(columns, length, limit).converted(index));
}

host_column random_column(i64 rows, random_source& random) {
  const dtype type = random.among(key_types);
  host_column made{random.one_in(4) ? make_data(type, {rows}, random.among(all_distributions), random.bits())
                                    : among_few(type, rows, random.between(1, 6), random.bits()),
                   random.one_in(2), random.among(nan_orders)};
  if (random.one_in(3)) {
    made.valid = among_few(dtype::boolean, rows, random.between(1, 5), random.bits());
    made.nulls_first = random.one_in(2);
  }
  return made;
}

}  // namespace

TEST_CASE("order_by: the direction does not move the nulls") {
  on_each_device([](const target& on) {
    const array<int> a = upload(on.q, std::vector{1, 99, 1}), b = upload(on.q, std::vector{5, 0, 4});
    const device_array valid =
        to_device(on.q, host_array(std::vector<std::uint8_t>{1, 0, 2}, {3}).as(dtype::boolean, {3}));
    const array<int> rows(on.q, {3});
    order_by(on.q, {{.keys = a, .descending = true, .valid = valid.elements}, {b}}, rows);
    CHECK(download(on.q, rows) == std::vector{2, 0, 1});
    order_by(on.q, {{.keys = a, .valid = valid.elements, .nulls_first = true}, {b, true}}, rows);
    CHECK(download(on.q, rows) == std::vector{1, 0, 2});
  });
}

TEST_CASE("order_by: each key type in each order, before a second column") {
  on_miniature_rows([](const target& on) {
    u64 seed = 0;
    for (const dtype type : key_types) {
      for (const nan_order nans : nan_orders) {
        for (const bool descending : {false, true}) {
          ++seed;
          const table columns{{among_few(type, 1500, 40, seed), descending, nans},
                              {among_few(dtype::int32, 1500, 3, seed), !descending}};
          check_order(on, columns, {.limit = seed % 3 == 0 ? 17 : 1500, .seed = seed});
        }
      }
    }
  });
}

TEST_CASE("order_by: random tables, limits and lengths") {
  on_table_rows([](const target& on) {
    for (u64 seed = 0; seed < 40; ++seed) {
      random_source random(seed);
      const i64 rows = random.between(1100, 1500);
      table columns;
      // The last column keeps the packed keys at one width, as each width is more kernels to compile.
      for (i64 c = random.between(1, 6); c > 0; --c) columns.push_back(random_column(rows, random));
      columns.push_back({among_few(dtype::int32, rows, 50, seed)});
      query asked{.seed = seed};
      if (!random.one_in(3)) asked.limit = random.among(std::array{i64{17}, i64{100}, rows - 9});
      if (random.one_in(3)) asked.length = random.between(-2, rows + 2) >> random.between(0, 7);
      check_order(on, columns, asked);
    }
  });
}

TEST_CASE("order_by: one column, and columns that pack into 16 or 32 bits") {
  on_miniature_rows([](const target& on) {
    const host_column flags{among_few(dtype::boolean, 4, 9, 1), true}, bytes{among_few(dtype::int8, 4, 9, 2)};
    const host_column halves{among_few(dtype::float16, 4, 3, 3)},
        reals{among_few(dtype::float32, 4, 9, 4), true};
    for (const table& columns : {table{reals}, table{flags, bytes}, table{halves, flags, bytes}})
      check_order(on, columns);
  });
}

TEST_CASE("order_by: ranges that just fit one key with the row's number, and ranges that just do not") {
  on_table_rows([](const target& on) {
    constexpr i64 rows = 4096;
    // The two ends of each range are in every sample, or else only in two rows that no sample has.
    const auto ranged = [](u64 choices, bool hides_ends, u64 seed) {
      host_array keys(dtype::uint32, {rows});
      for (i64 i = 0; i < rows; ++i) {
        const u64 drawn = scramble(seed * rows + static_cast<u64>(i));
        keys.set_bits(i, 7 + (hides_ends ? 1 + drawn % 3 : drawn % 4 * (choices - 1) / 3));
      }
      keys.set_bits(rows - 2, 7 + choices - 1);
      keys.set_bits(rows - 1, 7);
      return host_column{keys, seed % 2 != 0};
    };
    for (const bool hides_ends : {false, true}) {
      for (const u64 more : {0U, 1U}) {
        const table columns{ranged(1 << 21, hides_ends, 1), ranged((1U << 31) + more, hides_ends, 2)};
        check_order(on, columns, {.seed = more});
        check_order(on, columns, {.length = rows - 1});
      }
    }
  });
}

TEST_CASE("order_by: several narrow columns with nulls, in one key with the row's number") {
  on_miniature_rows([](const target& on) {
    constexpr i64 rows = 3001;
    for (u64 seed = 0; seed < 8; ++seed) {
      random_source random(seed);
      table columns;
      for (const dtype type : {dtype::int8, dtype::boolean, dtype::float16, dtype::uint8, dtype::int8}) {
        host_column made{among_few(type, rows, random.between(1, 5), random.bits()),
                         random.one_in(2),
                         random.among(nan_orders),
                         {},
                         random.one_in(2)};
        if (random.one_in(2))
          made.valid = among_few(dtype::boolean, rows, random.between(1, 3), random.bits());
        columns.push_back(made);
      }
      query asked{.seed = seed};
      if (seed >= 5) asked.length = std::array{0, 1, 2500}.at(seed - 5);
      check_order(on, columns, asked);
    }
  });
}

TEST_CASE("order_by: pairs of rows that only the last bit of 32 columns tells apart") {
  on_miniature_rows([](const target& on) {
    constexpr i64 rows = 2048;
    table columns;
    for (u64 c = 0; c < max_columns; ++c) {
      host_array keys(dtype::uint64, {rows});
      for (i64 i = 0; i < rows; ++i) keys.set_bits(i, scramble(c * rows + static_cast<u64>(i) % (rows / 2)));
      columns.push_back({keys});
    }
    for (i64 i = 0; i < rows; i += 3) columns.back().keys.set_bits(i, columns.back().keys.bits(i) ^ 1);
    check_order(on, columns);
    check_order(on, columns, {.limit = 17});
  });
}

TEST_CASE("order_by: a limit whose rows lie in one group, in the last, or are all alike") {
  on_miniature_rows([](const target& on) {
    for (const distribution kind : {distribution::sorted, distribution::reversed, distribution::all_equal}) {
      const table columns{{make_data(dtype::int16, {20001}, kind, 1)},
                          {make_data(dtype::float32, {20001}, kind, 2)}};
      for (const i64 limit : {17, 100}) check_order(on, columns, {.limit = limit});
      for (const i64 length : {0, 1, 33, 5000}) check_order(on, columns, {.limit = 17, .length = length});
    }
  });
}

TEST_CASE("order_by: a limit takes little scratch, and more columns take no more") {
  on_known_devices([](const detail::device_profile& profile) {
    constexpr i64 rows = 1 << 24;
    const auto scratch_of = [&](std::size_t count, i64 limit) {
      return record(profile,
                    [&](const queue& q) {
                      const array<double> keys(q, {rows});
                      order_by(q, std::vector<column>(count, {keys}), array<int>(q, {limit}));
                    })
          .scratch_bytes;
    };
    CHECK(scratch_of(max_columns, rows) == scratch_of(2, rows));
    CHECK(scratch_of(max_columns, 100) == scratch_of(2, 100));
    CHECK(scratch_of(2, 100) < scratch_of(2, rows) / 50);
  });
}

TEST_CASE("order_by: nothing to do, and refusals") {
  on_each_device([](const target& on) {
    const queue& q = on.q;
    const array<int> none(q, {0}), three(q, {3}), out(q, {3}), four(q, {4});
    const array<float> real(q, {3});
    const array<bool> flags(q, {4});
    CHECK_NOTHROW(order_by(q, {{none}, {none}}, none));
    check_refusal({"order_by", "0 columns"}, [&] { order_by(q, std::vector<column>(), out); });
    check_refusal({"order_by", "33 columns"}, [&] { order_by(q, std::vector<column>(33, {three}), out); });
    check_refusal({"order_by", "column 1", "[4]", "column 0", "[3]"}, [&] {
      order_by(q, {{three}, {four}}, out);
    });
    check_refusal({"order_by", "column 0", "rank 1"}, [&] { order_by(q, {{four.reshape({2, 2})}}, out); });
    check_refusal({"order_by", "indices_out", "[4]", "column 0", "[3]"},
                  [&] { order_by(q, {{three}}, four); });
    check_refusal({"order_by", "indices_out", "float32"}, [&] { order_by(q, {{three}}, real); });
    check_refusal({"order_by", "overlaps column 1"}, [&] { order_by(q, {{real}, {out}}, out); });
    check_refusal({"order_by", "valid of column 0", "int32"},
                  [&] { order_by(q, {{.keys = real, .valid = three}}, out); });
    check_refusal({"order_by", "valid of column 0", "[4]", "[3]"},
                  [&] { order_by(q, {{.keys = real, .valid = flags}}, out); });
    check_refusal({"order_by", "lengths", "[3]"}, [&] { order_by(q, {{real}}, out, {three}); });
    check_refusal(errc::unsupported, {"order_by", "2^31"},
                  [&] { order_by(q, {{real.slice(0, 0, 1).broadcast_to({i64{1} << 31})}}, out); });
  });
}

TEST_CASE("order_by: long tables" * doctest::test_suite("large")) {
  on_each_gpu([](const target& on) {
    // The first is long enough to select by groups, and the second has many tiles of ties.
    const auto table_of = [](i64 rows) {
      return table{{among_few(dtype::int32, rows, 100, 1), true}, {among_few(dtype::float64, rows, 5000, 2)}};
    };
    check_order(on, table_of(2'100'000), {.limit = 100, .length = 300'000});
    check_order(on, table_of(200'000));
  });
}

}  // namespace lanesort::test

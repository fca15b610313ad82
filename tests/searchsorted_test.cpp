#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "tests/support/guarded.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/scan_reference.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {
namespace {

struct search_case {
  dtype type;
  dims of_sorted, of_queries, of_out;
  distribution kind = distribution::special;
  bool sorted_queries = false;  // but for one
  bool with_lengths = false;
};

// Half of the queries are among the keys. The options and the strides are drawn at random.
void check_search(const target& on, const search_case& c, random_source& random) {
  INFO(name_of(c.type), " ", to_string(c.of_queries), " in ", to_string(c.of_sorted), ", ", c.kind);
  searchsorted_options options{random.one_in(2), random.one_in(2), random.among(nan_orders)};
  const sort_options order{.descending = options.descending, .nans = options.nans};
  const host_array keys = sorted_along(make_data(c.type, c.of_sorted, c.kind, random.bits()), order);
  host_array asked = make_data(c.type, c.of_queries, c.kind, random.bits());
  for (i64 i = 0; i < asked.size(); i += 2) asked.copy_element(i, keys, random.between(0, keys.size() - 1));
  if (c.sorted_queries) asked = sorted_along(asked, order);
  if (c.sorted_queries && random.one_in(2)) asked.copy_element(random.between(0, asked.size() - 1), keys, 0);

  const auto anywhere = [&](const dims& shape) {
    return random.one_in(2) ? dense_placement(shape) : random_placement(shape, random);
  };
  std::optional<host_array> lengths;
  std::optional<guarded_view> given_lengths;
  if (c.with_lengths) {
    dims shape = c.of_sorted;
    const i64 capacity = std::exchange(shape[shape.size() - 1], 1);
    host_array& drawn = lengths.emplace(random.one_in(2) ? dtype::int32 : dtype::int64, shape);
    for (i64 i = 0; i < drawn.size(); ++i) {
      drawn.set_bits(i, static_cast<u64>(random.between(-capacity / 8 - 1, capacity + capacity / 8 + 1)));
    }
    options.lengths = given_lengths.emplace(on.q, drawn, anywhere(shape)).view();
  }
  const guarded_view sorted(on.q, keys, anywhere(c.of_sorted)), queries(on.q, asked, anywhere(c.of_queries));
  const guarded_view out(on.q, random.one_in(2) ? dtype::int32 : dtype::int64, c.of_out, anywhere(c.of_out));
  searchsorted(on.q, sorted.view(), queries.view(), out.view(), options);
  check_same("indices_out", out.read(),
             reference_places(keys, asked, c.of_out, options, lengths).converted(out.view().dtype()));
}

}  // namespace

TEST_CASE("searchsorted: NaNs and zeros are where the sort puts them" * doctest::test_suite("races")) {
  on_each_device([](const target& on) {
    const auto sorted = upload(on.q, std::vector<float>{0, 1, 3, NAN, NAN}, {5});
    const auto queries = upload(on.q, std::vector<float>{4, INFINITY, -NAN, -0.0F}, {4});
    const array<int> out(on.q, {4});
    searchsorted(on.q, sorted, queries, out);
    CHECK(download(on.q, out) == std::vector{3, 3, 3, 0});
    searchsorted(on.q, sorted, queries, out, {.right = true});
    CHECK(download(on.q, out) == std::vector{3, 3, 5, 1});
    searchsorted(on.q, sorted, queries, out, {.lengths = upload(on.q, std::vector{2}, {})});
    CHECK(download(on.q, out) == std::vector{2, 2, 2, 0});
    searchsorted(on.q, view<float>(), queries, out);
    CHECK(download(on.q, out) == std::vector(4, 0));
  });
}

TEST_CASE("searchsorted: any type, order, strides and broadcast") {
  on_general_programs([](const target& on) {
    random_source random(1);
    for (const dtype type : key_types) {
      for (search_case c : std::vector<search_case>{{type, {9}, {}, {}},
                                                    {type, {1}, {300}, {300}},
                                                    {type, {700}, {3, 5, 40}, {3, 5, 40}},
                                                    {type, {5, 30}, {5, 7}, {5, 7}},
                                                    {type, {4, 600}, {200}, {4, 200}},
                                                    {type, {3, 1, 257}, {4, 70}, {3, 4, 70}},
                                                    {type, {2, 1500}, {3, 2, 130}, {3, 2, 130}}}) {
        c.with_lengths = random.one_in(2);
        check_search(on, c, random);
      }
    }
  });
}

TEST_CASE("searchsorted: lanes around each power of two, with scattered and with sorted queries") {
  on_general_programs([](const target& on) {
    random_source random(2);
    for (i64 power = 2; power <= 8192; power *= 2) {
      for (const i64 length : {power - 1, power, power + 1, power + power / 3}) {
        for (const dtype type : {dtype::float32, dtype::int64, dtype::uint16}) {
          const dims asked{random.between(1000, 1400)};
          check_search(on,
                       {type,
                        {length},
                        asked,
                        asked,
                        random.among(all_distributions),
                        random.one_in(2),
                        random.one_in(4)},
                       random);
        }
      }
    }
  });
}

TEST_CASE("searchsorted: the sizes of a GPU's row") {
  on_each_row({detail::tuning_row::hopper}, [](const target& on) {
    random_source random(3);
    check_search(on, {dtype::float32, {1024}, {70000}, {70000}}, random);
    check_search(on, {dtype::float32, {140000}, {270000}, {270000}, distribution::uniform}, random);
  });
}

TEST_CASE("searchsorted: unsorted keys give places within the lane" * doctest::test_suite("races")) {
  on_general_programs([](const target& on) {
    for (const i64 count : {20, 1100}) {
      for (const distribution kind : {distribution::uniform, distribution::sorted}) {
        const device_array keys = to_device(on.q, make_data(dtype::int32, {1027}, distribution::uniform, 1));
        const device_array queries = to_device(on.q, make_data(dtype::int32, {count}, kind, 2));
        const guarded_view out(on.q, dtype::int32, {count}, {{1}});
        searchsorted(on.q, keys.elements, queries.elements, out.view());
        const host_array places = out.read();
        for (i64 i = 0; i < count; ++i) CHECK(places.bits(i) <= 1027);
      }
    }
  });
}

TEST_CASE("searchsorted: places beyond 2^31, in a lane that repeats one key") {
  on_general_programs([](const target& on) {
    const auto key = upload(on.q, std::vector{5}, {1});
    std::vector<int> asked(200, 5);
    asked[1] = 4;
    const array<std::int64_t> out(on.q, {200});
    for (const i64 length : {i64{1} << 31, (i64{1} << 33) + 1}) {
      searchsorted(on.q, key.broadcast_to({length}), upload(on.q, asked, {200}), out, {.right = true});
      std::vector<std::int64_t> wanted(200, length);
      wanted[1] = 0;
      CHECK(download(on.q, out) == wanted);
    }
  });
}

TEST_CASE("searchsorted: refusals") {
  on_each_device([](const target& on) {
    const array<int> sorted(on.q, {2, 3}), queries(on.q, {2, 4}), out(on.q, {2, 4});
    const array<float> floats(on.q, {2, 4});
    const auto refused = [&](std::initializer_list<const char*> parts, const any_view& keys,
                             const any_view& asked, const any_view& places,
                             const searchsorted_options& options = {}) {
      check_refusal(parts, [&] { searchsorted(on.q, keys, asked, places, options); });
    };
    const char* name = "searchsorted: ";
    refused({name, "queries", "float32", "sorted", "int32"}, sorted, floats, out);
    refused({name, "[4, 2]", "[2, 3]"}, sorted, queries.transpose(0, 1), out);
    refused({name, "indices_out", "[8]", "[2, 4]"}, sorted, queries, out.reshape({8}));
    refused({name, "indices_out", "float32"}, sorted, queries, floats);
    refused({name, "rank 0"}, sorted.as_strided({}, {}), queries, out);
    refused({name, "use int64"}, sorted.as_strided({i64{1} << 31}, {0}), queries, out);
    refused({name, "lengths", "[2, 1]"}, sorted, queries, out, {.lengths = queries});
    refused({name, "overlaps queries"}, sorted, out, out);
  });
}

}  // namespace lanesort::test

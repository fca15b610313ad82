// Results written out by hand, through the typed calls. Most are inputs that broke other libraries.

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

#include "tests/support/reference.hpp"
#include "tests/support/sort_case.hpp"

namespace lanesort::test {
namespace {

using indices = std::vector<int>;
using words = std::vector<std::uint32_t>;

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr std::array algorithms{sort_algorithm::automatic, sort_algorithm::bitonic, sort_algorithm::radix};

// Holds the host's reference to the same answer as every algorithm.
void check_order(const host_array& keys, sort_options options, const indices& wanted) {
  check_same("the reference", reference_order(keys, options).converted(dtype::int32), {wanted, keys.shape()});
  on_each_device_and_miniature([&](const target& on) {
    for (const sort_algorithm algorithm : algorithms) {
      CAPTURE(algorithm);
      options.algorithm = algorithm;
      const array<int> order(on.q, keys.shape());
      argsort(on.q, to_device(on.q, keys).elements, order, options);
      CHECK(download(on.q, order) == wanted);
    }
  });
}

template <class T>
void check_order(const std::vector<T>& keys, const sort_options& options, const indices& wanted) {
  check_order(host_array(keys, {keys.size()}), options, wanted);
}

void check_sorted_float_bits(const words& input, sort_options options, const words& wanted_bits) {
  const dims shape{input.size()};
  const host_array keys = host_array(input, shape).as(dtype::float32, shape);
  const host_array wanted = host_array(wanted_bits, shape).as(dtype::float32, shape);
  check_same("the reference", take_along(keys, reference_order(keys, options, tie_rule::by_bits), 0), wanted);
  on_each_device_and_miniature([&](const target& on) {
    for (const sort_algorithm algorithm : algorithms) {
      options.algorithm = algorithm;
      const device_array x = to_device(on.q, keys);
      sort(on.q, x.elements, x.elements, options);
      check_same("keys_out", to_host(on.q, x.elements), wanted);
    }
  });
}

}  // namespace

TEST_CASE("sort: one probe tells the three NaN orders apart") {
  const auto nan = std::bit_cast<float>(0x7FC00000U);
  const auto negative_nan = std::bit_cast<float>(0xFFC00000U);
  const std::vector<float> keys{1, nan, -0.0F, -infinity, 0, negative_nan, infinity, 1};
  check_order(keys, {}, {3, 2, 4, 0, 7, 6, 1, 5});
  check_order(keys, {.descending = true}, {1, 5, 6, 0, 7, 2, 4, 3});
  check_order(keys, {.nans = nan_order::last}, {3, 2, 4, 0, 7, 6, 1, 5});
  check_order(keys, {.descending = true, .nans = nan_order::last}, {6, 0, 7, 2, 4, 3, 1, 5});
  check_order(keys, {.nans = nan_order::total}, {5, 3, 2, 4, 0, 7, 6, 1});
  check_order(keys, {.descending = true, .nans = nan_order::total}, {1, 6, 0, 7, 4, 2, 3, 5});
}

TEST_CASE("sort: keys alone break ties by their bits, and keep them") {
  constexpr std::uint32_t minus_zero = 0x80000000;
  constexpr std::uint32_t one = 0x3F800000;
  const words keys{0xFFC00001, 0, 0x7FC00002, minus_zero, 0xFF800001, one, 0x7F800001};
  check_sorted_float_bits(keys, {}, {minus_zero, 0, one, 0x7F800001, 0x7FC00002, 0xFF800001, 0xFFC00001});
  check_sorted_float_bits(keys, {.descending = true},
                          {0xFFC00001, 0xFF800001, 0x7FC00002, 0x7F800001, one, 0, minus_zero});
  check_sorted_float_bits(keys, {.descending = true, .nans = nan_order::last},
                          {one, 0, minus_zero, 0xFFC00001, 0xFF800001, 0x7FC00002, 0x7F800001});
  check_sorted_float_bits(keys, {.nans = nan_order::total},
                          {0xFFC00001, 0xFF800001, minus_zero, 0, one, 0x7F800001, 0x7FC00002});
}

TEST_CASE("sort: NaNs with the sign bit set come last, in input order") {
  std::vector<float> keys(129);
  std::iota(keys.begin(), keys.end(), 0.0F);
  std::fill_n(keys.begin(), 6, std::bit_cast<float>(0xFFC00000U));
  indices wanted(129);
  std::iota(wanted.begin(), wanted.end(), 0);
  std::rotate(wanted.begin(), wanted.begin() + 6, wanted.end());
  check_order(keys, {}, wanted);
}

TEST_CASE("sort: descending is neither a reversal nor a negation") {
  check_order(std::vector{1, 2, 1, 2}, {.descending = true}, {1, 3, 0, 2});
  check_order(std::vector<u64>{0, 1, ~u64{0}}, {.descending = true}, {2, 1, 0});
  check_order(std::vector{std::numeric_limits<int>::min(), 0, 5}, {.descending = true}, {2, 1, 0});
}

TEST_CASE("sort: keys that equal the padding of a short lane stay in it") {
  check_order(std::vector{-infinity, 0.5F, -infinity}, {.descending = true}, {1, 0, 2});
  check_order(words{~0U, ~0U, 5, ~0U, ~0U}, {}, {2, 0, 1, 3, 4});
  check_order(std::vector{0.2F, 0.7F, 0.1F}, {.descending = true}, {1, 0, 2});
}

TEST_CASE("sort: a bit range compares those bits alone, stably") {
  const words keys{0x31F, 0x120, 0x210, 0x02F};
  check_order(keys, {.bits = {4, 8}}, {0, 2, 1, 3});
  check_order(keys, {.descending = true, .bits = {4, 8}}, {1, 3, 0, 2});
  check_order(keys, {.bits = {5, 5}}, {0, 1, 2, 3});
}

TEST_CASE("sort: several axes make one lane in row-major order") {
  const host_array keys(std::vector{7, 6, 5, 4, 3, 2, 1, 0}, {2, 2, 2});
  check_order(keys, {.axis = {0, 2}}, {3, 2, 3, 2, 1, 0, 1, 0});
  check_order(keys, {.axis = {-1, 0}}, {3, 2, 3, 2, 1, 0, 1, 0});
  check_order(keys, {.axis = 1}, {1, 1, 0, 0, 1, 1, 0, 0});
  check_order(keys, {.axis = all_axes}, {7, 6, 5, 4, 3, 2, 1, 0});
  check_order(host_array(std::vector{7}, {}), {.axis = all_axes}, {0});
}

TEST_CASE("sort: values stay in their lanes when the other axes are permuted in memory") {
  on_each_device_and_miniature([](const target& on) {
    for (const sort_algorithm algorithm : algorithms) {
      CAPTURE(algorithm);
      const auto keys = upload(on.q, std::vector{1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0}, {3, 2, 2});
      const auto values = upload(on.q, indices{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, {2, 3, 2});
      sort_by_key(on.q, keys.transpose(0, 1), values, keys.transpose(0, 1), values, {.algorithm = algorithm});
      CHECK(download(on.q, values) == indices{1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10});
    }
  });
}

TEST_CASE("sort: long columns with int64 indices") {
  on_each_device_and_miniature([](const target& on) {
    check_sort(on, {.payload = dtype::int64, .shape = {300, 72}, .options = {.axis = 0}});
    check_sort(on, {.payload = dtype::int64, .shape = {3, 301, 9}, .options = {.axis = 1}});
  });
}

TEST_CASE("sort: every permutation of four keys") {
  on_each_device_and_miniature([](const target& on) {
    const std::vector<int> sorted{2, 4, 7, 9};
    std::vector<int> keys = sorted;
    do {
      const auto x = upload(on.q, keys);
      sort(on.q, x, x);
      CHECK(download(on.q, x) == sorted);
    } while (std::next_permutation(keys.begin(), keys.end()));
  });
}

TEST_CASE("sort: a strided output leaves its gaps, and may interleave with the input") {
  on_each_device_and_miniature([](const target& on) {
    const auto both = upload(on.q, std::vector<i64>{5, -1, 3, -1, 6, -1, 1, -1, 4, -1, 2, -1});
    sort(on.q, both.slice(0, 0, 12, 2), both.slice(0, 1, 12, 2));
    CHECK(download(on.q, both) == std::vector<i64>{5, 1, 3, 2, 6, 3, 1, 4, 4, 5, 2, 6});
  });
}

TEST_CASE("sort: inputs may repeat an element through a stride of 0") {
  on_each_row([](const target& on) {
    constexpr i64 length = 1500;
    const auto keys = upload(on.q, std::vector{2.0F, 1.0F}, {2, 1});
    const auto values = upload(on.q, std::vector{10, 20}, {2, 1});
    const array<float> keys_out(on.q, {2, length});
    const array<int> values_out(on.q, {2 * length});
    sort_by_key(on.q, keys.broadcast_to({2, length}), values.broadcast_to({2, length}), keys_out,
                values_out.reshape({2, length}), {.axis = all_axes});
    std::vector wanted(2 * length, 10);
    std::fill_n(wanted.begin(), length, 20);
    CHECK(download(on.q, values_out) == wanted);
  });
}

TEST_CASE("sort: over all axes, values may have another shape and strides that no reshape gives") {
  on_each_row([](const target& on) {
    for (const i64 rows : {3, 701}) {
      for (const sort_algorithm algorithm : algorithms) {
        const sort_options options{.axis = all_axes, .algorithm = algorithm};
        const host_array keys = make_data(dtype::float32, {2, rows}, distribution::special, 1);
        const host_array values = make_data(dtype::int32, {rows, 2}, distribution::uniform, 2);
        const array<float> key_memory(on.q, {rows, 2});
        const array<int> value_memory(on.q, {2, rows});
        const any_view k = key_memory.transpose(0, 1);
        const any_view v = value_memory.transpose(0, 1);
        upload(on.q, keys.data(), k);
        upload(on.q, values.data(), v);
        sort_by_key(on.q, k, v, k, v, options);
        const host_array order = reference_order(keys, options);
        check_same("keys", to_host(on.q, k), take_along(keys, order, all_axes));
        check_same("values", to_host(on.q, v), take_along(values, order, all_axes));
      }
    }
  });
}

TEST_CASE("sort: bool keys carry a struct") {
  struct point {
    double x, y;
    bool operator==(const point&) const = default;
  };
  on_each_device_and_miniature([](const target& on) {
    const auto keys = upload(on.q, std::vector{true, false, true, false});
    const auto values = upload(on.q, std::vector<point>{{0, 1}, {2, 3}, {4, 5}, {6, 7}});
    sort_by_key(on.q, keys, values, keys, values);
    CHECK(download(on.q, keys) == std::vector{false, false, true, true});
    CHECK(download(on.q, values) == std::vector<point>{{2, 3}, {6, 7}, {0, 1}, {4, 5}});
  });
}

}  // namespace lanesort::test

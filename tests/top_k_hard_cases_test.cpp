// Inputs on which other top-k kernels have gone wrong.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>

#include "tests/top_k_check.hpp"

namespace lanesort::test {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

template <class Key>
std::vector<int> indices_of(const queue& q, const std::vector<Key>& keys, int k,
                            const top_k_options& options = {}) {
  const array<int> indices(q, {k});
  arg_top_k(q, upload(q, keys), indices, options);
  return download(q, indices);
}

std::vector<int> counting(int count) {
  std::vector<int> numbers(static_cast<std::size_t>(count));
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

template <class Key>
void check_padding_like_keys(const queue& q, Key first, Key others, bool largest) {
  for (const auto& [length, k] : {std::pair{5, 3}, {300, 100}, {9000, 8500}}) {
    std::vector<Key> keys(static_cast<std::size_t>(length), others);
    keys[0] = first;
    CHECK(indices_of(q, keys, k, {.largest = largest}) == counting(k));
  }
}

}  // namespace

TEST_CASE("top_k: padding loses the next merge") {
  on_each_device_and_miniature([](const target& on) {
    const auto keys = upload(on.q, std::vector<float>{5, 7, 9});
    const auto ids = upload(on.q, std::vector{40, 41, 42});
    const array<float> nearest(on.q, {2});
    const array<int> found(on.q, {2});
    top_k_by_key(on.q, keys, ids, nearest, found,
                 {.largest = false, .lengths = upload(on.q, std::vector{1})});
    CHECK(download(on.q, nearest) == std::vector<float>{5, INFINITY});
    CHECK(download(on.q, found) == std::vector{40, -1});

    const array<bool> flags(on.q, {2});
    top_k_by_key(on.q, ids, upload(on.q, std::vector(3, true)), found, flags,
                 {.lengths = upload(on.q, std::vector{1})});
    CHECK(download(on.q, found) == std::vector{40, INT32_MIN});
    CHECK(download(on.q, flags) == std::vector{true, false});
  });
}

TEST_CASE("top_k: all true bytes of a bool tie") {
  on_each_row([](const target& on) {
    const host_array six =
        host_array(std::vector<std::uint8_t>{0, 1, 2, 255, 3, 0}, {6}).as(dtype::boolean, {6});
    const array<int> first(on.q, {1});
    arg_top_k(on.q, to_device(on.q, six).elements, first);
    CHECK(download(on.q, first) == std::vector{1});
    for (const auto& [length, k] : {std::pair{40, 8}, {3000, 20}, {3000, 2900}, {70000, 100}}) {
      for (const bool largest : {true, false}) {
        check_top_k(on.q, {.keys = make_data(dtype::boolean, {2, length}, distribution::special, 1),
                           .k = k,
                           .largest = largest});
      }
    }
  });
}

TEST_CASE("top-k: the three NaN orders") {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const std::vector<float> keys{1, nan, -0.0F, -infinity, 0, -nan, infinity, 1};
  on_each_device_and_miniature([&](const target& on) {
    CHECK(indices_of(on.q, keys, 7) == std::vector{1, 5, 6, 0, 7, 2, 4});
    CHECK(indices_of(on.q, keys, 7, {.largest = false}) == std::vector{3, 2, 4, 0, 7, 6, 1});
    CHECK(indices_of(on.q, keys, 7, {.nans = nan_order::last}) == std::vector{6, 0, 7, 2, 4, 3, 1});
    CHECK(indices_of(on.q, keys, 4, {.largest = false, .nans = nan_order::total}) == std::vector{5, 3, 2, 4});
  });
}

TEST_CASE("top-k: keys keep their bits") {
  on_each_device_and_miniature([](const target& on) {
    for (const std::uint32_t bits : {0x80000000U, 0xFFC12345U}) {
      const array<float> best(on.q, {1});
      top_k(on.q, upload(on.q, std::vector{std::bit_cast<float>(bits), -1.0F}), best, array<int>(on.q, {1}));
      CHECK(std::bit_cast<std::uint32_t>(download(on.q, best)[0]) == bits);
    }
  });
}

TEST_CASE("top-k: keys that equal the padding, and lanes of NaNs") {
  const auto check = [](const target& on) {
    check_padding_like_keys(on.q, 0.5F, -infinity, true);
    check_padding_like_keys(on.q, 5, INT32_MIN, true);
    check_padding_like_keys(on.q, 5U, UINT32_MAX, false);
    check_padding_like_keys<std::uint16_t>(on.q, 5, UINT16_MAX, false);
    check_top_k(on.q, {host_array(std::vector(1024, std::numeric_limits<float>::quiet_NaN()), {4, 256}), 8});
  };
  on_affordable_rows(check);
  on_serial_rows(check);
}

TEST_CASE("top-k: the largest are not found by reversing or negating") {
  on_each_device_and_miniature([](const target& on) {
    CHECK(indices_of(on.q, std::vector{1, 2, 1, 2}, 3) == std::vector{1, 3, 0});
    CHECK(indices_of(on.q, std::vector<std::uint64_t>{0, 1, UINT64_MAX}, 2) == std::vector{2, 1});
    CHECK(indices_of(on.q, std::vector{INT32_MIN, 0, 5}, 2) == std::vector{2, 1});
  });
}

TEST_CASE("top-k: heavy ties come out the same in each run, alone or in a batch") {
  on_each_row({detail::tuning_row::hopper}, [](const target& on) {
    const bool gpu = on.q.device().is_gpu();
    const top_k_case task{make_data(dtype::bfloat16, {gpu ? 64 : 2, 131072}, distribution::sixteen_values, 1),
                          2048};
    const host_array wanted = reference_top_k(task).converted(dtype::int32);
    const device_array keys = to_device(on.q, task.keys);
    const array<int> indices(on.q, wanted.shape());
    for (int run = 0; run < (gpu ? 20 : 2); ++run) {
      arg_top_k(on.q, keys.elements, indices);
      check_same("in the batch", to_host(on.q, indices), wanted);
      arg_top_k(on.q, keys.elements.slice(0, 1, 2), indices.slice(0, 1, 2));
      check_same("alone", to_host(on.q, indices), wanted);
    }
  });
}

TEST_CASE("top-k: more keys share their top bits than a buffer holds") {
  constexpr i64 length = 262144;
  random_source random(2);
  host_array keys(dtype::float32, {8, length});
  for (i64 i = 0; i < keys.size(); ++i) {
    const i64 other = i - random.between(0, i % length);
    keys.set_bits(i, keys.bits(other));
    keys.set_bits(other, static_cast<u64>(0x3F800000 + i % length));
  }
  on_each_row({detail::tuning_row::hopper}, [&](const target& on) {
    const array<float> best(on.q, {8, 2048});
    top_k(on.q, view<float>(to_device(on.q, keys).elements), best, array<int>(on.q, {8, 2048}));
    host_array wanted(dtype::float32, {8, 2048});
    for (i64 i = 0; i < wanted.size(); ++i) {
      wanted.set_bits(i, static_cast<u64>(0x3F800000 + length - 1 - i % 2048));
    }
    check_same("keys", to_host(on.q, best), wanted);
  });
}

TEST_CASE("top-k: all of the best keys fall to one thread") {
  std::vector<float> keys(1152);
  for (std::size_t j = 0; j < 9; ++j) keys[128 * j] = static_cast<float>(100 + j);
  on_each_row([&](const target& on) {
    CHECK(indices_of(on.q, keys, 9) == std::vector{1024, 896, 768, 640, 512, 384, 256, 128, 0});
  });
}

TEST_CASE("top-k: unsorted keys stay with their indices") {
  on_affordable_rows([](const target& on) {
    for (const i64 k : {10, 100, 900}) {
      check_top_k(
          on.q,
          {.keys = make_data(dtype::float32, {1000}, distribution::uniform, 3), .k = k, .sorted = false});
    }
  });
}

TEST_CASE("top-k: k has no cap") {
  const std::vector<int> numbers = counting(20000);
  const std::vector<float> keys(numbers.begin(), numbers.end());
  on_affordable_rows([&](const target& on) {
    for (const int k : {257, 1025, 2049, 4097, 20000}) {
      CHECK(indices_of(on.q, keys, k) == std::vector(numbers.rbegin(), numbers.rbegin() + k));
    }
  });
}

TEST_CASE("top-k: more lanes than a grid axis of 65,535") {
  on_each_device_and_miniature([](const target& on) {
    check_top_k(on.q, {make_data(dtype::float32, {65536, 2}, distribution::uniform, 4), 1});
    if (on.q.device().is_gpu()) {
      check_top_k(on.q, {make_data(dtype::float32, {70000, 20}, distribution::zipf, 4), 17});
    }
  });
}

TEST_CASE("top-k: 16-bit keys at every alignment") {
  on_each_row({detail::tuning_row::hopper}, [](const target& on) {
    const top_k_case task{make_data(dtype::float16, {5003}, distribution::special, 5), 1500};
    for (i64 shift = 0; shift < 8; ++shift) {
      const guarded_view keys(on.q, task.keys, {{1}, shift});
      const array<i64> indices(on.q, {task.k});
      arg_top_k(on.q, keys.view(), indices);
      check_same("indices", to_host(on.q, indices), reference_top_k(task));
    }
  });
}

TEST_CASE("top-k: nothing to do") {
  on_each_device([](const target& on) {
    for (const auto& [shape, k] : {std::pair{dims{3, 5}, 0}, {dims{0, 5}, 2}, {dims{3, 0}, 0}}) {
      const dims out{shape[0], k};
      CHECK_NOTHROW(top_k(on.q, array<float>(on.q, shape), array<float>(on.q, out), array<int>(on.q, out)));
    }
  });
}

TEST_CASE("top-k: indices past 31 and 32 bits" * doctest::test_suite("large")) {
  on_each_gpu([](const target& on) {
    for (const i64 length : {(i64{1} << 31) + 1000, (i64{1} << 32) + 1000}) {
      if (length > on.profile.max_allocation) continue;
      const array<std::uint8_t> keys(on.q, {length});
      copy(on.q, upload(on.q, std::vector<std::uint8_t>{1}), keys);
      upload(on.q, std::array<std::uint8_t, 1>{2}.data(), keys.slice(0, -1, length));
      for (const int k : {1, 50000}) {
        const array<i64> indices(on.q, {k});
        arg_top_k(on.q, keys, indices);
        std::vector<i64> wanted(static_cast<std::size_t>(k), length - 1);
        std::iota(wanted.begin() + 1, wanted.end(), 0);
        CHECK(download(on.q, indices) == wanted);
      }
    }
  });
}

}  // namespace lanesort::test

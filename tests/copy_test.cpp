#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "tests/support/guarded.hpp"
#include "tests/support/huge.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {

TEST_CASE("copy: a transposed and flipped view lands in every second slot" * doctest::test_suite("races")) {
  on_each_device([](const target& on) {
    const auto source = upload(on.q, std::vector<std::int16_t>{1, 2, 3, 4, 5, 6}, {2, 3});
    const auto wide = upload(on.q, std::vector<std::int16_t>(12, -1), {3, 4});
    copy(on.q, source.transpose(0, 1).flip(0), wide.slice(1, 0, 4, 2));
    CHECK(download(on.q, wide) == std::vector<std::int16_t>{3, -1, 6, -1, 2, -1, 5, -1, 1, -1, 4, -1});
  });
}

TEST_CASE("copy: any strides, ranks 0 to 16 and every width, and the same for upload and download") {
  on_each_device([](const target& on) {
    for (int seed = 0; seed < 170; ++seed) {
      CAPTURE(seed);
      random_source random(static_cast<u64>(seed));
      const dims shape = random_shape(random, seed % (max_rank + 1), 5000);
      const dtype type = random.among(
          std::array{dtype::uint8, dtype::float16, dtype::float32, dtype::float64, dtype::bytes16});
      const host_array data = make_data(type, shape, distribution::special, random.bits());
      const guarded_view source(on.q, data, random_placement(shape, random));
      const guarded_view copied(on.q, type, shape, random_placement(shape, random));
      const guarded_view uploaded(on.q, type, shape, random_placement(shape, random));
      copy(on.q, source.view(), copied.view());
      upload(on.q, data.data(), uploaded.view());
      check_same("copied", copied.read(), data);
      check_same("uploaded", uploaded.read(), data);
      check_same("downloaded", to_host(on.q, source.view()), data);
    }
  });
}

TEST_CASE("copy: transposes every width, in tiles that are whole, ragged or thin") {
  on_each_row([](const target& on) {
    for (const dtype type : value_types) {
      // The last reaches beyond what one launch of the miniature row may.
      for (const dims& shape : {dims{2, 144, 272}, dims{3, 65, 127}, dims{2, 3, 1500}, dims{2, 1500, 2},
                                dims{1, 16, 2064}, dims{50, 3, 3}, dims{1, 528, 520}}) {
        INFO(name_of(type), " ", to_string(shape));
        const host_array data = make_data(type, shape, distribution::special, 1);
        const guarded_view source(on.q, data, {{shape[1] * shape[2], 1, shape[1]}});
        const guarded_view copied(on.q, type, shape, dense_placement(shape));
        copy(on.q, source.view(), copied.view());
        check_same("copied", copied.read(), data);
      }
    }
  });
}

TEST_CASE("copy: every order of five short axes") {
  on_miniature_rows([](const target& own) {
    detail::device_profile cpu = own.profile;
    cpu.row = detail::tuning_row::cpu;
    const dims shape{7, 3, 18, 2, 5};
    for (const target& on : {own, with_profile(own, cpu)}) {
      for (const dtype type : {dtype::uint8, dtype::float64}) {
        const host_array data = make_data(type, shape, distribution::uniform, 1);
        std::array order{0, 1, 2, 3, 4};
        do {
          // A gap after each axis keeps it from merging with the next.
          dims strides = shape;
          for (i64 stride = 1; const int axis : order) {
            strides[axis] = stride;
            stride = stride * shape[axis] + 1;
          }
          INFO(name_of(type), " with strides ", to_string(strides));
          const guarded_view copied(on.q, type, shape, dense_placement(shape));
          copy(on.q, guarded_view(on.q, data, {strides}).view(), copied.view());
          check_same("copied", copied.read(), data);
        } while (std::ranges::next_permutation(order).found);
      }
    }
  });
}

LANESORT_HUGE_TEST("copy: more than 2^32 elements, backwards") {
  on_each_gpu([](const target& on) {
    const host_array pattern = make_data(dtype::uint8, {period}, distribution::uniform, 1);
    const device_array all = repeat(on.q, pattern, repeats_of({period}));
    const i64 count = all.elements.size();
    const device_array out = make_array(on.q, dtype::uint8, {count});
    copy(on.q, all.elements.reshape({count}).flip(0), out.elements);
    check_samples(on.q, out.elements, [&](i64 i) { return pattern.bits((count - 1 - i) % period); });
  });
}

TEST_CASE("copy: the source broadcasts") {
  on_each_device([](const target& on) {
    const array<int> out(on.q, {2, 3});
    copy(on.q, upload(on.q, std::vector{1, 2}, {2, 1}), out);
    CHECK(download(on.q, out) == std::vector{1, 1, 1, 2, 2, 2});
  });
}

TEST_CASE("copy: refusals") {
  on_each_device([](const target& on) {
    const array<int> x(on.q, {2, 3});
    const array<float> other(on.q, {2, 3});
    check_refusal({"copy: ", "[3, 2]", "[2, 3]"}, [&] { copy(on.q, x.transpose(0, 1), x); });
    check_refusal({"copy: ", "float32", "int32"}, [&] { copy(on.q, any_view(x), any_view(other)); });
    check_refusal({"copy: ", "overlaps source"}, [&] { copy(on.q, x.flip(1), x); });
    check_refusal({"upload: ", "[2, 2]", "3 elements"}, [&] { upload(on.q, std::vector{1, 2, 3}, {2, 2}); });
    check_refusal({"download: ", "null"}, [&] { download(on.q, x, static_cast<int*>(nullptr)); });
  });
}

}  // namespace lanesort::test

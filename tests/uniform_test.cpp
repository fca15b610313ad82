// `uniform` against a Philox on the host.

#include "tests/support/guarded.hpp"
#include "tests/support/sampling.hpp"

namespace lanesort::test {

// The known answers that come with Random123.
TEST_CASE("uniform: the host's Philox gives the published answers") {
  using words = std::array<std::uint32_t, 4>;
  CHECK(philox({}, {}) == words{0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8});
  CHECK(philox({~0U, ~0U, ~0U, ~0U}, {~0U, ~0U}) == words{0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD});
  CHECK(philox({0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344}, {0xA4093822, 0x299F31D0}) ==
        words{0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1});
  CHECK(reference_uniform(0, 0) == 0x6627E8p-24F);
}

TEST_CASE("uniform: seeds and steps of each type broadcast, with any strides") {
  constexpr std::array types{dtype::int32, dtype::uint32, dtype::int64, dtype::uint64};
  const auto number = [](const host_array& integers, i64 i) {
    return integers.type() == dtype::int32 ? static_cast<u64>(static_cast<i64>(integers.value(i)))
                                           : integers.bits(i);
  };
  on_each_device([&](const target& on) {
    random_source random(1);
    for (const dtype seed_type : types) {
      for (const dtype step_type : types) {
        const dims shape{random.between(1, 40), random.between(1, 700)};
        const host_array seeds = make_data(seed_type, {shape[0], 1}, distribution::special, random.bits());
        const host_array steps = make_data(step_type, {shape[1]}, distribution::special, random.bits());
        const guarded_view given_seeds(on.q, seeds, random_placement(seeds.shape(), random)),
            given_steps(on.q, steps, random_placement(steps.shape(), random)),
            out(on.q, dtype::float32, shape, random_placement(shape, random));
        const auto check = [&](i64 used_steps) {
          host_array wanted(dtype::float32, shape);
          for (i64 i = 0; i < wanted.size(); ++i) {
            wanted.set_value(i,
                             reference_uniform(number(seeds, i / shape[1]), number(steps, i % used_steps)));
          }
          check_same("out", out.read(), wanted);
        };
        uniform(on.q, given_seeds.view(), given_steps.view(), out.view());
        check(shape[1]);
        uniform(on.q, given_seeds.view(), number(steps, 0), out.view());
        check(1);
      }
    }
  });
}

}  // namespace lanesort::test

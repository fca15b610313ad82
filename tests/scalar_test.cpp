// How a number on the host becomes an element. elementwise_test.cpp has the arithmetic with numbers.

#include <cmath>
#include <limits>

#include "tests/support/guarded.hpp"
#include "tests/support/recorder.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {

TEST_CASE("scalar: a copy gives every element the number's bits, rounded once") {
  on_miniature_rows([](const target& on) {
    const auto check = [&](const scalar& number, dtype type, u64 bits) {
      INFO(name_of(type), " from ", number.value());
      const guarded_view out(on.q, type, {2, 3}, {{1, -4}, 1});
      copy(on.q, number, out.view());
      host_array wanted(type, {2, 3});
      for (i64 i = 0; i < wanted.size(); ++i) wanted.set_bits(i, bits);
      check_same("destination", out.read(), wanted);
    };
    check(true, dtype::boolean, 1);
    check(-128, dtype::int8, 0x80);
    check(65535.0, dtype::uint16, 0xFFFF);
    check(-1, dtype::int32, 0xFFFFFFFF);
    check(std::numeric_limits<i64>::min() + 1, dtype::int64, 0x8000000000000001);
    check(std::numeric_limits<u64>::max(), dtype::uint64, ~u64{0});
    check(-0.0, dtype::float64, 0x8000000000000000);
    check(-0.1, dtype::float64, 0xBFB999999999999A);
    check(0.1, dtype::float32, 0x3DCCCCCD);
    check(-1e300, dtype::float32, 0xFF800000);
    check(half(-2.0F), dtype::bfloat16, 0xC000);
    check(1e-300, dtype::bfloat16, 0);
    // Each lies on a tie, or so near one that rounding first to a float or a double would make it one.
    check(1 + 0x1p-11, dtype::float16, 0x3C00);
    check(1 + 0x1p-11 + 0x1p-40, dtype::float16, 0x3C01);
    check(1 + 0x3p-8 - 0x1p-40, dtype::bfloat16, 0x3F81);
    check((i64{1} << 60) + (i64{1} << 36) + 1, dtype::float32, 0x5D800001);
  });
}

TEST_CASE("scalar: a number that the type cannot hold is refused") {
  const recording plan = record(known_devices().front().profile, [](const queue& q) {
    const array<std::int8_t> x(q, {4});
    const array<u64> wide(q, {4});
    check_refusal({"add: ", "b is 1.5", "int8"}, [&] { add(q, x, 1.5, x); });
    check_refusal({"subtract: ", "a is 128", "int8"}, [&] { subtract(q, 128, x, x); });
    check_refusal({"multiply: ", "b is -129"}, [&] { multiply(q, x, -129, x); });
    check_refusal({"divide: ", "nan"}, [&] { divide(q, x, std::nan(""), x); });
    check_refusal({"add: ", "a is -1", "uint64"}, [&] { add(q, -1, wide, wide); });
    check_refusal({"copy: ", "18446744073709551616"}, [&] { copy(q, 0x1p64, wide); });
    check_refusal({"copy: ", "source is 2", "bool"}, [&] { copy(q, 2, x.reinterpret<bool>()); });
    check_refusal({"copy: ", "bytes1"}, [&] { copy(q, 0, x.reinterpret(dtype::bytes1)); });
    check_refusal({"add: ", "b of shape [4]", "[2]"}, [&] { add(q, 1, x, array<std::int8_t>(q, {2})); });
    check_refusal({"add: ", "overlaps a"}, [&] { add(q, x, 1, x.flip(0)); });
    add(q, x.slice(0, 0, 0), 1, x.slice(0, 0, 0));
  });
  CHECK(plan.launches.empty());
}

}  // namespace lanesort::test

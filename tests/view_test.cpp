// Views on the host alone: no test here needs a device.

#include <cmath>
#include <limits>
#include <set>

#include "common/layout/overlap.hpp"
#include "common/layout/region.hpp"
#include "tests/support/guarded.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {
namespace {

using offsets = std::vector<i64>;

constexpr i64 huge = std::numeric_limits<i64>::max();

// A dense view at the start of a buffer of 4,096 bytes that is never read.
any_view dense(const dims& shape, dtype type = dtype::int32) {
  static int handle = 0;
  return {{backend::opencl, &handle, nullptr, 4096}, type, shape, dense_strides(shape), 0, false};
}

offsets offsets_of(const any_view& v) {
  offsets found;
  for_each_offset(v.shape(), v.strides(), [&](i64 /*index*/, i64 at) { found.push_back(v.offset() + at); });
  return found;
}

std::multiset<i64> bytes_of(const any_view& v) {
  std::multiset<i64> found;
  for (const i64 at : offsets_of(v)) {
    for (int byte = 0; byte < size_of(v.dtype()); ++byte) found.insert(at * size_of(v.dtype()) + byte);
  }
  return found;
}

any_view random_view(random_source& random) {
  const dtype type = random.among(std::array{dtype::uint8, dtype::int32, dtype::int32, dtype::int64});
  dims shape;
  dims strides;
  for (i64 rank = random.between(0, 3); rank > 0; --rank) {
    shape.push_back(random.between(1, 4));
    strides.push_back(random.between(-12, 12));
  }
  return dense({1}, type).as_strided(shape, strides, (2048 + random.between(0, 40)) / size_of(type));
}

}  // namespace

TEST_CASE("view: slices as Python does") {
  const any_view v = dense({6});
  CHECK(offsets_of(v.slice(0, 1, 4)) == offsets{1, 2, 3});
  CHECK(offsets_of(v.slice(0, -2, 99)) == offsets{4, 5});
  CHECK(offsets_of(v.slice(-1, -99, 6, 4)) == offsets{0, 4});
  CHECK(offsets_of(v.slice(0, 4, 0, -3)) == offsets{4, 1});
  CHECK(offsets_of(v.slice(0, huge, -huge - 1, -2)) == offsets{5, 3, 1});
  CHECK(offsets_of(v.slice(0, 2, huge, huge)) == offsets{2});
  CHECK(v.slice(0, 4, 2).empty());
  CHECK(v.slice(0, 6, 9).empty());
}

TEST_CASE("view: transposes and flips and broadcasts") {
  const any_view v = dense({2, 3});
  CHECK(offsets_of(v.transpose(0, -1)) == offsets{0, 3, 1, 4, 2, 5});
  CHECK(offsets_of(v.flip(1)) == offsets{2, 1, 0, 5, 4, 3});
  CHECK(offsets_of(v.slice(1, 2, 3).broadcast_to({1, 2, 2})) == offsets{2, 2, 5, 5});
  CHECK(offsets_of(v.flip(0).as_strided({2}, {-2}, 1)) == offsets{4, 2});
  CHECK(dense({0, 3}).flip(0).flip(1).shape() == dims{0, 3});
  CHECK(dense({}).size() == 1);
}

TEST_CASE("view: a reshape keeps the row-major order, and is refused only where no strides could") {
  random_source random(1);
  for (int i = 0; i < 3000; ++i) {
    const any_view v = random_view(random);
    const offsets wanted = offsets_of(v);
    const i64 columns = random.between(1, v.size());
    if (v.size() % columns != 0) continue;
    const auto step = [&](i64 index) {
      return index < v.size() ? wanted[static_cast<u64>(index)] - wanted[0] : 0;
    };
    bool possible = true;
    for_each_offset({v.size() / columns, columns}, {step(columns), step(1)},
                    [&](i64 index, i64 at) { possible = possible && at == step(index); });
    if (possible) {
      CHECK(offsets_of(v.reshape({-1, columns})) == wanted);
    } else {
      check_refusal({"reshape: ", "without a copy"}, [&] { v.reshape({-1, columns}); });
    }
  }
}

TEST_CASE("view: another type covers the same bytes in the same order, or is refused") {
  const auto bytes_in_order = [](const any_view& v) {
    offsets found;
    for (const i64 at : offsets_of(v)) {
      for (int byte = 0; byte < size_of(v.dtype()); ++byte) found.push_back(at * size_of(v.dtype()) + byte);
    }
    return found;
  };
  random_source random(1);
  int widened = 0, narrowed = 0;
  for (int i = 0; i < 20000; ++i) {
    const any_view from = random_view(random);
    const dtype type = random.among(value_types);
    const offsets bytes = bytes_in_order(from);
    const i64 size = size_of(type);
    const i64 row = from.rank() == 0 ? 0 : from.shape()[from.rank() - 1] * size_of(from.dtype());
    // Each row must be adjacent bytes, which start at a multiple of the size and make whole elements.
    bool possible = row != 0 && row % size == 0;
    for (i64 at = 0; possible && at < std::ssize(bytes); ++at) {
      const i64 start = bytes.begin()[at - at % row];
      possible = start % size == 0 && bytes.begin()[at] == start + at % row;
    }
    if (!possible && size != size_of(from.dtype())) {
      check_refusal({"reinterpret: "}, [&] { from.reinterpret(type); });
      continue;
    }
    const any_view to = from.reinterpret(type);
    CHECK((to.dtype() == type && to.rank() == from.rank() && bytes_in_order(to) == bytes));
    widened += size > size_of(from.dtype());
    narrowed += size < size_of(from.dtype());
  }
  CHECK(widened > 10);
  CHECK(narrowed > 10);
}

TEST_CASE("view: another type keeps const, minds the whole address, and names what it refuses") {
  const view<std::byte> bytes(dense({4, 8}, dtype::bytes1));
  CHECK(bytes.reinterpret<float>().shape() == dims{4, 2});
  CHECK(bytes.slice(0, 0, 0).reinterpret<float>().shape() == dims{0, 2});
  const view<const float> input = view<const std::byte>(bytes).reinterpret<float>();
  CHECK(input.read_only());
  CHECK(bytes.as_read_only().reinterpret(dtype::int8).read_only());
  check_refusal({"reinterpret: ", "last axis is 6 bytes", "float32"},
                [&] { bytes.slice(1, 0, 6).reinterpret<float>(); });
  check_refusal({"reinterpret: ", "a stride is 6 bytes"}, [&] {
    bytes.as_strided({2, 4}, {6, 1}).reinterpret<float>();
  });
  check_refusal({"reinterpret: ", "[1, 8]", "last stride"},
                [&] { bytes.transpose(0, 1).reinterpret<float>(); });
  check_refusal({"reinterpret: ", "address"}, [&] { bytes.slice(1, 2, 6).reinterpret<float>(); });
  check_refusal({"reinterpret: ", "rank 0"}, [&] { dense({}).reinterpret(dtype::uint8); });

  alignas(16) char memory[16];
  const any_view odd({backend::cuda, memory + 1}, dtype::uint8, {12}, {1}, 0, false);
  check_refusal({"reinterpret: ", "address"}, [&] { odd.reinterpret(dtype::int32); });
  const detail::region first = detail::region_of(odd.slice(0, 3, 11).reinterpret(dtype::int32));
  CHECK(static_cast<char*>(first.handle) + first.offset == memory + 4);
}

TEST_CASE("view: overlap is found exactly where bytes are shared") {
  random_source random(2);
  for (int i = 0; i < 5000; ++i) {
    const any_view a = random_view(random);
    const any_view b = random_view(random);
    const std::multiset<i64> in_a = bytes_of(a);
    const std::multiset<i64> in_b = bytes_of(b);
    CAPTURE(i);
    const auto verdict = [](bool shared) { return shared ? detail::overlap::proven : detail::overlap::none; };
    CHECK(detail::find_self_overlap(a) ==
          verdict(std::adjacent_find(in_a.begin(), in_a.end()) != in_a.end()));
    CHECK(detail::find_overlap(a, b) ==
          verdict(std::any_of(in_b.begin(), in_b.end(), [&](i64 at) { return in_a.contains(at); })));
  }
}

// Two slices of one array share an element exactly if they share an index on every axis.
TEST_CASE("view: overlap is decided for any two slices of a large array") {
  random_source random(3);
  int disjoint = 0;
  for (int i = 0; i < 3000; ++i) {
    CAPTURE(i);
    const dims shape = random_shape(random, static_cast<int>(random.between(1, 6)), i64{1} << 36);
    any_view a({backend::opencl, &random}, dtype::int32, shape, dense_strides(shape), 0, false);
    any_view b = a;
    bool shared = true;
    for (int axis = 0; axis < shape.size(); ++axis) {
      const i64 extent = std::min<i64>(shape[axis], 20000);
      const auto draw = [&] {
        const i64 start = random.between(0, (extent - 1) >> random.between(0, 12));
        return std::array{start, random.one_in(2) ? extent : random.between(start + 1, extent),
                          random.one_in(2) ? 1 : random.between(1, random.one_in(4) ? 1500 : 6)};
      };
      const auto [start, stop, step] = draw();
      const auto [other_start, other_stop, other_step] = draw();
      a = a.slice(axis, start, stop, step);
      b = b.slice(axis, other_start, other_stop, other_step);
      if (random.one_in(4)) b = b.flip(axis);
      bool meet = false;
      for (i64 at = start; at < std::min(stop, other_stop) && !meet; at += step) {
        meet = at >= other_start && (at - other_start) % other_step == 0;
      }
      shared = shared && meet;
    }
    disjoint += shared ? 0 : 1;
    CHECK(detail::find_overlap(a, b.transpose(0, -1)) ==
          (shared ? detail::overlap::proven : detail::overlap::none));
    CHECK(detail::find_self_overlap(b) == detail::overlap::none);
  }
  CHECK(disjoint > 500);
}

TEST_CASE("view: a call refuses overlap far into two slices, and overlap that it cannot rule out") {
  on_each_device([](const target& on) {
    const array<std::uint8_t> m(on.q, {1001 * 1001});
    check_refusal({"copy: ", "overlaps source"},
                  [&] { copy(on.q, m.slice(0, 0, m.size(), 1001).flip(0), m.slice(0, 0, m.size(), 1002)); });

    // Subset sums of 32 unrelated strides. The call is refused before it touches the memory.
    random_source random(4);
    const auto tangle = [&](i64 offset) {
      dims strides;
      for (int axis = 0; axis < max_rank; ++axis)
        strides.push_back(random.between(i64{1} << 45, i64{1} << 46));
      detail::memory endless = m.memory();
      endless.bytes = detail::memory::unknown_size;
      return any_view(endless, dtype::uint8, std::vector<i64>(max_rank, 2), strides, offset, false);
    };
    const any_view from = tangle(0), to = tangle(1);
    CHECK(detail::find_overlap(from, to) == detail::overlap::undecided);
    check_refusal({"copy: ", "may overlap"}, [&] { copy(on.q, from, to); });
  });
}

TEST_CASE("view: a call refuses an operand of more than 2^40 elements at once") {
  on_each_device([](const target& on) {
    const array<float> one(on.q, {1});
    const array<float> total(on.q, {1});
    const array<i64> index(on.q, {1});
    const view<float> endless = one.broadcast_to({i64{1} << 50});
    check_refusal({"sum: ", "limit of 2^40"}, [&] { sum(on.q, endless, total); });
    check_refusal({"arg_top_k: ", "limit of 2^40"}, [&] { arg_top_k(on.q, endless, index); });
    CHECK(prepare(on.q, [&](queue& dry) { sum(dry, endless.slice(0, 0, i64{1} << 32), total); }) > 0);
  });
}

TEST_CASE("view: refuses what leaves its memory or overflows") {
  const any_view v = dense({4, 256});
  check_refusal({"as_strided: ", "[1025]", "1024 elements"}, [&] { v.as_strided({1025}, {1}); });
  check_refusal({"as_strided: ", "outside"}, [&] { v.as_strided({2}, {-1}); });
  check_refusal({"as_strided: ", "outside"}, [&] { v.as_strided({}, {}, 1024); });
  check_refusal({"as_strided: ", "differ in rank"}, [&] { v.as_strided({2, 2}, {1}); });
  check_refusal({"as_strided: ", "[-2]", "negative"}, [&] { v.as_strided({-2}, {1}); });
  check_refusal({"as_strided: ", "overflow"}, [&] { v.as_strided({3}, {huge}); });
  check_refusal({"as_strided: ", "overflow"}, [&] { v.as_strided({1}, {1}, huge); });
  check_refusal({"broadcast_to: ", "overflow"}, [&] { v.broadcast_to({huge / 2, 4, 256}); });
  check_refusal({"dims: ", "16"}, [] { dense(std::vector<i64>(17, 1)); });
  check_refusal({"the memory ", "null"}, [] { any_view({}, dtype::int32, {1}, {1}, 0, false); });
}

TEST_CASE("view: refuses bad axes and shapes and casts") {
  const any_view v = dense({2, 3});
  check_refusal({"transpose: ", "axis 2"}, [&] { v.transpose(0, 2); });
  check_refusal({"flip: ", "axis -3"}, [&] { v.flip(-3); });
  check_refusal({"slice: ", "step is 0"}, [&] { v.slice(0, 0, 1, 0); });
  check_refusal({"reshape: ", "[2, 3]", "[4, -1]"}, [&] { v.reshape({4, -1}); });
  check_refusal({"reshape: ", "negative"}, [&] { v.reshape({-1, -1}); });
  check_refusal({"broadcast_to: ", "[2, 3]", "[4, 3]"}, [&] { v.broadcast_to({4, 3}); });
  check_refusal({"view: ", "int32", "float32"}, [&] { view<float>{v}; });
  check_refusal({"view: ", "read-only"}, [&] { view<int>{v.as_read_only()}; });
  CHECK(view<const int>(view<int>(v)).read_only());
}

TEST_CASE("dtype: 16-bit floats convert exactly and round to the nearest even") {
  for (const dtype type : {dtype::float16, dtype::bfloat16}) {
    const int fraction_bits = type == dtype::float16 ? 10 : 7;
    const int bias = type == dtype::float16 ? 15 : 127;
    const auto exact = [&](u64 bits) {
      const auto exponent = static_cast<int>(bits >> fraction_bits);
      const u64 significand = bits % (1U << fraction_bits) + (exponent == 0 ? 0 : 1U << fraction_bits);
      return std::ldexp(static_cast<double>(significand), std::max(exponent, 1) - bias - fraction_bits);
    };
    const u64 infinity = static_cast<u64>(2 * bias + 1) << fraction_bits;
    int wrong = 0;
    for (u64 bits = 0; bits < infinity; ++bits) {
      const bool right = value_of(type, bits) == exact(bits) &&
                         bits_of(type, -exact(bits)) == (bits | 0x8000) &&
                         bits_of(type, (exact(bits) + exact(bits + 1)) / 2) == bits + bits % 2;
      wrong += right ? 0 : 1;
    }
    CHECK(wrong == 0);
    CHECK(std::isinf(value_of(type, infinity)));
    CHECK(std::isnan(value_of(type, bits_of(type, NAN))));
  }
}

}  // namespace lanesort::test
